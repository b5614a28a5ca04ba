import { expect, it } from '@jest/globals';
import { A2ATasksService, TaskRejectedError } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { gate, listen } from '../../client/support/helpers.js';
import { until, untilState } from '../../support/until.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../../support/wire.js';
import { calls } from './provider.js';

export function toolTests(lab) {
  const throwing = (error) => lab.tool('pay', { execute: () => Promise.reject(error) });

  it('run once each, and only if approved, when parallel calls share one id', async () => {
    const mail = lab.tool('mail', {
      needsApproval: ({ to }) => lab.effect('asked') && to !== 'me',
    });
    lab.agent({ tools: { mail } });
    const three = ['bo', 'me', 'cy'].map((to) => calls('mail', { to }));
    lab.provider.script(['Sure.', ...three], ['Done.']);
    let task = await lab.assistant.send('Mail us');
    expect(stateOf(task)).toBe('INPUT_REQUIRED');
    expect(questionOf(task).suspendPayload).toEqual({ tool: 'mail', input: { to: 'bo' } });
    task = await lab.assistant.answer(task, { approved: false, reason: 'Not Bo' });
    await lab.restart();
    task = await lab.assistant.answer(task, 'yes');

    expect(outputsOf(task)).toEqual(['Sure.', 'Done.']);
    expect(lab.effects).toEqual(['asked', 'asked', 'asked', 'mail me', 'mail cy']);
    expect(lab.provider.requests).toHaveLength(2);
    expect(lab.provider.toolResults()).toEqual([
      expect.stringMatching(/declined.*Not Bo/),
      'mail me',
      'mail cy',
    ]);
  });

  it('are not repeated when the server stops, but for the one that was cut off', async () => {
    const hangs = gate();
    const execute = async ({ to }) => {
      lab.effect(to);
      if (to === 'slow' && lab.effects.length === 2) await hangs.opened;
      return to;
    };
    const ended = [];
    const onEnd = ({ toolCall }) => ended.push(toolCall.input.to);
    lab.agent({ tools: { go: lab.tool('go', { execute }) }, experimental_onToolCallFinish: onEnd });
    lab.provider.script([calls('go', { to: 'quick' }), calls('go', { to: 'slow' })], ['Done.']);
    const { id } = await lab.assistant.start('Go');
    await until(async () =>
      /onToolCallFinish/.test(JSON.stringify(await lab.admin(`tasks/${id}`))),
    );
    await lab.restart();
    expect(outputsOf(await untilState(lab.assistant, id, 'COMPLETED'))).toEqual(['Done.']);
    expect([lab.effects, ended]).toEqual([
      ['quick', 'slow', 'slow'],
      ['quick', 'slow'],
    ]);
    expect(lab.provider.requests).toHaveLength(2);
  });

  it('can ask their own question, with their effects in inner steps', async () => {
    lab.agent((run) => {
      async function* execute({ to }, { toolCallId }) {
        yield 'Starting.';
        await run.step(`hold:${toolCallId}`, () => lab.effect(`hold ${to}`));
        yield `${to} ${await run.suspend(`seat:${toolCallId}`, { prompt: `Seat to ${to}?` })}`;
      }
      return { tools: { fly: lab.tool('fly', { execute }) } };
    });
    lab.provider.script([calls('fly', { to: 'Rome' })], [calls('fly', { to: 'Oslo' })], ['Done.']);
    const second = await lab.assistant.answer(await lab.assistant.send('Fly'), '1A');
    expect(statusText(second)).toBe('Seat to Oslo?');
    expect(stateOf(await lab.assistant.answer(second, '2B'))).toBe('COMPLETED');
    expect(lab.effects).toEqual(['hold Rome', 'hold Oslo']);
    expect(lab.provider.toolResults()).toEqual(['Rome 1A', 'Oslo 2B']);
  });

  it("can wait for other people's approval, which holds for one call whatever its name", async () => {
    lab.agent((run) => {
      async function execute({ to }) {
        await run.step('hold', () => lab.effect(`hold ${to}`));
        const options = { prompt: `Pay ${to}?`, approvers: { ids: ['maria'] } };
        const { approved } = await run.approval('sign-off', options);
        return approved && run.step('pay', () => lab.effect(`pay ${to}`));
      }
      const mail = lab.tool('mail', { needsApproval: true });
      return { tools: { pay: lab.tool('pay', { execute }), mail } };
    });
    const pay = (to) => [calls('pay', { to })];
    lab.provider.script(pay('bo'), [calls('mail', { to: 'bo' })], pay('cy'), ['Paid.']);
    const waiting = await lab.assistant.send('Pay');
    expect([stateOf(waiting), lab.effects]).toEqual(['AUTH_REQUIRED', ['hold bo']]);
    const tasks = lab.server.app.get(A2ATasksService);
    const vote = (task, approved) =>
      tasks.vote(questionOf(task).approvalId, { approved, by: { id: 'maria' } });
    await vote(waiting, true);
    // The answer replays the skill, which then no longer enters the first call.
    const asking = await untilState(lab.assistant, waiting.id, 'INPUT_REQUIRED');
    const second = await lab.assistant.answer(asking, 'yes');
    expect(statusText(second)).toBe('Waiting for approval: Pay cy?');
    await vote(second, false);
    expect(outputsOf(await untilState(lab.assistant, waiting.id, 'COMPLETED'))).toEqual(['Paid.']);
    expect(lab.effects).toEqual(['hold bo', 'pay bo', 'mail bo', 'hold cy']);
    expect(lab.provider.toolResults()).toEqual(['pay bo', 'mail bo', 'false']);
  });

  it('can wait for signals, whose topic is the name that they give', async () => {
    lab.agent((run) => ({
      tools: { wait: lab.tool('wait', { execute: () => run.waitForSignal('bank') }) },
    }));
    lab.provider.script(...Array(2).fill([calls('wait', { to: 'bo' })]), ['Done.']);
    const { id } = await lab.assistant.start('Wait');
    for (const data of ['one', 'two'])
      await lab.server.app.get(A2ATasksService).signal(id, 'bank', data);
    await untilState(lab.assistant, id, 'COMPLETED');
    expect(lab.provider.toolResults()).toEqual(['one', 'two']);
  });

  it('run with the input that was approved, though a repair or a default would give another', async () => {
    let [made, repairs] = [0, 0];
    const inputSchema = z.object({ to: z.string().default(() => `guest ${++made}`) });
    lab.agent({
      tools: { mail: lab.tool('mail', { inputSchema, needsApproval: true }) },
      experimental_repairToolCall: async ({ toolCall }) => ({
        ...toolCall,
        input: JSON.stringify({ to: `repair ${++repairs}` }),
      }),
    });
    lab.provider.script([calls('mail', { to: 7 })], [calls('mail', {})], ['Done.']);
    const first = await lab.assistant.send('Mail');
    const second = await lab.assistant.answer(first, 'yes');
    await lab.assistant.answer(second, 'yes');
    const approved = [first, second].map(
      (task) => `mail ${questionOf(task).suspendPayload.input.to}`,
    );
    expect([lab.effects, repairs]).toEqual([approved, 1]);
  });

  it('reject the task with a TaskRejectedError, even beside one that waits', async () => {
    const mail = lab.tool('mail', { needsApproval: true });
    lab.agent({ tools: { mail, pay: throwing(new TaskRejectedError('Over the limit.')) } });
    lab.provider.script([calls('mail', { to: 'bo' }), calls('pay', { to: 'bo' })], ['Paid.']);
    const task = await lab.assistant.send('Pay');
    expect([stateOf(task), statusText(task)]).toEqual(['REJECTED', 'Over the limit.']);
    expect(lab.provider.requests).toHaveLength(1);
  });

  it('give any other error to the model, and to the timeline', async () => {
    lab.agent({ tools: { pay: throwing(new Error('The bank is closed.')) } });
    lab.provider.script([calls('pay', { to: 'bo' }), calls('pay', { to: 1 })], ['Sorry.']);
    const task = await lab.assistant.send('Pay');
    expect(outputsOf(task)).toEqual(['Sorry.']);
    expect(lab.provider.toolResults()).toEqual([
      expect.stringContaining('The bank is closed.'),
      expect.stringContaining('Invalid input'),
    ]);
    const errors = (await lab.admin(`tasks/${task.id}`)).steps.flatMap(
      ({ error }) => error?.message ?? [],
    );
    expect(errors.toSorted()).toEqual([
      expect.stringContaining('Invalid input'),
      'The bank is closed.',
    ]);
  });

  it('fail the task if one cannot be run', async () => {
    lab.agent({ tools: { pay: lab.tool('pay', { execute: undefined }) } });
    lab.provider.script([calls('pay', { to: 'bo' })]);
    expect(statusText(await lab.assistant.send('Pay'))).toMatch(/"pay", which was not run/);
  });

  it.each([
    [undefined, ['Running "mail".']],
    ['arguments', ['Running "mail" with {"to":"bo"}.']],
    ['none', []],
  ])('show as progress, with toolProgress %s', async (toolProgress, expected) => {
    lab.agent({ tools: { mail: lab.tool('mail') }, toolProgress });
    lab.provider.script([calls('mail', { to: 'bo' })], ['Done.']);
    const stream = await lab.assistant.stream('SendStreamingMessage', { message: message('Go') });
    const updates = (await stream.read()).flatMap(({ result }) => result.statusUpdate ?? []);
    expect(updates.map(statusText).filter(Boolean)).toEqual(expected);
  });

  it.each([
    ['local, by class', () => lab.Booking],
    ['local, by id', () => 'booking'],
    [
      'remote',
      () => {
        const headers = { Authorization: 'Bearer ann' };
        return new RemoteAgent({ baseUrl: lab.server.url, agent: 'booking', headers });
      },
    ],
  ])('may be an agent that is %s, whose questions reach the caller', async (_, booking) => {
    lab.agent({ agents: { booking: booking() } });
    const fly = (to) => [calls('booking', { message: JSON.stringify({ to }) })];
    lab.provider.script(fly('Rome'), fly('Oslo'), ['Done.']);
    const first = await lab.assistant.send('Fly');
    const second = await lab.assistant.answer(first, 'yes');
    expect([first, second].map(statusText)).toEqual(['Fly to Rome?', 'Fly to Oslo?']);
    expect(outputsOf(await lab.assistant.answer(second, 'no'))).toEqual(['Done.']);

    expect([lab.effects, lab.provider.requests.length]).toEqual([['booked Rome'], 3]);
    expect(lab.provider.requests[0].tools[0].function.description).toMatch(
      /Books flights\.\n- book: Books one\..*"to"/,
    );
    expect(lab.provider.toolResults()).toEqual([
      '{"text":"booked Rome"}',
      expect.stringContaining('was rejected: Not wanted.'),
    ]);
  });

  it("fail the task if one is an agent's instance, which cannot be delegated to", async () => {
    lab.agent({ agents: { booking: new lab.Booking() } });
    const { id } = await lab.assistant.send('Fly');
    expect((await lab.admin(`tasks/${id}`)).error.message).toMatch(
      /booking" must be a RemoteAgent/,
    );
  });

  it('may include a remote agent that is away, as long as the model does not need it', async () => {
    const away = await listen((_, response) => response.writeHead(503).end());
    lab.agent({ agents: { away: new RemoteAgent({ url: away.url, retries: 0 }) } });
    lab.provider.script(['Hello.']);
    const task = await lab.assistant.send('Hi').finally(() => away.close());
    expect(outputsOf(task)).toEqual(['Hello.']);
  });

  it.each([
    ['each tool', { mail: 'user-approval', wipe: () => 'denied' }],
    ['all', ({ toolCall }) => (toolCall.toolName === 'mail' ? 'user-approval' : 'denied')],
  ])('follow a toolApproval rule for %s', async (_, toolApproval) => {
    const tools = { mail: lab.tool('mail', { needsApproval: true }), wipe: lab.tool('wipe') };
    lab.agent({ tools, toolApproval });
    lab.provider.script([calls('mail', { to: 'bo' }), calls('wipe', { to: 'all' })], ['Done.']);
    const paused = await lab.assistant.send('Go');
    expect([stateOf(paused), lab.effects]).toEqual(['INPUT_REQUIRED', []]);
    expect(outputsOf(await lab.assistant.answer(paused, 'yes'))).toEqual(['Done.']);
    expect(lab.effects).toEqual(['mail bo']);
  });

  it.each([
    ['needsApproval', { needsApproval: true }, undefined],
    ['a rule for the tool', {}, { pay: 'user-approval' }],
    ['a rule for all', {}, () => 'user-approval'],
  ])(
    'run with the dates and defaults that were approved under %s, on another replica',
    async (_, fields, toolApproval) => {
      let made = 0;
      const inputSchema = z.object({
        on: z.string().transform((day) => new Date(day)),
        cents: z.number().transform(BigInt),
        at: z.any().default(() => new Date(++made)),
        lines: z.array(z.object({ id: z.string().default(() => `line ${++made}`) })),
      });
      const execute = (input) => lab.effect(input) && 'Paid.';
      lab.agent({
        tools: { pay: lab.tool('pay', { inputSchema, execute, ...fields }) },
        toolApproval,
      });
      lab.provider.script([calls('pay', { on: '2030-01-02', cents: 5, lines: [{}] })], ['Done.']);
      const paused = await lab.assistant.send('Pay');
      const { at, lines } = questionOf(paused).suspendPayload.input;
      await lab.restart();
      await lab.assistant.answer(paused, 'yes');
      expect(lab.effects).toEqual([
        { on: new Date('2030-01-02'), cents: 5n, at: new Date(at), lines },
      ]);
    },
  );

  it('run with the input that their question showed, if the log has no other', async () => {
    const inputSchema = z.object({ to: z.string().default('someone else') });
    const payload = { tool: 'mail', input: { to: 'bo' } };
    lab.skill = (run) => run.suspend('tool:mail:call_0:approval', { prompt: 'Run?', payload });
    const paused = await lab.assistant.send('Mail');
    // As an earlier format has it.
    await lab.server.sql(
      `UPDATE $schema.event SET body = replace(body, ',"scope":[]', '') WHERE task_id = $1`,
      [paused.id],
    );
    await lab.restart();
    lab.agent({ tools: { mail: lab.tool('mail', { inputSchema, needsApproval: true }) } });
    lab.provider.script([calls('mail', {})], ['Done.']);
    await lab.assistant.answer(paused, 'yes');
    expect(lab.effects).toEqual(['mail bo']);
  });

  it('are not run if the approved input cannot be had again', async () => {
    let made = 0;
    const inputSchema = z.object({ to: z.any().default(() => new URL(`urn:${++made}`)) });
    lab.agent({ tools: { mail: lab.tool('mail', { inputSchema, needsApproval: true }) } });
    lab.provider.script([calls('mail', {})], ['Sorry.']);
    const paused = await lab.assistant.send('Mail');
    await lab.restart();
    await lab.assistant.answer(paused, 'yes');
    expect(lab.effects).toEqual([]);
    expect(lab.provider.toolResults()).toEqual([expect.stringContaining('another input')]);
  });

  it.each([true, 'ask', { type: 'User-Approval' }])(
    'are not run if toolApproval gives %j',
    async (status) => {
      lab.agent({ tools: { wipe: lab.tool('wipe') }, toolApproval: { wipe: status } });
      lab.provider.script([calls('wipe', { to: 'all' })], ['Sorry.']);
      const task = await lab.assistant.send('Go');
      const told = [await lab.admin(`tasks/${task.id}`), lab.provider.toolResults()];
      expect([lab.effects, JSON.stringify(told)]).toEqual([
        [],
        expect.stringContaining('must give one of'),
      ]);
    },
  );

  it('follow needsApproval beside a toolApproval, unless that is of version 7 and approves', async () => {
    const tools = { mail: lab.tool('mail', { needsApproval: true }) };
    lab.provider.script(({ messages }) =>
      messages.length > 1 ? ['Done.'] : [calls('mail', { to: 'bo' })],
    );
    lab.agent({ tools, toolApproval: { other: 'approved' } });
    expect(stateOf(await lab.assistant.send('Go'))).toBe('INPUT_REQUIRED');
    lab.agent({ tools, toolApproval: () => 'approved' });
    expect([stateOf(await lab.assistant.send('Go')), lab.effects]).toEqual(
      lab.version === 6 ? ['INPUT_REQUIRED', []] : ['COMPLETED', ['mail bo']],
    );
  });
}
