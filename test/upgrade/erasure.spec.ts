import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { TaskRepository } from '../../src/store/task/task.repository.js';
import { startScripts } from '../support/scripts.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { loadFixture } from './support/fixture.js';

describeOnPostgres('what release 2 left behind when it deleted', () => {
  const { schema } = freshStore();
  const [purged, canceled] = [randomUUID(), randomUUID()];
  const odd = 'secret \\",\u0000"filter":{"x":\ud800}';
  const task = { agent: 'shop', skill: 'plain' };
  const vote = { approvalId: randomUUID(), name: 'sign-off', approved: true };
  const RECORDS = [
    [purged, 'approval.vote', { ...vote, reason: odd, state: 'approved' }],
    [purged, 'task.signal', { ...task, callerId: 'secret', topic: 'paid' }],
    [
      purged,
      'task.delete',
      { ...task, callerId: 'secret', filter: { caller: 'secret', label: [odd] } },
    ],
    [canceled, 'task.cancel', { ...task, callerId: 'ada', filter: { tenant: 'secret' } }],
  ] as const;
  let app, seen;

  beforeAll(async () => {
    // The replica runs nothing, and so sends no webhook.
    const receiverUrl = 'https://receiver.invalid';
    seen = await loadFixture(2, { url: databaseUrl, schema, ageMs: 0, receiverUrl });
    const client = new pg.Client(databaseUrl);
    await client.connect();
    for (const [id, action, details] of RECORDS) {
      await client.query(
        `INSERT INTO ${schema}.audit (actor, action, task_id, details) VALUES ('olga', $1, $2, $3)`,
        [action, id, JSON.stringify(details)],
      );
    }
    await client.end();
    app = await startScripts({ options: { schema, runs: { concurrency: 0 } } });
  });
  afterAll(() => app.close());

  test('is gone from the audit, which keeps who did what', async () => {
    const { items } = await app.admin.get('audit?actor=olga');
    expect(items.reverse().map(({ details }) => details)).toEqual([
      { ...vote, state: 'approved' },
      { ...task, topic: 'paid' },
      { ...task, filter: ['caller', 'label'] },
      { ...task, callerId: 'ada', filter: ['tenant'] },
    ]);
    expect(await app.sql(`SELECT FROM $schema.audit WHERE details ~ 'secret|Checked'`)).toEqual([]);
  });

  test('includes no remote job from now on, since those that it queued are known by their tasks', async () => {
    const jobs = await app.sql(
      `SELECT id FROM $schema.job WHERE name IN ('remote_cancels', 'delegation_work') ORDER BY id`,
    );
    expect(jobs.length).toBeGreaterThan(0);
    expect(await app.sql('SELECT id FROM $schema.remote_job ORDER BY id')).toEqual(jobs);
  });

  test('goes by retention, if it is a child whose parent is gone', async () => {
    const ids = Object.values(seen.children);
    const [child] = await app.sql(
      `SELECT id, parent_id FROM $schema.task WHERE id = ANY($1) AND state = 'TASK_STATE_COMPLETED'`,
      [ids],
    );
    const expired = async () =>
      (await app.app.get(TaskRepository).trees.expiredRoots(0, 500)).map(({ id }) => id);
    expect(await expired()).not.toContain(child.id);
    await app.sql('DELETE FROM $schema.task WHERE id = $1', [child.parent_id]);
    expect(await expired()).toContain(child.id);
  });
});
