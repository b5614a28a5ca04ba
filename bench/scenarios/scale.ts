import { equal, ok } from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import type { ListTasksResponse } from 'nest-a2a/protocol';
import type { Lab } from '../lab.js';
import { compare, type Work } from '../measure.js';
import { printTable } from '../report.js';
import type { Target } from '../target.js';
import { checkCompleted, CONNECTIONS } from './requests.js';

const SIZES = [10_000, 1_000_000];

/** The id of the nth copy, which sorts by age as real ids do. */
const idOf = (n: number): string =>
  n
    .toString(16)
    .padStart(32, '0')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** Copies a real completed task and, for one in ten, a real paused one. One caller owns them all. */
async function fill(lab: Lab, target: Target, schema: string, count: number): Promise<void> {
  const originals = [(await target.send('hello')).id, (await target.send('pause')).id];
  const copies = `(SELECT n, lpad(to_hex(n), 32, '0')::uuid AS id, now() - ($3 - n) * interval '1 s' AS at,
    CASE WHEN n % 10 = 0 THEN $2::uuid ELSE $1::uuid END AS original FROM generate_series(1, $3) n) copy`;
  const statements = [
    `INSERT INTO ${schema}.task (id, dedup_key, created_at, updated_at, seq, state, agent, skill, caller_id, owner, context_id)
     SELECT copy.id, gen_random_uuid(), at, at, seq, state, agent, skill, caller_id, owner, gen_random_uuid()
     FROM ${copies} JOIN ${schema}.task t ON t.id = original`,
    `INSERT INTO ${schema}.event (task_id, at, seq, kind, body)
     SELECT copy.id, copy.at, seq, kind, body FROM ${copies} JOIN ${schema}.event ON task_id = original ORDER BY n, seq`,
  ];
  for (const statement of statements) await lab.sql.query(statement, [...originals, count]);
  await lab.sql.query(`VACUUM ANALYZE ${schema}.task, ${schema}.event`);
  await lab.sql.query('CHECKPOINT');
}

export async function scale(lab: Lab): Promise<void> {
  const sizes = new Map<Target, number>();
  for (const size of SIZES) {
    const schema = `scale_${size}`;
    const target = await lab.oursWithJwt(String(size), { schema });
    await fill(lab, target, schema, size);
    sizes.set(target, size);
  }
  const sizeOf = (target: Target): number => sizes.get(target) ?? 0;
  const list =
    (params: object, share: number): Work =>
    async (target) => {
      const { tasks, totalSize } = await target.call<ListTasksResponse>('ListTasks', params);
      ok(tasks.length === 50 && totalSize >= sizeOf(target) * share);
    };
  const adminPage =
    (query: string): Work =>
    async (target) =>
      equal((await target.get<{ items: unknown[] }>(`/a2a-admin/tasks${query}`)).items.length, 50);
  // Sends come last, since they add to the tasks.
  const works: Record<string, Work> = {
    'Get a task': async (target) =>
      checkCompleted(
        await target.call('GetTask', { id: idOf(randomInt(sizeOf(target) / 10) * 10 + 1) }),
        'hello',
      ),
    'A list page': list({}, 1),
    'A list page of paused tasks': list({ status: 'TASK_STATE_INPUT_REQUIRED' }, 0.1),
    'An admin page': adminPage(''),
    'An admin page of paused tasks': adminPage('?state=input-required'),
    'Admin stats': async (target) =>
      ok(
        JSON.stringify(await target.get('/a2a-admin/stats')).includes(
          String(sizeOf(target) / 10 + 1),
        ),
      ),
    'Blocking send': async (target) => checkCompleted(await target.send('hello'), 'hello'),
  };

  const targets = [...sizes.keys()];
  const row = (
    work: string,
    [small = NaN, large = NaN]: number[],
  ): Record<string, string | number> => ({
    Work: work,
    '10,000 tasks': small,
    '1,000,000 tasks': large,
    Ratio: large / small,
  });
  const live = await Promise.all(
    targets.map(async (target) => (await target.memory()).liveBytes / 1e6),
  );
  const rows = [row("The server's live memory, MB", live)];
  for (const [name, work] of Object.entries(works)) {
    const results = await compare(lab, targets, name === 'Blocking send' ? CONNECTIONS : 1, work);
    rows.push(
      row(
        `${name}, ms`,
        results.map(({ medianMs }) => medianMs),
      ),
    );
  }
  printTable('Stored tasks, one in ten paused', rows);
}
