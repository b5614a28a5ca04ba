import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { IsBoolean } from 'class-validator';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { z } from 'zod';
import { startApp } from '../support/app.js';
import {
  message,
  messageV03,
  outputsOf,
  questionOf,
  stateOf,
  statusText,
} from '../support/wire.js';

class ApprovalDto {
  @IsBoolean() approved: boolean;
}

const performed: string[] = [];
const note = (run, name) => () => performed.push(`${run.taskId} ${name}`);
const performedBy = ({ id }) =>
  performed.filter((line) => line.startsWith(id)).map((line) => line.slice(37));

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Asks.' })
class DeskAgent {
  @Skill({ description: 'Asks once.', default: true })
  async approve(@Run() run) {
    const when = await run.step('before', () => (note(run, 'before')(), new Date(0)));
    await run.progress('Asking.');
    await run.artifact({ name: 'offer', parts: [{ text: 'offer' }] });
    const { approved } = await run.suspend('confirm', {
      prompt: 'Pay?',
      payload: { price: 5 },
      schema: ApprovalDto,
    });
    await run.step('after', note(run, 'after'));
    return { approved, when, typeOfWhen: typeof when, last: run.lastMessage.parts };
  }

  @Skill({ description: 'Asks thrice.' })
  async loop(@Run() run) {
    const answers = [];
    for (const n of [1, 2, 3]) answers.push(await run.suspend(`q:${n}`, { prompt: `Q${n}` }));
    return answers;
  }

  @Skill({ description: 'Catches.' })
  async catches(@Run() run) {
    try {
      return await run.suspend('q', { prompt: 'Q', schema: z.string().min(3) });
    } catch {
      return 'swallowed';
    }
  }

  @Skill({ description: 'In parallel.' })
  parallel(@Run() run) {
    return Promise.all([
      run.suspend('a', { prompt: 'A' }),
      run
        .step('slow', () => sleep(50).then(note(run, 'slow')))
        .then(() => run.suspend('b', { prompt: 'B' })),
    ]);
  }

  @Skill({ description: 'Streams around a pause.' })
  async *streams(@Run() run) {
    yield* ['one ', 'two '];
    yield await run.suspend('q', { prompt: 'Q' });
  }

  @Skill({ description: 'Fails a step.' })
  async failing(@Run() run) {
    const fail = () => (note(run, 'try')(), Promise.reject(new RangeError('No.')));
    const error = await run.step('try', fail).catch((thrown) => thrown);
    await run.suspend('q', { prompt: 'Q' });
    return [error instanceof RangeError, error.message];
  }

  @Skill({ description: 'Is guarded.', requireApproval: true })
  guarded(@Input() text: string, @Run() run) {
    note(run, 'ran')();
    return text;
  }

  @Skill({ description: 'Logs in.' })
  async login(@Run() run) {
    const { key } = await run.requireAuth('key', {
      prompt: 'Key?',
      schema: z.object({ key: z.string() }),
    });
    return { length: key.length, last: run.lastMessage.parts };
  }

  @Skill({ description: 'Remembers.' })
  async recall(@Run() run) {
    if (run.text === 'later') await run.suspend('q', { prompt: 'Now?' });
    return { turns: await run.conversation() };
  }
}

let server, desk;
beforeAll(async () => {
  server = await startApp({ providers: [DeskAgent] });
  desk = server.agent('desk');
});
afterAll(() => server.close());

