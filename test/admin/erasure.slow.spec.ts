import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, OnTaskEvent, Run, Skill, TaskFailedError } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import pg from 'pg';
import { z } from 'zod';
import { deferred } from '../../src/lib/deferred.js';
import { Housekeeping } from '../../src/scheduler/housekeeping.js';
import { LogCache } from '../../src/store/task/log-cache.js';
import { useRig } from '../support/rig.js';
import { fail, play, script, scriptFor, startScripts } from '../support/scripts.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { idsOf, startReceiver, withWebhook } from './support/admin.js';

const DAY = 24 * 3600_000;

@A2AAgent({ id: 'claims', name: 'Claims', description: 'Runs what a test gives it.' })
class ClaimsAgent {
  private readonly told = new Set();

  @Skill({ description: 'Runs it, and takes messages.', default: true, messages: true }) claim(
    @Run() run,
  ) {
    return play(run);
  }

  @Skill({
    description: 'Is labeled from its start.',
    labels: ({ input }) => ({ person: input.person }),
  })
  file(@Run() run) {
    return run.label({ stage: 'filed' });
  }

  /** Its first try fails, so that an error is stored. */
  @OnTaskEvent({ agent: 'claims', skill: 'claim', states: ['TASK_STATE_COMPLETED'] }) onEnd({
    taskId,
    labels,
  }) {
    if (this.told.has(taskId)) return;
    this.told.add(taskId);
    throw new Error(labels.person.replace('label', 'listener'));
  }
}

const rig = useRig({ retention: { maxAgeMs: DAY } }, { providers: [ClaimsAgent] });
let receiver;
beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());

const remove = ({ id }) => rig.admin.request('DELETE', `tasks/${id}`);
const purge = (person, options?) => rig.tasks.purge({ labels: { person } }, options);
const stored = async (tasks) =>
  idsOf(
    await rig.sql('SELECT id FROM $schema.task WHERE id = ANY($1) ORDER BY id', [idsOf(tasks)]),
  );
const childOf = (task) => until(async () => (await rig.childrenOf(task))[0]);
const delegates = (fn) => (run) => run.delegate('below', 'script', scriptFor(run, fn));
const labeled = (person, fn) => async (run) => (await run.label({ person }), fn(run));

async function expire(...tasks) {
  const older = `UPDATE $schema.task SET updated_at = now() - interval '2 days' WHERE id = ANY($1)`;
  await rig.sql(older, [idsOf(tasks)]);
  const housekeeping = rig.app.get(Housekeeping);
  await housekeeping.stop();
  housekeeping.start();
  await housekeeping.stop();
}

/** A task with this label, its child and its grandchild, which runs `last`. */
async function threeLevels(person, last, top: any = delegates(delegates(last))) {
  const root = await rig.acme.start(script(labeled(person, top)));
  const child = await childOf(root);
  return [root, child, await childOf(child)];
}

