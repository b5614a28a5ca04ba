import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { RemoteAgent } from 'nest-a2a/client';
import pg from 'pg';
import { failureEntry, statusNow } from '../../src/log/status.js';
import { DelegationCanceler } from '../../src/scheduler/jobs/delegation-canceler.js';
import { RemoteTasks } from '../../src/scheduler/jobs/remote-tasks.js';
import { Admin } from '../admin/support/admin.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { fail, notebook, script, startScripts } from '../support/scripts.js';
import { block, kindsOf, write } from '../support/writes.js';

let app, acme, globex, maria, self;
beforeAll(async () => {
  app = await startScripts({ options: { approvals: true } });
  const as = async (tid) => app.agent('script', { token: await tokenFor('ann', [], { tid }) });
  [acme, globex] = [await as('acme'), await as('globex')];
  const token = await tokenFor('maria', ['approve'], { tid: 'acme' });
  maria = new Admin(`${app.url}/a2a-approvals`, token);
  const headers = { Authorization: `Bearer ${acme.options.token}` };
  self = new RemoteAgent({ url: app.url, headers });
});
afterAll(() => app.close());

const listens = (run) => run.waitForSignal('go');
const asksApproval = (run, count = 1) =>
  run.approval('ok', { prompt: 'Pay?', approvers: { scopes: ['approve'] }, count });
/** A skill that does this until it gets the signal `break`, and then fails. */
const breakable = (work) => (run) =>
  Promise.all([work(run), run.waitForSignal('break').then(fail('Broken.'))]);
/** A skill that has a child for each of these skills. */
const family = (...skills) => {
  const texts = skills.map((skill) => script(skill));
  return (run) => Promise.all(texts.map((text, n) => run.delegate(`c${n}`, 'script', text)));
};

const detail = ({ id }) => app.admin.get(`tasks/${id}`);
const standingOf = async (task) => {
  const now = await detail(task);
  return now.blocked?.code ?? stateOf(now);
};
const childrenOf = ({ id }, count = 1) =>
  until(async () => {
    const sql = 'SELECT id, context_id AS "contextId" FROM $schema.task WHERE parent_id = $1';
    const rows = await app.sql(`${sql} ORDER BY id`, [id]);
    return rows.length === count && rows;
  });
const asleep = (task) => until(async () => (await app.row(task)).run_state === 'asleep');
const inInbox = async ({ id }) => (await maria.all('?limit=50')).filter((one) => one.taskId === id);
async function breakIt(task) {
  await app.tasks.signal(task.id, 'break');
  await app.admin.untilState(task, 'FAILED');
}
/** A write of the task's with these effects, after which nothing wakes it. */
const effect = (task, ...effects) =>
  write(app, task, { effects, next: { to: 'sleep', topics: [], waits: [] } });

/** A root, its child and its grandchild, all asleep. The first two can be made to fail. */
async function threeLevels(wire = acme, last: any = listens) {
  const root = await wire.start(script(breakable(family(breakable(family(last))))));
  const [child] = await childrenOf(root);
  const [grandchild] = await childrenOf(child);
  for (const task of [grandchild, child, root]) await asleep(task);
  return { root, child, grandchild };
}