describe('a question', () => {
  test('pauses the task with its prompt, payload, schema and id', async () => {
    const { status } = await desk.send('go');
    expect(status.state).toBe('TASK_STATE_INPUT_REQUIRED');
    const resumeSchema = {
      type: 'object',
      properties: { approved: { type: 'boolean' } },
      required: ['approved'],
    };
    expect(status.message.parts).toEqual([
      { text: 'Pay?' },
      { data: { suspendPayload: { price: 5 }, resumeSchema, suspensionId: expect.any(String) } },
    ]);
  });

  test('is replayed past, with no step, status or artifact repeated', async () => {
    const paused = await desk.send('go');
    const params = { message: message({ approved: true }, { taskId: paused.id }) };
    const events = (await (await desk.stream('SendStreamingMessage', params)).read()).map(
      ({ result }) => result,
    );
    expect(events.map((event) => Object.keys(event)[0])).toEqual([
      'task',
      'artifactUpdate',
      'statusUpdate',
    ]);
    expect(stateOf(events[0].task)).toBe('WORKING');
    const done = await desk.get(paused.id);
    const when = '1970-01-01T00:00:00.000Z';
    expect(outputsOf(done)).toEqual([
      'offer',
      { approved: true, when, typeOfWhen: 'string', last: [{ data: { approved: true } }] },
    ]);
    expect(done.history.map(({ role }) => role)).toEqual(['ROLE_USER', 'ROLE_AGENT', 'ROLE_USER']);
    expect(performedBy(done)).toEqual(['before', 'after']);
  });

  test.each([
    ['{"approved": true}', true],
    ['\uFEFF{ "approved":false }\r\n', false],
    ...['yes', ' Y ', 'OK!', 'okay', 'Approve.', 'approved', 'CONFIRMED', 'true'].map((text) => [
      text,
      true,
    ]),
    ...['no', 'N', 'deny', 'Denied.', 'decline', 'rejected!', 'False'].map((text) => [text, false]),
  ])('takes %j to mean %s', async (text, approved) => {
    expect(outputsOf(await desk.answer(await desk.send('go'), text))[1].approved).toBe(approved);
  });

  test.each([
    ['yes, but not that one', /answer yes or no/],
    [{ approved: 'true' }, /approved must be a boolean/],
  ])('is asked again after the answer %j', async (wrong, problem) => {
    const paused = await desk.send('go');
    const again = await desk.answer(paused, wrong);
    expect([stateOf(again), questionOf(again)]).toEqual(['INPUT_REQUIRED', questionOf(paused)]);
    expect(statusText(again)).toMatch(problem);
    expect(statusText(again)).toMatch(/Pay\?$/);
    expect(stateOf(await desk.answer(paused, 'yes'))).toBe('COMPLETED');
  });

  test('may come many times, and takes data, JSON in text, or text', async () => {
    let task = await desk.send('go', { skill: 'loop' });
    for (const answer of [{ a: 1 }, '[2]', 'three']) task = await desk.answer(task, answer);
    expect(outputsOf(task)).toEqual([[{ a: 1 }, [2], 'three']]);
  });

  test('cannot be swallowed by a catch, and takes digits as text where it wants text', async () => {
    const paused = await desk.send('go', { skill: 'catches' });
    expect(stateOf(paused)).toBe('INPUT_REQUIRED');
    expect(outputsOf(await desk.answer(paused, '12345'))).toEqual(['12345']);
  });

  test('waits for the steps beside it, and parallel ones are asked in turn', async () => {
    const first = await desk.send('go', { skill: 'parallel' });
    expect([statusText(first), performedBy(first)]).toEqual(['A', ['slow']]);
    const second = await desk.answer(first, 'for a');
    expect(statusText(second)).toBe('B');
    expect(outputsOf(await desk.answer(second, 'for b'))).toEqual([['for a', 'for b']]);
    expect(performedBy(first)).toEqual(['slow']);
  });

  test('in the middle of a stream does not repeat its text', async () => {
    const paused = await desk.send('go', { skill: 'streams' });
    const params = { message: message('three', { taskId: paused.id }) };
    const events = await (await desk.stream('SendStreamingMessage', params)).read();
    const updates = events.flatMap(({ result }) => result.artifactUpdate ?? []);
    expect(updates).toMatchObject([{ append: true, artifact: { parts: [{ text: 'three' }] } }]);
    expect(outputsOf(await desk.get(paused.id))).toEqual(['one two three']);
  });

  test('asked in one version is answered in the other', async () => {
    const old = desk.with({ version: '' });
    const paused = await old.call('message/send', { message: messageV03('go') });
    expect(paused.status.state).toBe('input-required');
    expect(stateOf(await desk.answer(paused, 'yes'))).toBe('COMPLETED');
    const { id: taskId } = await desk.send('go');
    const done = await old.call('message/send', { message: messageV03('yes', { taskId }) });
    expect(done.status.state).toBe('completed');
  });

  test('is not answered from another context, or once the task has ended', async () => {
    const paused = await desk.send('go');
    await expect(desk.answer(paused, 'yes', { contextId: 'other' })).rejects.toMatchObject({
      code: -32602,
    });
    await desk.call('CancelTask', { id: paused.id });
    await expect(desk.answer(paused, 'yes')).rejects.toMatchObject({ code: -32004 });
  });
});

describe('a step', () => {
  test('that failed fails the same way on a replay, without running', async () => {
    const done = await desk.answer(await desk.send('go', { skill: 'failing' }), 'x');
    expect([outputsOf(done), performedBy(done)]).toEqual([[[true, 'No.']], ['try']]);
  });
});

test('requireApproval runs the skill only after a yes', async () => {
  const [first, second] = [
    await desk.send('a', { skill: 'guarded' }),
    await desk.send('b', { skill: 'guarded' }),
  ];
  expect(questionOf(first).suspendPayload).toEqual({ skill: 'guarded', input: 'a' });
  expect(outputsOf(await desk.answer(first, 'yes'))).toEqual(['a']);
  const denied = await desk.answer(second, { approved: false, reason: 'Too dear.' });
  expect([stateOf(denied), statusText(denied)]).toEqual([
    'REJECTED',
    'Approval was denied: Too dear.',
  ]);
  expect([performedBy(first), performedBy(second)]).toEqual([['ran'], []]);
});

test('requireAuth pauses as auth-required, and only its call gets the answer', async () => {
  const paused = await desk.send('go', { skill: 'login' });
  expect(stateOf(paused)).toBe('AUTH_REQUIRED');
  expect(stateOf(await desk.answer(paused, { wrong: 1 }))).toBe('AUTH_REQUIRED');
  const done = await desk.answer(paused, { key: 's3cret' });
  expect(outputsOf(done)).toEqual([{ length: 6, last: [{ text: 'go' }] }]);
  expect(JSON.stringify(done)).not.toContain('s3cret');
});

test("conversation() gives the context's turns as they stood when the task was made", async () => {
  const contextId = 'chat';
  await desk.answer(await desk.send('first', { skill: 'catches', contextId }), 'answer');
  await desk.send('elsewhere', { skill: 'catches' });
  const paused = await desk.send('later', { skill: 'recall', contextId });
  await desk.send('too late', { skill: 'catches', contextId });
  expect(outputsOf(await desk.answer(paused, 'yes'))[0].turns).toEqual([
    { role: 'user', content: 'first' },
    { role: 'assistant', content: 'Q' },
    { role: 'user', content: 'answer' },
    { role: 'assistant', content: 'answer' },
  ]);
});