describeOnPostgres("a person's data", () => {
  const KINDS = `caller claim context metadata message file label step error progress artifact prompt
    payload answer credential signal topic unread transaction approval reason data child grandchild hook
    steering listener`;

  async function dump() {
    const flags = ['--data-only', `--schema=${rig.options.schema}`, databaseUrl];
    return (await promisify(execFile)('pg_dump', flags, { maxBuffer: 2 ** 28 })).stdout;
  }
  const kindsIn = (text, person) =>
    new Set([...text.matchAll(new RegExp(`${person}-([a-z]+)`, 'g'))].map(([, kind]) => kind));

  /** Runs a claim that has the person's marker in every kind of content, on three levels. */
  async function claimOf(person, tid) {
    const m = (kind) => `${person}-${kind}`;
    const approve = (run) =>
      run.approval(m('approval'), {
        approvers: { ids: ['maria'] },
        prompt: m('prompt'),
        payload: m('payload'),
        schema: z.object({ note: z.string() }),
      });
    const skill = async (run) => {
      await run.label({ person: m('label') });
      await run.step(m('step'), () => m('step').padEnd(5000, '.'));
      await run.step('fails', fail(m('error'))).catch(() => {});
      await run.transaction('books', () => m('transaction'));
      await run.progress(m('progress'));
      await run.artifact({ parts: [{ text: m('artifact') }] });
      await run.suspend(m('prompt'), { prompt: m('prompt'), payload: m('payload') });
      await run.requireAuth('key', { prompt: 'Key?' });
      await run.waitForSignal(m('topic'));
      await run.nextMessage('more');
      const grandchild = async (below) => (await approve(below), m('grandchild'));
      return delegates(async (child) => (await delegates(grandchild)(child), m('child')))(run);
    };
    const token = await tokenFor(m('caller'), [], { tid, name: m('claim') });
    const wire = rig.agent('claims', { token });
    const task = await wire.send(
      [{ text: script(skill, m('message')) }, { url: `https://files.example/${m('file')}` }],
      {
        contextId: m('context'),
        metadata: { note: m('metadata') },
        ...withWebhook({ url: `${receiver.url}/${m('hook')}`, token: m('hook') }),
      },
    );
    await rig.admin.post(`tasks/${task.id}/answer`, { text: m('answer') });
    await rig.ends(task, 'AUTH_REQUIRED');
    await wire.answer(task, m('credential'), { configuration: { returnImmediately: true } });
    await rig.tasks.signal(task.id, 'other', m('unread'));
    await rig.admin.post(`tasks/${task.id}/signal`, { topic: m('topic'), data: m('signal') });
    await until(async () => (await rig.detail(task)).waits.some(({ name }) => name === 'more'));
    await wire.start(m('steering'), { taskId: task.id });
    const child = await childOf(task);
    const grandchild = await childOf(child);
    const { id } = await until(
      async () => (await rig.admin.get(`approvals?taskId=${grandchild.id}`)).items[0],
    );
    const by = {
      id: 'maria',
      claims: {
        ...(await rig.tasks.list({ parent: task.id })).items[0].caller.claims,
        name: 'Maria',
      },
    };
    await rig.tasks.vote(id, {
      approved: true,
      reason: m('reason'),
      data: { note: m('data') },
      by,
    });
    await rig.ends(task, 'COMPLETED');
    await rig.tasks.export(task.id);
    await until(
      async () =>
        (await rig.admin.get(`deliveries?taskId=${task.id}&state=pending`)).items.length === 0,
    );
    return { person, task, grandchild };
  }

  let other, claims;
  beforeAll(async () => {
    const tenants = ['globex', 'acme', 'acme', 'acme', 'acme'];
    [other, ...claims] = await Promise.all(tenants.map((tid) => claimOf(randomUUID(), tid)));
  });

  test('is only in tables that a deleted task takes its rows from, and in the audit', async () => {
    const tables = await rig.sql(
      `SELECT relname AS name FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = 'task_id'
       WHERE relnamespace = '$schema'::regnamespace AND relkind = 'r' AND NOT EXISTS (
         SELECT FROM pg_constraint WHERE conrelid = c.oid AND confrelid = '$schema.task'::regclass AND confdeltype = 'c')
       ORDER BY 1`,
    );
    // A trigger deletes the events, which spares each write the check of a foreign key.
    expect(tables.map(({ name }) => name)).toEqual(['audit', 'event']);
  });

  test.each([
    ['a purge by label', (person) => purge(`${person}-label`)],
    [
      'a purge by caller',
      (person) => rig.admin.post('tasks/purge', { caller: `${person}-caller` }),
    ],
    ['a delete', (_person, task) => remove(task)],
    ['retention', (_person, task) => expire(task)],
  ])("is nowhere in a dump after %s, and another tenant's is whole", async (how, erase: any) => {
    const { person, task, grandchild } = claims.pop();
    // A credential is encrypted, and is erased when its task ends.
    const readable = new Set(KINDS.split(/\s+/).filter((kind) => kind !== 'credential'));
    const votes = async () =>
      (await rig.admin.get(`audit?taskId=${grandchild.id}&action=approval.vote`)).items;
    expect(await votes()).toMatchObject([{ details: { reason: `${person}-reason` } }]);

    await erase(person, task);
    const text = await dump();
    expect(kindsIn(text, person)).toEqual(new Set());
    expect(kindsIn(text, other.person)).toEqual(readable);
    const [vote] = await votes();
    expect(vote).toMatchObject({ actor: 'maria', details: { approved: true, tenant: 'acme' } });
    expect(JSON.stringify(vote)).not.toContain(person);
    const { items } = await rig.admin.get(`audit?taskId=${task.id}`);
    const deleted = how === 'retention' ? [] : ['task.delete'];
    expect(items.map(({ action }) => action)).toEqual([
      ...deleted,
      'task.export',
      'task.signal',
      'task.answer',
    ]);
  });

  test("leaves the memory of another replica, which keeps other tasks' logs", async () => {
    const replica = await startScripts({ options: { ...rig.options, runs: { concurrency: 0 } } });
    try {
      const long = () => '.'.repeat(5000);
      const [gone, kept] = await Promise.all([rig.send(labeled('cached', long)), rig.send(long)]);
      const cached = () => replica.app.get(LogCache).ids().toSorted();
      for (const { id } of [gone, kept]) await replica.tasks.get(id);
      expect(cached()).toEqual(idsOf([gone, kept]).toSorted());
      await purge('cached');
      await expect(replica.tasks.get(gone.id)).rejects.toMatchObject({ status: 404 });
      await until(() => cached().length === 1);
      expect(cached()).toEqual([kept.id]);
    } finally {
      await replica.close();
    }
  });
});

