import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  A2AAgent,
  A2AModule,
  InjectRemoteAgent,
  Input,
  Run,
  Skill,
  TaskRejectedError,
} from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { generateKeyPair, exportJWK } from 'jose';
import { z } from 'zod';
import { deferred } from '../../src/lib/deferred.js';
import { Admin } from '../admin/support/admin.js';
import { mockAgent } from '../client/support/mock-agent.js';
import * as replies from '../client/support/replies.js';
import { startApp } from '../support/app.js';
import { describeOnPostgres } from '../support/database.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { until, untilState } from '../support/until.js';
import { message, outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';

let gate = deferred();

@A2AAgent({ id: 'worker', name: 'Worker', description: 'Works.' })
class WorkerAgent {
  @Skill({ description: 'Asks.', default: true })
  async *ask(@Run() run) {
    yield `For ${run.caller.id}: `;
    const schema = z.object({ approved: z.boolean() });
    const { approved } = await run.suspend('confirm', {
      prompt: 'Go on?',
      payload: { price: 5 },
      schema,
    });
    if (!approved) throw new TaskRejectedError('Declined.');
    yield 'done';
  }

  @Skill({ description: 'Waits.' })
  async *wait() {
    yield 'begun, ';
    await gate.promise;
    yield 'done';
  }

  @Skill({ description: 'Is slow to check an answer.' })
  async ponder(@Run() run) {
    const schema = z.string().refine(() => gate.promise.then(() => false), 'is wrong');
    return run.suspend('word', { prompt: 'Word?', schema });
  }

  @Skill({ description: 'Logs in.' })
  async login(@Run() run) {
    return (await run.requireAuth('key', { prompt: 'Key?' })).length;
  }
}

@A2AAgent({ id: 'boss', name: 'Boss', description: 'Delegates.' })
class BossAgent {
  constructor(@InjectRemoteAgent('worker') private readonly worker) {}

  @Skill({ description: 'Delegates to the skill named.', default: true })
  async pass(@Input() skill: string, @Run() run) {
    const options = { skill, contextId: run.taskId, stream: true };
    const { finishReason, statusText, data } = await run.delegate(
      'work',
      this.worker,
      'go',
      options,
    );
    return { finishReason, statusText, data };
  }

  @Skill({ description: 'Delegates to the skill named, and is unloaded meanwhile.' })
  async unloaded(@Input() skill: string, @Run() run) {
    return (await run.delegate('work', this.worker, 'go', { skill, unload: true })).text;
  }

  @Skill({ description: 'Delegates to an agent that it makes.' })
  async own(@Input() url: string, @Run() run) {
    const headers = { Authorization: `Bearer ${await tokenFor(run.caller.id)}` };
    return (
      await run.delegate('work', new RemoteAgent({ url, headers }), 'go', { contextId: run.taskId })
    ).text;
  }

  @Skill({ description: 'Says why a remote agent is refused.' })
  tryBoth(@Input() url: string, @Run() run) {
    const refusal = (name, remote) => run.delegate(name, remote, 'go').catch((error) => error.code);
    return Promise.all([
      refusal('declared', this.worker),
      refusal('own', new RemoteAgent({ url })),
    ]);
  }
}

let remote, worker, server, boss, token;

const startBoss = (options = {}, url = remote.url) => {
  const headers = async ({ caller }) => ({ Authorization: `Bearer ${await tokenFor(caller.id)}` });
  return startApp({
    options: { auth: jwtAuth, runs: { shutdownGraceMs: 0 }, ...options },
    imports: [
      A2AModule.forRemoteAsync({ name: 'worker', useFactory: async () => ({ url, headers }) }),
    ],
    providers: [BossAgent],
  });
};
const remoteTasksOf = async ({ id }) => (await worker.call('ListTasks', { contextId: id })).tasks;
const untilRelayed = ({ id }, wire = boss) => until(async () => (await wire.get(id)).artifacts);

beforeAll(async () => {
  token = await tokenFor('ada');
  remote = await startApp({
    providers: [WorkerAgent],
    options: { auth: jwtAuth, deduplicate: false, runs: { shutdownGraceMs: 0 } },
  });
  worker = remote.agent('worker', { token });
  server = await startBoss({ admin: { scope: 'a2a:admin' } });
  boss = server.agent('boss', { token });
});
afterAll(async () => {
  await server.close();
  await remote.close();
});

describe("a remote agent's question", () => {
  test('pauses our task, and the answer is passed down as our caller', async () => {
    const paused = await boss.send('ask');
    expect([stateOf(paused), statusText(paused), outputsOf(paused)]).toEqual([
      'INPUT_REQUIRED',
      'Go on?',
      ['For ada: '],
    ]);
    expect(questionOf(paused)).toMatchObject({
      suspendPayload: { price: 5 },
      resumeSchema: { required: ['approved'] },
    });

    const again = await boss.answer(paused, 'maybe');
    expect(statusText(again)).toMatch(/not accepted.*Go on\?/);

    const params = { message: message('yes', { taskId: paused.id }) };
    const events = await (await boss.stream('SendStreamingMessage', params)).read();
    expect(events[1].result.artifactUpdate).toMatchObject({
      append: true,
      artifact: { parts: [{ text: 'done' }] },
    });
    expect(outputsOf(await boss.get(paused.id))).toEqual([
      'For ada: done',
      { finishReason: 'stop' },
    ]);
    expect((await remoteTasksOf(paused)).map(stateOf)).toEqual(['COMPLETED']);
  });

  test('that is declined gives a result that says so', async () => {
    const done = await boss.answer(await boss.send('ask'), 'no');
    expect(outputsOf(done)[1]).toEqual({ finishReason: 'rejected', statusText: 'Declined.' });
  });

  test('for credentials is auth-required here too, and they are stored in no log', async () => {
    const paused = await boss.send('login');
    expect(stateOf(paused)).toBe('AUTH_REQUIRED');
    expect(outputsOf(await boss.answer(paused, 's3cret'))).toEqual([
      { finishReason: 'stop', data: 6 },
    ]);
    expect(await server.sql("SELECT FROM $schema.event WHERE body LIKE '%s3cret%'")).toEqual([]);
  });
});

describe("an operator's answer to a remote agent's question", () => {
  async function answer(skill, text, body) {
    const admin = new Admin(`${server.url}/a2a-admin`, await tokenFor('olga', ['a2a:admin']));
    const task = await boss.send(text, { skill });
    const { unconfirmedAnswer } = (await admin.post(`tasks/${task.id}/answer`, body)).body;
    const kinds = (await admin.all(`tasks/${task.id}/events?limit=500`)).map(({ kind }) => kind);
    const verdicts = kinds.filter((kind) => kind === 'accepted' || kind === 'delivered');
    return { task, report: [unconfirmedAnswer, ...verdicts] };
  }

  test('is accepted if the agent goes on to complete', async () => {
    const { report } = await answer('pass', 'ask', { data: { approved: true } });
    expect(report).toEqual([undefined, 'accepted']);
  });

  test('is only delivered while the agent is silent, which may yet refuse it', async () => {
    gate = deferred();
    const answers = await Promise.all(
      ['pass', 'unloaded'].map((skill) => answer(skill, 'ponder', { text: 'x' })),
    );
    gate.resolve();
    for (const { task, report } of answers) {
      expect(report).toEqual(['work:question:1', 'delivered']);
      const again = await untilState(boss, task.id, 'INPUT_REQUIRED');
      expect(statusText(again)).toMatch(/not accepted.*is wrong/);
    }
  });
});

describe('canceling our task cancels the remote one', () => {
  test.each([
    ['while it works', () => ['wait']],
    ['while it is paused', () => ['ask']],
    ['where the skill made the RemoteAgent', () => [remote.url, { skill: 'own' }]],
  ])('%s', async (_name, args) => {
    gate = deferred();
    const task = await boss.start(...args());
    await until(async () => {
      const now = await boss.get(task.id);
      return now.artifacts || stateOf(now) === 'INPUT_REQUIRED';
    });
    await boss.call('CancelTask', { id: task.id });
    const [{ id }] = await remoteTasksOf(task);
    await untilState(worker, id, 'CANCELED');
  });

  test('again, if the agent answers with a task that is still paused', async () => {
    const paused = replies.task(replies.status('INPUT_REQUIRED', 'Sure?'));
    const peer = await mockAgent({
      SendStreamingMessage: (call) => call.events({ task: paused }).end(),
      GetTask: (call) => call.result(paused),
      CancelTask: (call, nth) => call.result(nth === 0 ? paused : replies.task('CANCELED')),
    });
    const task = await boss.send(peer.url, { skill: 'own' });
    await boss.call('CancelTask', { id: task.id });
    await until(() => peer.callsTo('CancelTask').length > 1);
    expect(peer.callsTo('CancelTask')[1].body.params.id).toBe(paused.id);
  });
});

describeOnPostgres('when our replica goes away', () => {
  test('another attaches to the same remote task, on a server that would not spot a duplicate', async () => {
    gate = deferred();
    const first = await startBoss();
    const task = await first.agent('boss', { token }).start('wait');
    await untilRelayed(task, first.agent('boss', { token }));
    await first.close();

    const second = await startBoss(first.options);
    gate.resolve();
    const done = await untilState(second.agent('boss', { token }), task.id, 'COMPLETED').finally(
      second.close,
    );
    expect(outputsOf(done)).toEqual(['begun, done', { finishReason: 'stop' }]);
    expect(await remoteTasksOf(task)).toHaveLength(1);
  });
});

test("the module's trust policy holds for declared agents and for those that a skill makes", async () => {
  const { publicKey } = await generateKeyPair('ES256');
  const wary = await startBoss({ trust: { jwks: { keys: [await exportJWK(publicKey)] } } });
  const task = await wary
    .agent('boss', { token })
    .send(remote.url, { skill: 'tryBoth' })
    .finally(wary.close);
  expect(outputsOf(task)).toEqual([['CARD_UNSIGNED', 'CARD_UNSIGNED']]);
});

test('a remote agent with a bad option, or a name that is taken, stops start-up', async () => {
  const start = (...remotes) =>
    startApp({ imports: remotes.map((options) => A2AModule.forRemote(options)) });
  await expect(start({ name: 'a', url: 'nowhere' })).rejects.toThrow(/remote agent "a".*url/);
  const twin = { name: 'a', url: remote.url };
  await expect(start(twin, twin)).rejects.toThrow('Two remote agents are named "a"');
});
