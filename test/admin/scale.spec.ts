import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Database } from '../../src/store/connection/database.js';
import { describeOnPostgres } from '../support/database.js';
import { startDesk } from './support/admin.js';

const TASKS = 20_000;

/** The rows of tasks, events and labels that a plan looked at, kept or not. */
function rowsRead({ Plans = [], ...node }) {
  const counts = ['task', 'event', 'label'].includes(node['Relation Name']);
  const own = (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) * node['Actual Loops'];
  return Plans.reduce((sum, plan) => sum + rowsRead(plan), counts ? own : 0);
}

describeOnPostgres(`among ${TASKS} tasks, a tenth of them paused`, () => {
  let desk;

  beforeAll(async () => {
    desk = await startDesk();
    await desk.sql(
      `INSERT INTO $schema.task (id, updated_at, seq, state, agent, skill, caller, owner, context_id, tenant)
       SELECT gen_random_uuid(), timestamptz '2026-01-01Z' + n * interval '1 s', 2,
         CASE WHEN n % 10 = 0 THEN 'TASK_STATE_INPUT_REQUIRED' ELSE 'TASK_STATE_COMPLETED' END,
         'agent ' || n % 3, 'skill', 'caller ' || n % 7, 'owner ' || n % 7, 'context ' || n,
         CASE WHEN n = 5 THEN 'rare' ELSE 'tenant ' || n % 4 END
       FROM generate_series(1, ${TASKS}) n;
       UPDATE $schema.task SET caller = 'rare' WHERE context_id = 'context 5';
       INSERT INTO $schema.event (task_id, seq, kind, body)
       SELECT id, seq, 'ended', '{"kind":"ended"}' FROM $schema.task;
       INSERT INTO $schema.label (task_id, key, value)
       SELECT id, key, value FROM $schema.task, LATERAL (VALUES ('invoice', context_id), ('team', agent)) l(key, value);
       ANALYZE $schema.task, $schema.event, $schema.label`,
    );
  });
  afterAll(() => desk.close());

  test.each([
    'stats',
    'tasks',
    'tasks?state=input-required,auth-required',
    'tasks?state=failed',
    'tasks?agent=agent 1',
    'tasks?agent=unknown',
    'tasks?caller=caller 3',
    'tasks?caller=rare',
    'tasks?tenant=tenant 1',
    'tasks?tenant=rare',
    'tasks?label=invoice:context 9',
    'tasks?label=team:agent 1',
    'tasks?label=team:agent 0&label=invoice:context 9',
    'tasks?label=unknown:x',
    'tasks?undo=failed',
    'tasks?queued=true',
    'tasks?parent=0190a5f0-0000-7000-8000-000000000000',
    'tasks?contextId=context 9',
    'tasks?before=2026-01-01T01:00:00Z',
  ])('%s reads a few pages of rows at most', async (path) => {
    const query = jest.spyOn(desk.app.get(Database), 'query');
    await desk.admin.get(path);
    const reads = query.mock.calls.filter(([sql]: any) => /^SELECT[^]*\.task\b/.test(sql));
    query.mockRestore();
    expect(reads.length).toBeGreaterThan(0);
    for (const [sql, values] of reads as any) {
      const [row] = await desk.sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`, values);
      expect(rowsRead(row['QUERY PLAN'][0].Plan)).toBeLessThan(1500);
    }
  });
});