describe('a purge', () => {
  test('names the children that it takes, as its dry run did, and audits only the fields of its filter', async () => {
    const tree = await threeLevels('whole', () => 'Done.');
    await rig.ends(tree[0], 'COMPLETED');
    const result = { count: 3, taskIds: idsOf(tree), hasMore: false, kept: [], keptCount: 0 };
    expect(await purge('whole', { dryRun: true })).toEqual({ ...result, dryRun: true });
    expect(await purge('whole', { by: { id: 'dpo' } })).toEqual({ ...result, dryRun: false });
    const { items } = await rig.admin.get('audit?actor=dpo');
    const details = { agent: 'script', skill: 'plain', filter: ['labels'] };
    expect(items.reverse().map((record) => [record.taskId, record.details])).toEqual(
      tree.map(({ id }, n) => [id, { ...details, parentId: tree[n - 1]?.id }]),
    );
  });

  test('never splits a tree at its limit', async () => {
    for (const _ of [1, 2]) await rig.ends((await threeLevels('limited', () => 1))[0], 'COMPLETED');
    expect(await purge('limited', { limit: 2 })).toMatchObject({ count: 3, hasMore: true });
    expect(await purge('limited', { limit: 2 })).toMatchObject({ count: 3, hasMore: false });
  });

  test.each([
    [undefined, /must be an object/],
    [{}, /at least one field/],
    [{ dryRun: false, limit: 5 }, /at least one field/],
    [{ agent: 'script', tenant: undefined }, /tenant is undefined/],
    [{ agent: 'script', before: undefined }, /before is undefined/],
    [{ labels: undefined }, /labels is undefined/],
    [{ labels: {} }, /at least one label/],
    [{ labels: { person: undefined } }, /person/],
    [{ label: 'person:ann' }, /not an option/],
    [{ state: [] }, /state must be among/],
    [{ state: 'working' }, /state must be among/],
    [{ agent: 'script', dryRun: 'yes' }, /dryRun/],
    [{ agent: 'scirpt' }, /agent is unknown/],
    [{ agent: 'script', skill: 'plian' }, /skill is unknown/],
  ])('in code refuses %p', async (filter, message) => {
    const task = await rig.send(() => 1);
    await expect(rig.tasks.purge(filter)).rejects.toMatchObject({
      status: 400,
      message: expect.stringMatching(message),
    });
    expect(await stored([task])).toEqual([task.id]);
  });

  test.each(['cancel', 'purge'])(
    'or a %s takes a removed agent only while it has tasks',
    async (action) => {
      const agent = `removed-${action}`;
      const act = () => rig.admin.post(`tasks/${action}`, { agent });
      expect(await act()).toMatchObject({
        status: 400,
        body: { message: expect.stringContaining(agent) },
      });
      const task = await rig.send(
        (run) => action === 'purge' || run.suspend('ask', { prompt: '?' }),
      );
      await rig.unloaded(task);
      await rig.sql('UPDATE $schema.task SET agent = $2 WHERE id = $1', [task.id, agent]);
      expect((await act()).body.taskIds).toEqual([task.id]);
    },
  );
});

