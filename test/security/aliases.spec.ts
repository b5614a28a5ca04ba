import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { play, script, ScriptAgent, startScripts } from '../support/scripts.js';
import { describeOnPostgres } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until, untilState } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';

const MAIN = jwtAuth.jwt.issuer;
const ALIAS = 'issuer.test';

function agentWith(id, options) {
  @A2AAgent({ id, name: id, description: 'Runs what a test gives it.', ...options })
  class Agent {
    @Skill({ description: 'Runs it.', default: true }) plain(@Run() run) {
      return play(run);
    }
    @Skill({ description: 'Runs it, with no task.', reply: 'message' }) direct(@Run() run) {
      return play(run);
    }
  }
  return Agent;
}

const providers = [
  agentWith('reject', { whenBusy: 'reject' }),
  agentWith('queue', { whenBusy: 'queue' }),
  agentWith('chat', { answerByContext: true }),
];
const asks = script((run) => run.suspend('why', { prompt: 'Why?' }));
const waits = script((run) => run.waitForSignal('go'));
const says = (text) => script(() => text);
const recall = async (run) => JSON.stringify(await run.conversation());
const idsOf = (tasks) => tasks.map(({ id }) => id);

describeOnPostgres('a task that was made under an alias, before it was declared as one', () => {
  let before, after;
  beforeAll(async () => {
    const jwt = { ...jwtAuth.jwt, issuer: [MAIN, ALIAS] };
    // It only takes requests, so that every run is one of the app that knows the alias.
    before = await startScripts({
      providers,
      options: { auth: { jwt }, runs: { concurrency: 0 } },
    });
    const auth = { jwt: { ...jwtAuth.jwt, issuerAliases: { [ALIAS]: MAIN } } };
    after = await startScripts({ providers, options: { ...before.options, auth, runs: {} } });
  });
  afterAll(async () => {
    await after.close();
    await before.close();
  });

  /** One person before and after the alias, and a namesake of theirs in another tenant. */
  async function people(agent = 'script') {
    const id = randomUUID();
    const as = async (app, claims) => app.agent(agent, { token: await tokenFor(id, [], claims) });
    return {
      id,
      old: await as(before, { iss: ALIAS }),
      now: await as(after, { iss: MAIN }),
      namesake: await as(after, { iss: ALIAS, tid: 'other' }),
      contextId: randomUUID(),
    };
  }

  test("is in its owner's lists and counts, and in nobody else's", async () => {
    const { id, old, now, namesake, contextId } = await people();
    const first = await old.send(asks, { contextId });
    const second = await now.send(says('two'), { contextId });
    for (const filter of [{}, { contextId }]) {
      const page = await now.call('ListTasks', { ...filter, pageSize: 1 });
      const next = await now.call('ListTasks', { ...filter, pageToken: page.nextPageToken });
      expect([page.totalSize, idsOf([...page.tasks, ...next.tasks])]).toEqual([
        2,
        [second.id, first.id],
      ]);
      expect(await namesake.call('ListTasks', filter)).toMatchObject({ tasks: [], totalSize: 0 });
    }
    const { items } = await after.tasks.list({ caller: { id, claims: { iss: MAIN } } });
    expect(idsOf(items)).toEqual([second.id, first.id]);
    await expect(namesake.call('CancelTask', { id: first.id })).rejects.toThrow('not found');
    expect(stateOf(await now.call('CancelTask', { id: first.id }))).toBe('CANCELED');
  });

  test('is in the conversation of a task and of a direct reply', async () => {
    const { old, now, namesake, contextId } = await people('chat');
    await old.send(says('earlier'), { contextId });
    for (const skill of ['plain', 'direct']) {
      const reply = (who) => who.send(script(recall), { contextId, skill }).then(JSON.stringify);
      expect(await reply(now)).toContain('earlier');
      expect(await reply(namesake)).not.toContain('earlier');
    }
  });

  test("has its owner's other tasks in its own conversation, but not their children", async () => {
    const { old, now, contextId } = await people();
    const delegating = (fn) =>
      script(async (run) => (await run.delegate('d', ScriptAgent, fn, { contextId })).text);
    await now.send(says('of a root'), { contextId });
    await now.send(delegating(says('of a child')));
    const [ofRoot] = outputsOf(await old.send(script(recall), { contextId }));
    const [ofChild] = outputsOf(await old.send(delegating(script(recall))));
    expect(ofRoot).toContain('of a root');
    expect(ofRoot).not.toContain('of a child');
    expect(ofChild).toContain('of a child');
    expect(ofChild).not.toContain('of a root');
  });

  test('is what a repeat of its message, or of its answer, gets', async () => {
    const { old, now, namesake } = await people();
    const [sent, answered] = [{ messageId: randomUUID() }, { messageId: randomUUID() }];
    const task = await old.send(asks, sent);
    expect((await now.send(asks, sent)).id).toBe(task.id);
    expect((await namesake.send(asks, sent)).id).not.toBe(task.id);
    await old.answer(task, 'because', answered);
    expect(outputsOf(await now.answer(task, 'because', answered))).toEqual(['because']);
  });

  test('takes an answer by its context', async () => {
    const { old, now, contextId } = await people('chat');
    const task = await old.send(asks, { contextId });
    expect((await now.send('because', { contextId })).id).toBe(task.id);
  });

  test('makes its conversation busy', async () => {
    const { old, now, namesake, contextId } = await people('reject');
    await old.start(waits, { contextId });
    await expect(now.send(says('no'), { contextId })).rejects.toThrow('still in progress');
    expect(outputsOf(await namesake.send(says('yes'), { contextId }))).toEqual(['yes']);
  });

  test('keeps a later task of its conversation waiting', async () => {
    const { old, now, contextId } = await people('queue');
    const first = await old.start(waits, { contextId });
    const second = await now.start(says('later'), { contextId });
    const row = await until(async () => {
      const seen = await after.row(second);
      return (seen.held_by || seen.state !== 'TASK_STATE_SUBMITTED') && seen;
    });
    expect(row.state).toBe('TASK_STATE_SUBMITTED');
    await after.tasks.signal(first.id, 'go');
    expect(outputsOf(await untilState(now, second.id, 'COMPLETED'))).toEqual(['later']);
  });
});