describe('a task that fails', () => {
  test("blocks all below it in the same commit, takes their approvals from the inbox, and leaves another's", async () => {
    const { root, child, grandchild } = await threeLevels(acme, asksApproval);
    const other = await threeLevels(globex);
    const [approval] = await inInbox(grandchild);
    await breakIt(root);
    for (const task of [child, grandchild]) expect(await standingOf(task)).toBe('PARENT_FAILED');
    expect(await inInbox(grandchild)).toEqual([]);
    expect((await maria.post(approval.id, { approved: true })).status).toBe(409);
    expect(await standingOf(other.grandchild)).toBe('WORKING');
  });

  test('takes the lease from a child that is running, whose step is aborted and not stored', async () => {
    const { notes, note } = notebook();
    const works = (run) =>
      run.step('work', ({ signal }) => {
        note('begun')();
        return new Promise((done) => signal.addEventListener('abort', () => done(note('cut')())));
      });
    const root = await acme.start(script(breakable(family(works))));
    const [child] = await childrenOf(root);
    await until(() => notes.length);
    await breakIt(root);
    await until(() => notes.includes('cut'));
    expect(await app.row(child)).toMatchObject({ run_state: 'blocked', lease: null });
    expect((await app.events(child)).slice(-2)).toMatchObject([
      { kind: 'interrupted', cause: 'handover' },
      { kind: 'blocked', code: 'PARENT_FAILED' },
    ]);
  });

  test('keeps a child that its code had blocked from being tried at the next deploy', async () => {
    const { root, grandchild } = await threeLevels();
    await block(app, grandchild);
    await breakIt(root);
    expect(await standingOf(grandchild)).toBe('PARENT_FAILED');
  });

  test('is deleted with its children once those that are blocked have been canceled', async () => {
    const { root, child, grandchild } = await threeLevels();
    await breakIt(root);
    expect((await app.admin.request('DELETE', `tasks/${root.id}`)).status).toBe(409);
    await app.admin.post('tasks/cancel', { parent: root.id });
    expect((await app.admin.request('DELETE', `tasks/${root.id}`)).status).toBe(204);
    for (const task of [child, grandchild]) expect(await app.row(task)).toBeUndefined();
  });

  test('and is a child blocks its own, keeps what it needs, and loses them when its parent ends', async () => {
    const middle = script(breakable(family(listens, () => 'done')));
    const root = await acme.start(
      script(async (run) => {
        await run.delegate('c', 'script', middle).catch(() => {});
        await run.waitForSignal('go');
      }),
    );
    const [child] = await childrenOf(root);
    const [open, done] = await childrenOf(child, 2);
    await Promise.all([asleep(open), app.admin.untilState(done, 'COMPLETED')]);
    await breakIt(child);
    expect(await standingOf(open)).toBe('PARENT_FAILED');
    for (const { id } of [child, done])
      expect((await app.admin.request('DELETE', `tasks/${id}`)).status).toBe(409);

    await app.tasks.signal(root.id, 'go');
    await app.admin.untilState(root, 'COMPLETED');
    expect([await standingOf(child), await standingOf(open)]).toEqual(['FAILED', 'CANCELED']);
  });
});

describeOnPostgres('a child that is busy', () => {
  async function whileLocked({ id }, work) {
    const client = new pg.Client(databaseUrl);
    await client.connect();
    const lock = `SELECT FROM ${app.options.schema}.task WHERE id = '${id}' FOR NO KEY UPDATE`;
    await client.query(`BEGIN; ${lock}`);
    await work().finally(() => client.end());
  }

  test("is waited for, so that its parent's failure is never seen without its block", async () => {
    const { root, grandchild } = await threeLevels();
    await whileLocked(grandchild, async () => {
      await app.tasks.signal(root.id, 'break');
      const waiting = `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%"$schema".task%'`;
      await until(async () => (await app.sql(waiting)).length > 0);
      expect(await standingOf(root)).toBe('WORKING');
    });
    await app.admin.untilState(root, 'FAILED');
    expect(await standingOf(grandchild)).toBe('PARENT_FAILED');
  });

  test('and has failed is left to a job when its parent is canceled, which reaches those below it', async () => {
    const [middle, sibling] = [script(breakable(family(listens))), script(listens)];
    const root = await acme.start(
      script((run) =>
        Promise.allSettled(
          [middle, sibling].map((text, n) => run.delegate(`c${n}`, 'script', text)),
        ),
      ),
    );
    const [child] = await childrenOf(root, 2);
    const [grandchild] = await childrenOf(child);
    await breakIt(child);
    await whileLocked(child, () => app.tasks.cancel(root.id));
    await app.admin.untilState(grandchild, 'CANCELED');
  });
});