describe('a tree stays, with the reason, while', () => {
  /** Neither a purge, a delete nor retention takes any of it. */
  async function expectKept(person, task, tree, reason, heldBy) {
    const result = await purge(person);
    expect(result).toMatchObject({
      count: 0,
      keptCount: 1,
      kept: [{ taskId: task.id, reason, heldBy: heldBy.id }],
    });
    expect(await remove(task)).toMatchObject({
      status: 409,
      body: { message: result.kept[0].message },
    });
    await expire(task);
    expect(await stored(tree)).toHaveLength(tree.length);
  }

  test('the task, or one above it, has not ended', async () => {
    const top = async (run) => (
      await delegates(delegates(labeled('leaf', () => 1)))(run),
      run.waitForSignal('go')
    );
    const tree = await threeLevels('running', undefined, top);
    const [root, child, leaf] = tree;
    await rig.ends(child, 'COMPLETED');
    await expectKept('running', root, tree, 'NOT_ENDED', root);
    await expectKept('leaf', leaf, tree, 'NOT_ENDED', root);
    await rig.tasks.signal(root.id, 'go');
    await rig.ends(root, 'COMPLETED');
    expect((await purge('leaf')).taskIds).toEqual([leaf.id]);
    expect(await stored(tree)).toEqual([root.id, child.id]);
  });

  test('its root can be retried, unless that goes too', async () => {
    const top = async (run) => (
      await delegates(delegates(labeled('needed', () => 1)))(run),
      fail('No.')()
    );
    const tree = await threeLevels('failed', undefined, top);
    await rig.ends(tree[0], 'FAILED');
    await expectKept('needed', tree[2], tree, 'NEEDED_FOR_RETRY', tree[0]);
    expect(await purge('failed')).toMatchObject({ count: 3, keptCount: 0 });
  });

  test('a child is blocked, until retention gives up on a retry', async () => {
    const waits = (run) => run.waitForSignal('never');
    const top = (run) =>
      Promise.all([delegates(delegates(waits))(run), run.waitForSignal('go').then(fail('No.'))]);
    const tree = await threeLevels('blocked', undefined, top);
    await rig.tasks.signal(tree[0].id, 'go');
    await rig.ends(tree[0], 'FAILED');
    expect((await purge('blocked')).kept).toMatchObject([
      { reason: 'NOT_ENDED', heldBy: tree[1].id },
    ]);
    await expire(tree[0]);
    await rig.ends(tree[2], 'CANCELED');
    await expire();
    expect(await stored(tree)).toEqual([]);
  });

  test("a grandchild's undo runs or has failed, until that is written off", async () => {
    const undo = deferred();
    const tree = await threeLevels('undoing', async (run) => {
      await run.step('pay', () => 1, { undo: () => undo.promise.then(fail('No.')), backoffMs: 1 });
      throw new TaskFailedError('No.');
    });
    const [root, , leaf] = tree;
    await rig.ends(root, 'COMPLETED');
    await expectKept('undoing', root, tree, 'OWES_UNDO', leaf);
    expect((await remove(leaf)).status).toBe(409);
    undo.resolve();
    await until(async () => (await rig.row(leaf)).undo === 'failed');
    await expectKept('undoing', root, tree, 'OWES_UNDO', leaf);
    expect((await remove(leaf)).status).toBe(204);
    expect((await purge('undoing')).count).toBe(2);
  });

  test('a webhook is owed', async () => {
    receiver.status = 500;
    const task = await rig.send(
      labeled('hooked', () => 1),
      withWebhook({ url: receiver.url }),
    );
    await expectKept('hooked', task, [task], 'OWES_DELIVERY', task);
    receiver.status = 200;
    await rig.admin.post('deliveries/retry', { taskId: task.id });
    await until(async () => (await purge('hooked')).count === 1);
  });

  test('a remote task is yet to be canceled, and then no job of it is left', async () => {
    let isAway = true;
    const remote = new RemoteAgent({
      url: `${rig.url}/a2a/script`,
      headers: { Authorization: `Bearer ${rig.caller.options.token}` },
      retries: 0,
      fetch: async (url, init) =>
        isAway && (init.body as string)?.includes('CancelTask')
          ? new Response('', { status: 503 })
          : fetch(url, init),
    });
    const waits = script((run) => run.waitForSignal('never'));
    const task = await rig.start(
      labeled('remote', (run) => run.delegate('order', remote, waits, { unload: true })),
    );
    const { taskId } = await until(async () => (await rig.detail(task)).waits[0]);
    const jobs = () => rig.sql(`SELECT FROM $schema.job WHERE data ->> 'taskId' = $1`, [task.id]);
    // As after a long wait, the next poll is minutes away.
    const later = `UPDATE $schema.job SET start_after = now() + interval '5 min'
      WHERE data ->> 'taskId' = $1 AND state < 'active' RETURNING id`;
    await until(async () => (await rig.sql(later, [task.id])).length);
    await rig.tasks.cancel(task.id);
    await rig.sql(`UPDATE $schema.remote_job SET queued_at = queued_at - interval '1 min'`);
    await expectKept('remote', task, [task], 'OWES_CANCEL', task);
    isAway = false;
    await until(async () => (await purge('remote')).count === 1);
    await rig.ends({ id: taskId }, 'CANCELED');
    await until(async () => (await jobs()).length === 0);
  });
});

