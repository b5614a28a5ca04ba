import { equal, ok } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyTasks } from '../copy-tasks.js';
import { idleCost, startMarked } from '../idle.js';
import type { Lab } from '../lab.js';
import { compare, percentile, times } from '../measure.js';
import { printTable } from '../report.js';
import type { Target } from '../target.js';
import { checkCompleted, CONNECTIONS, echo } from './requests.js';
import { completedIn } from './workflows.js';

const SLEEPERS = 1_000_000;
const TIMERS = 10_000;
export const DAY_MS = 86_400_000;

const asleepIn = ({ schema }: Target): string =>
  `SELECT count(*) FROM ${schema}.task WHERE due_at IS NOT NULL`;

/** The plans are made while the tables are empty. */
export async function sleepers(lab: Lab): Promise<void> {
  const targets: Target[] = [];
  for (const role of ['no_sleepers', 'sleepers']) {
    const target = await startMarked(lab, role);
    await times(100, () => echo(target));
    targets.push(target);
  }
  const [, full] = targets as [Target, Target];
  const { id } = await full.begin(`until ${Date.now() + DAY_MS}`);
  await lab.until(asleepIn(full), 1);
  const columns = { due_at: "t.due_at + n * interval '1 s'" };
  await copyTasks(lab, full.schema, { count: SLEEPERS - 1, original: `'${id}'`, columns });
  equal(await lab.number(asleepIn(full)), SLEEPERS);

  const idle = await Promise.all(targets.map((target) => idleCost(lab, target)));
  const memory = await Promise.all(targets.map((target) => target.memory()));
  const sends = await compare(lab, targets, CONNECTIONS, echo);
  const figures = {
    "The server's live memory, MB": memory.map(({ liveBytes }) => liveBytes / 1e6),
    'Idle server CPU, ms a second': idle.map(({ serverCpuMs }) => serverCpuMs),
    'Idle Postgres CPU, ms a second': idle.map(({ postgresCpuMs }) => postgresCpuMs),
    "A send's server CPU, ms": sends.map(({ serverCpuMs }) => serverCpuMs),
    "A send's Postgres CPU, ms": sends.map(({ postgresCpuMs }) => postgresCpuMs),
    "A send's latency, ms": sends.map(({ medianMs }) => medianMs),
  };
  printTable(
    'Sleeping tasks',
    Object.entries(figures).map(([Cost, [none = NaN, many = NaN]]) => ({
      Cost,
      None: none,
      '1,000,000': many,
      Ratio: many / none,
    })),
  );
}

export async function timers(lab: Lab): Promise<void> {
  const ours = await lab.ours();
  const start = Date.now();
  await times(1000, () => echo(ours));
  // Time enough to start them all, at the pace of this machine.
  const due = Date.now() + ((Date.now() - start) * TIMERS) / 1000 + 3000;
  await times(TIMERS, (index) => ours.begin(`until ${Math.floor(due + (index * 1000) / TIMERS)}`));
  await lab.until(asleepIn(ours), TIMERS);
  ok(Date.now() < due);
  await sleep(due - Date.now());
  await lab.until(completedIn(ours), 1000 + TIMERS);
  const seconds = (Date.now() - due) / 1000;
  checkCompleted(await ours.send('woken'), `${TIMERS} tasks, ${TIMERS} times`);
  printTable('Timers that are due in the same second, each followed by a step', [
    { Timers: TIMERS, 'Seconds from the first being due to the last task ending': seconds },
  ]);
}

/** The statement alone, claiming 10 tasks and rolling back, so that the queue stays as it is. */
export async function claim(lab: Lab): Promise<void> {
  const queues = [];
  for (const [count, tenants] of [
    [100, 1],
    [100_000, 1],
    [100_000, 10_000],
  ] as const) {
    const target = await lab.ours();
    const { id } = await target.begin(`until ${Date.now() + DAY_MS}`);
    await lab.until(asleepIn(target), 1);
    await target.stop();
    const columns = {
      due_at: 'NULL',
      run_state: "'queued'",
      queued_at: 'copy.at',
      tenant: `n % ${tenants}`,
      turn: `n / ${tenants}`,
    };
    await copyTasks(lab, target.schema, { count, original: `'${id}'`, columns });
    queues.push({ count, tenants, schema: target.schema, taken: [] as number[] });
  }
  for (let round = 0; round < 200; round++) {
    for (const { schema, taken } of queues) {
      await lab.sql.query('BEGIN');
      const start = performance.now();
      const claimed = await lab.number(
        `SELECT count(id) FROM ${schema}.claim_tasks_v3('[{"agent":"bench","skill":"work"}]', 10, 1000000, false, 2, 0, '', 1000, 0, now(), '{}', '{}')`,
      );
      taken.push(performance.now() - start);
      await lab.sql.query('ROLLBACK');
      equal(claimed, 10);
    }
  }
  const medians = queues.map(({ taken }) => percentile(taken, 0.5));
  printTable(
    'A claim of 10 tasks',
    queues.map(({ count, tenants }, row) => ({
      Queued: count,
      Tenants: tenants,
      'Median ms': medians[row] ?? NaN,
      Ratio: (medians[row] ?? NaN) / (medians[0] ?? NaN),
    })),
  );
}