describe("a run's effect", () => {
  test('suspends a child with all below it, and resumes only that child, with no entry', async () => {
    const { root, child, grandchild } = await threeLevels();
    const suspend = { type: 'suspendChild', id: child.id };
    await effect(root, suspend);
    await effect(root, suspend);
    for (const task of [child, grandchild]) {
      expect(await standingOf(task)).toBe('PARENT_FAILED');
      expect((await kindsOf(app, task)).filter((kind) => kind === 'blocked')).toHaveLength(1);
    }
    const { seq } = await app.row(child);
    await effect(root, { type: 'resumeChild', id: child.id });
    expect(await until(async () => (await kindsOf(app, child))[seq])).toBe('claimed');
  });

  test('is carried out in its order within one write', async () => {
    const root = await acme.start(script(family(listens, listens)));
    const [first, second] = await childrenOf(root, 2);
    for (const task of [first, second, root]) await asleep(task);
    const [suspend, resume] = ['suspendChild', 'resumeChild'];
    await effect(
      root,
      { type: suspend, id: first.id },
      { type: resume, id: first.id },
      { type: resume, id: second.id },
      { type: suspend, id: second.id },
    );
    await app.tasks.signal(first.id, 'go', 'done');
    await app.admin.untilState(first, 'COMPLETED');
    expect((await app.row(second)).run_state).toBe('blocked');
  });

  test('does not resume a child that its code blocked', async () => {
    const { root, child } = await threeLevels();
    await block(app, child);
    await effect(root, { type: 'resumeChild', id: child.id });
    expect((await app.row(child)).run_state).toBe('blocked');
  });

  describe('retries a failed child in the same commit', () => {
    async function failedChild(code, undo?) {
      const root = await acme.start(script(family(listens)));
      const [child] = await childrenOf(root);
      for (const task of [child, root]) await asleep(task);
      await effect(root);
      const entries = [failureEntry(child, code, 'It broke.')];
      await write(app, child, { entries, undo, next: { to: 'end' } });
      const retry = async (byOperator) => {
        await effect(root, { type: 'retryChild', id: child.id, byOperator });
        return stateOf(await detail(child));
      };
      return { child, retry };
    }

    test('which then goes on', async () => {
      const { child, retry } = await failedChild('TIMED_OUT');
      expect([await retry(false), await retry(false)]).toEqual(['WORKING', 'WORKING']);
      await app.tasks.signal(child.id, 'go', 'done');
      expect(outputsOf(await app.admin.untilState(child, 'COMPLETED'))).toEqual(['done']);
      expect((await kindsOf(app, child)).filter((kind) => kind === 'retried')).toHaveLength(1);
    });

    test('but only for an operator if it was cut off', async () => {
      const { retry } = await failedChild('INTERRUPTED');
      expect([await retry(false), await retry(true)]).toEqual(['FAILED', 'WORKING']);
    });

    test('and never once its undos have begun', async () => {
      const { retry } = await failedChild('TIMED_OUT', 'done');
      expect(await retry(true)).toBe('FAILED');
    });
  });

  test('takes an approval from the inbox, and puts it back with its votes', async () => {
    const task = await acme.send(script((run) => asksApproval(run, 2)));
    const [{ id }] = await inInbox(task);
    await maria.post(id, { approved: true });
    await effect(task, { type: 'suspendApproval', id });
    expect(await inInbox(task)).toEqual([]);
    await effect(task, { type: 'resumeApproval', id });
    expect(await inInbox(task)).toMatchObject([{ state: 'open', votes: [{ by: 'maria' }] }]);
  });
});

describe('a remote task', () => {
  async function delegating() {
    const { notes, note } = notebook();
    const remote = script((run) => (note(run.taskId)(), listens(run)));
    const task = await acme.start(
      script((run) => run.delegate('r', self, remote, { unload: true })),
    );
    await asleep(task);
    return { task, remote: { id: await until(() => notes[0]) } };
  }
  const end = (task, state) =>
    write(app, task, {
      entries: [{ kind: 'ended', status: statusNow(`TASK_STATE_${state}` as any) }],
      next: { to: 'end' },
    });
  const jobsOf = ({ id }) =>
    app.sql(`SELECT name FROM $schema.job WHERE data ->> 'taskId' = $1`, [id]);

  test.each(['COMPLETED', 'FAILED', 'REJECTED'])(
    'is canceled, and no longer followed, when its task ends as %s',
    async (state) => {
      const { task, remote } = await delegating();
      await end(task, state);
      await app.admin.untilState(remote, 'CANCELED');
      await until(async () => (await jobsOf(task)).length === 0);
    },
  );

  test('that was sent after a retry is left alone by the late job of the failure', async () => {
    const [{ task, remote }, later] = [await delegating(), await delegating()];
    await end(task, 'FAILED');
    await app.admin.untilState(remote, 'CANCELED');
    await until(async () => (await jobsOf(task)).length === 0);
    const handle = { taskId: later.remote.id, contextId: 'any' };
    await write(app, task, {
      entries: [
        { kind: 'retried', status: statusNow('TASK_STATE_WORKING'), forget: [] },
        { kind: 'delegated', name: 'anew', handle },
      ],
      next: { to: 'sleep', topics: [], waits: [] },
    });
    const cancel = jest.spyOn(app.app.get(RemoteTasks), 'cancel');
    await app.app.get(DelegationCanceler).handle({ taskId: task.id });
    expect(cancel.mock.calls.map(([, one]: any) => one.handle.taskId)).toEqual([remote.id]);
    cancel.mockRestore();
  });
});