describeOnPostgres('a race', () => {
  test('with a retry leaves the whole tree or none of it', async () => {
    let isBroken = true;
    const failed = async (person) => {
      const top = async (run) => {
        await delegates(delegates(() => 1))(run);
        if (isBroken) throw new Error('No.');
        await run.waitForSignal('never');
      };
      const tree = await threeLevels(person, undefined, top);
      await rig.ends(tree[0], 'FAILED');
      return tree;
    };
    const trees = await Promise.all(Array.from({ length: 8 }, (_, n) => failed(`raced ${n}`)));
    isBroken = false;
    for (const [n, tree] of trees.entries()) {
      // The head start of the purge differs, so that each side gets to win.
      const retry = rig.sql('SELECT pg_sleep($1)', [n * n * 0.001]).then(() => rig.retry(tree[0]));
      const [status, { count }] = await Promise.all([retry, purge(`raced ${n}`)]);
      expect([200, 404, 409]).toContain(status);
      expect([count, (await stored(tree)).length]).toEqual(status === 200 ? [0, 3] : [3, 0]);
    }
  });

  test('with a lock on a child is waited out, and deletes nothing meanwhile', async () => {
    const tree = await threeLevels('locked', () => 1);
    await rig.ends(tree[0], 'COMPLETED');
    const client = new pg.Client(databaseUrl);
    await client.connect();
    await client.query(
      `BEGIN; SELECT FROM ${rig.options.schema}.task WHERE id = '${tree[2].id}' FOR KEY SHARE`,
    );
    const purging = purge('locked');
    // A lock leaves the id of its transaction in the row.
    const lockOnRoot = async () =>
      (await rig.sql('SELECT xmax FROM $schema.task WHERE id = $1', [tree[0].id]))[0].xmax;
    const before = await lockOnRoot();
    await until(async () => (await lockOnRoot()) !== before);
    expect(await stored(tree)).toHaveLength(3);
    await client.end();
    expect(await purging).toMatchObject({ count: 3, keptCount: 0 });
  });
});

describe("a skill's labels", () => {
  const file = (person) => ({ agent: 'claims', skill: 'file', data: { person } });

  test('let a purge find a task that is queued, or was canceled before it ran', async () => {
    await rig.tasks.pause('claims', 'file');
    const [task, other] = await Promise.all(
      ['early', 'else'].map((one) => rig.tasks.start(file(one))),
    );
    expect((await purge('early')).kept).toMatchObject([{ taskId: task.id, reason: 'NOT_ENDED' }]);
    await rig.tasks.cancel(task.id);
    expect((await purge('early')).taskIds).toEqual([task.id]);

    await rig.tasks.resume('claims', 'file');
    await rig.tasks.wait(other.id);
    expect((await rig.tasks.get(other.id)).labels).toEqual({ person: 'else', stage: 'filed' });
  });

  test('refuse the task if one has no value', async () => {
    await expect(rig.tasks.start(file(undefined))).rejects.toThrow();
    expect(await rig.sql(`SELECT FROM $schema.task WHERE skill = 'file'`)).toHaveLength(1);
  });
});

test('a delete gives up a due undo only once no replica has its skill', async () => {
  const task = await rig.start(async (run) => {
    await run.step('hold', () => 1, { undo: () => {} });
    await run.waitForSignal('never');
  });
  await rig.unloaded(task);
  await rig.tasks.pause('script', 'plain');
  try {
    await rig.tasks.cancel(task.id);
    expect((await remove(task)).status).toBe(409);
    await rig.sql(`UPDATE $schema.task SET skill = 'removed' WHERE id = $1`, [task.id]);
    expect((await remove(task)).status).toBe(204);
  } finally {
    await rig.tasks.resume('script', 'plain');
  }
});
