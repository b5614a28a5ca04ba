import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { A2AAgent, OnTaskEvent, Run, Skill } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { snapshotOf } from '../../src/log/snapshot.js';
import { TaskRepository } from '../../src/store/task/task.repository.js';
import { fail, play, script, ScriptAgent, startScripts } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { startJsonServer } from './support/server.js';

const MARK = 'Zq7confidential';
const marks = new Set<string>();

/** The marker of one kind of content. */
const mark = (kind) => (marks.add(`${MARK}-${kind}-`), `${MARK}-${kind}-`);

/** The marker as text, as hex, and as base64 from each of the three places in a group of bytes. */
const SPELLINGS = [
  MARK,
  Buffer.from(MARK).toString('hex'),
  ...['', 'x', 'xx'].map((pad) => Buffer.from(`${pad}${MARK}`).toString('base64').slice(4, -4)),
];

const FILE = Buffer.from(MARK.repeat(1000)).toString('base64');

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Has skills with options.' })
class DeskAgent {
  @Skill({ description: 'Takes messages.', messages: true, default: true }) talk(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Blocks.', onError: 'block' }) careful(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'One at a time.', concurrency: { limit: 1, per: ({ input }) => input } })
  single() {
    return 'done';
  }
  @OnTaskEvent({ skill: 'single' }) refuse() {
    throw new Error(mark('listener-error'));
  }
}

let hooks, peer;

/** Leaves each kind of content in the store, much of it in the middle of its way. */
async function fill(host) {
  const claims = { diagnosis: mark('claims') };
  const token = await tokenFor('ann', [], claims);
  const [agent, desk] = [host.agent('script', { token }), host.agent('desk', { token })];
  const stored = (table, where, values) =>
    until(async () => (await host.sql(`SELECT FROM $schema.${table} WHERE ${where}`, values))[0]);

  async function work() {
    const skill = script(async (run) => {
      await run.progress(mark('progress'));
      await run.step('read', () => mark('step'));
      await run.step('flaky', fail(mark('try')), { retries: 1, backoffMs: 1 }).catch(() => {});
      await run.transaction('book', async () => mark('receipt'));
      await run.loop('rounds', '', async (s) => (s ? { done: s } : { next: mark('round') }));
      await run.stream('text', async function* () {
        for (let n = 0; n < 12; n++) yield mark('chunk');
      });
      await run.artifact({ parts: [{ raw: FILE, filename: mark('artifact') }] });
      const child = script(() => mark('child-result'), mark('child-input'));
      await run.delegate('child', ScriptAgent, child);
      const question = { prompt: mark('prompt'), payload: [mark('payload'), 'x'.repeat(400)] };
      return [await run.suspend('ask', question), mark('result')];
    }, 'work');
    const url = `${hooks.url}/${mark('webhook-url')}?key=${mark('webhook-query')}`;
    const task = await agent.send([{ text: skill }, { raw: FILE, filename: mark('file') }], {
      messageId: 'the same in each store',
      metadata: { note: mark('metadata') },
      configuration: { taskPushNotificationConfig: { url } },
    });
    const done = await agent.answer(task, mark('answer'));
    await stored('webhook_delivery', 'task_id = $1 AND last_error IS NOT NULL', [task.id]);
    return done;
  }

  async function signals() {
    const task = await agent.start(
      script(async (run) => {
        await run.waitForSignal('first');
        await run.waitForSignal('second', { schema: z.number() });
      }),
    );
    await host.tasks.signal(task.id, 'first', mark('taken-signal'));
    await host.tasks.signal(task.id, 'second', mark('passed-signal'), { id: 'once' });
    await host.admin.post(`tasks/${task.id}/signal`, { topic: 'other', data: mark('signal') });
    await stored('inbox', `task_id = $1 AND state = 'passed'`, [task.id]);
    return task;
  }

  async function approval() {
    const task = await agent.send(
      script((run) =>
        run.approval('pay', {
          prompt: mark('approval-prompt'),
          payload: { to: mark('approval-payload') },
          schema: z.object({ to: z.string().describe(mark('approval-schema')) }),
          approvers: { ids: ['bea', 'cy'] },
          count: 2,
        }),
      ),
    );
    const [{ id }] = await host.sql('SELECT id FROM $schema.approval WHERE task_id = $1', [
      task.id,
    ]);
    const by = { id: 'bea', scopes: [], claims: { office: mark('voter-claims') } };
    const data = { to: mark('vote-data') };
    await host.tasks.vote(id, { approved: true, by, reason: mark('vote-reason'), data });
  }

  async function messages() {
    const skill = script(async (run) => {
      await run.nextMessage('first');
      await run.waitForSignal('never');
    });
    const [open, canceled] = [await desk.start(skill), await desk.start(skill)];
    for (const [{ id: taskId }, kind] of [
      [open, 'unread'],
      [canceled, 'dropped'],
    ]) {
      await desk.start(mark('read-message'), { taskId });
      await desk.start(mark(`${kind}-message`), { taskId });
    }
    await desk.call('CancelTask', { id: canceled.id });
  }

  async function failures() {
    const failed = await agent.send(
      script(async (run) => {
        await run.step('hold', () => 1, { undo: fail(mark('undo-error')) });
        throw new Error(mark('error'));
      }),
    );
    await host.admin.post(`tasks/${failed.id}/undo`);
    const blocked = await desk.start(script(fail(mark('block'))), { skill: 'careful' });
    await stored('task', 'id = $1 AND block_code IS NOT NULL', [blocked.id]);
    await stored('event', `task_id = $1 AND kind = 'undone'`, [failed.id]);
  }

  async function remote() {
    const asked = script(
      (run) => run.suspend('far', { prompt: mark('remote-prompt') }),
      mark('remote-input'),
    );
    const far = new RemoteAgent({ url: peer.agent('desk').url });
    const task = await agent.send(
      script((run) => run.delegate('far', far, asked, { unload: true })),
    );
    await stored('job', `data ->> 'taskId' = $1`, [task.id]);
  }

  const [done, signaled] = await Promise.all([
    work(),
    signals(),
    approval(),
    messages(),
    failures(),
    remote(),
    desk.send(mark('limit-key'), { skill: 'single' }),
    stored('webhook_delivery', 'listener IS NOT NULL AND last_error IS NOT NULL', []),
  ]);
  const flags = ['--schema', host.options.schema, databaseUrl];
  const { stdout: dump } = await promisify(execFile)('pg_dump', flags, { maxBuffer: 2 ** 26 });
  return { ...host, agent, done, signaled, dump };
}

describeOnPostgres('with encryptContent', () => {
  const hosts = [];
  let clear, sealed;

  beforeAll(async () => {
    hooks = await startJsonServer();
    peer = await startApp({ providers: [DeskAgent] });
    for (const encryptContent of [false, true]) {
      const options = { encryptContent, approvals: true };
      hosts.push(await startScripts({ providers: [DeskAgent], options }));
    }
    [clear, sealed] = await Promise.all(hosts.map(fill));
  });
  afterAll(async () => {
    await Promise.all([...hosts, peer].map((host) => host?.close()));
    hooks.close();
  });

  test('a dump has no content of any kind, where it has all of it without the option', () => {
    expect([...marks].filter((one) => !clear.dump.includes(one))).toEqual([]);
    expect(sealed.dump).toContain('COPY ' + sealed.options.schema + '.job_common');
    const lines = sealed.dump.split('\n');
    expect(lines.filter((line) => SPELLINGS.some((one) => line.includes(one)))).toEqual([]);
  });

  test('a dump has none of the hashes that the same content has without the option', async () => {
    const hashes = await clear.sql(
      `
      SELECT dedup_key::text AS hash FROM $schema.task WHERE id = $1
      UNION SELECT failure FROM $schema.task WHERE failure IS NOT NULL
      UNION SELECT concurrency_key FROM $schema.task WHERE concurrency_key IS NOT NULL
      UNION SELECT id FROM $schema.push_config
      UNION SELECT group_id FROM $schema.job WHERE name = 'webhooks'`,
      [clear.done.id],
    );
    expect(hashes.length).toBeGreaterThanOrEqual(6);
    expect(hashes.filter(({ hash }) => sealed.dump.includes(hash))).toEqual([]);
  });

  test('callers, receivers and operators get what they get without it', async () => {
    expect(stateOf(sealed.done)).toBe('COMPLETED');
    const read = async ({ agent, admin, done }) => ({
      outputs: outputsOf(await agent.get(done.id)),
      history: (await agent.get(done.id)).history.map(({ parts }) => parts[0]),
      url: (await agent.call('ListTaskPushNotificationConfigs', { taskId: done.id })).configs[0]
        .url,
      lastMessage: (await agent.call('GetTask', { id: done.id, historyLength: 1 })).history.map(
        ({ parts }) => parts,
      ),
      conversation: outputsOf(
        await agent.send(
          script((run) => run.conversation()),
          { contextId: done.contextId },
        ),
      ),
      steps: (await admin.get(`tasks/${done.id}`)).steps,
      failures: (await admin.get('failures')).items.map(({ error }) => error.message).sort(),
      reasons: (await admin.get('audit?action=approval.vote')).items.map(
        ({ details }) => details.reason,
      ),
      errors: [
        ...new Set(
          (await admin.get('deliveries')).items.flatMap(({ lastError }) => lastError ?? []),
        ),
      ],
      isExported: JSON.stringify(await admin.get(`tasks/${done.id}/export`)).includes(
        mark('receipt'),
      ),
    });
    expect(await read(sealed)).toEqual(await read(clear));
  });

  test('a streamed reply is read as one entry, whatever its chunks have in them', async () => {
    const texts = Array.from(
      { length: 2500 },
      (_, n) => ['~', '"\\\n', '\0', '\ud83d', '\ude00', '~abcdefgh.x'][n % 6],
    );
    for (const host of [clear, sealed]) {
      const { id } = await host.send(async function* () {
        yield* texts;
      });
      const { log } = await host.app.get(TaskRepository).reader.find('all', id, 'whole');
      expect(outputsOf(snapshotOf({ id, contextId: '', log }))).toEqual([texts.join('')]);
      expect(log.length).toBeLessThan(8);
    }
  });

  test('a signal that was passed over is known again, and is corrected by other data', async () => {
    const send = (data) => sealed.tasks.signal(sealed.signaled.id, 'second', data, { id: 'once' });
    const before = await sealed.sql('SELECT id FROM $schema.inbox ORDER BY id');
    await send(mark('passed-signal'));
    expect(await sealed.sql('SELECT id FROM $schema.inbox ORDER BY id')).toEqual(before);
    await send(7);
    await sealed.admin.untilState(sealed.signaled, 'COMPLETED');
  });

  test('a body that is moved to another task, or to another kind of row, does not open', async () => {
    const { agent, sql, tasks } = sealed;
    const waits = script((run) => run.waitForSignal('go'));
    const [mine, theirs] = [await agent.start(waits), await agent.start(waits)];
    const opening = 'SELECT body FROM $schema.event WHERE task_id = $2 AND seq = 1';
    await tasks.signal(theirs.id, 'other', 'data');
    await sql(`UPDATE $schema.inbox SET body = (${opening}) WHERE task_id = $1`, [
      theirs.id,
      theirs.id,
    ]);
    await sql(`UPDATE $schema.event SET body = (${opening}) WHERE task_id = $1 AND seq = 1`, [
      mine.id,
      theirs.id,
    ]);

    await expect(agent.get(mine.id)).rejects.toThrow(/entry was changed, or was copied/);
    await expect(sealed.admin.get(`tasks/${theirs.id}/signals`)).rejects.toThrow(
      /post was changed/,
    );
  });
});

test.each([
  ['none', { encryptionKey: 'none' }],
  ['left out', { database: { embedded: 'memory://' }, encryptionKey: undefined }],
])('encryptContent stops start-up when the key is %s', async (_, options) => {
  await expect(startApp({ options: { ...options, encryptContent: true } })).rejects.toThrow(
    '"encryptContent" needs "encryptionKey"',
  );
});
