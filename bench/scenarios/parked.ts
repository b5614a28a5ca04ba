import { equal } from 'node:assert/strict';
import { copyTasks } from '../copy-tasks.js';
import { idleCost, startMarked } from '../idle.js';
import type { Lab } from '../lab.js';
import { compare, times } from '../measure.js';
import { printTable } from '../report.js';
import { say, type Target } from '../target.js';
import { CONNECTIONS, echo } from './requests.js';
import { DAY_MS } from './waiting.js';

/** So many go through the server, which shows what they leave in its memory. The rest are copies. */
const RUN = 5000;
const TASKS = 100_000;

interface Kind {
  role: string;
  runState: string;
  /** Makes one task of this kind, and resolves to its id. */
  make(target: Target): Promise<string>;
}

const BLOCKED: Kind = {
  role: 'blocked',
  runState: 'blocked',
  async make(target) {
    const { id } = await target.send('drift');
    const configuration = { returnImmediately: true };
    await target.call('SendMessage', { ...say('yes', id), configuration });
    return id;
  },
};

const KINDS: Kind[] = [
  {
    role: 'asleep',
    runState: 'asleep',
    make: async (target) => (await target.begin(`until ${Date.now() + DAY_MS}`)).id,
  },
  {
    role: 'backing_off',
    runState: 'asleep',
    make: async (target) => (await target.begin(`back-off ${DAY_MS}`)).id,
  },
  BLOCKED,
];

const countIn = ({ schema }: Target, { runState }: Kind): string =>
  `SELECT count(*) FROM ${schema}.task WHERE run_state = '${runState}'`;

/** Resolves to the id of one of the tasks. */
async function fill(lab: Lab, target: Target, kind: Kind): Promise<string | undefined> {
  const [id] = await times(RUN, () => kind.make(target));
  await lab.until(countIn(target, kind), RUN);
  return id;
}

/** Tasks in a back-off and blocked ones, beside as many that sleep. Each kind has a server. */
export async function parked(lab: Lab): Promise<void> {
  const targets: Target[] = [];
  for (const kind of KINDS) {
    const target = await startMarked(lab, kind.role, { isQuiet: true });
    const original = `'${await fill(lab, target, kind)}'`;
    await copyTasks(lab, target.schema, { count: TASKS - RUN, original });
    targets.push(target);
  }
  const idle = await Promise.all(targets.map((target) => idleCost(lab, target)));
  const memory = await Promise.all(targets.map((target) => target.memory()));
  const sends = await compare(lab, targets, CONNECTIONS, echo);
  for (const [index, kind] of KINDS.entries()) {
    equal(await lab.number(countIn(targets[index] as Target, kind)), TASKS);
  }
  const figures = {
    "The server's live memory, MB": memory.map(({ liveBytes }) => liveBytes / 1e6),
    'Idle server CPU, ms a second': idle.map(({ serverCpuMs }) => serverCpuMs),
    'Idle Postgres CPU, ms a second': idle.map(({ postgresCpuMs }) => postgresCpuMs),
    'Idle statements a second': idle.map(({ statements }) => statements),
    "A send's server CPU, ms": sends.map(({ serverCpuMs }) => serverCpuMs),
    "A send's Postgres CPU, ms": sends.map(({ postgresCpuMs }) => postgresCpuMs),
  };
  printTable(
    '100,000 tasks that have stopped',
    Object.entries(figures).map(([Cost, [asleep = NaN, backingOff = NaN, blocked = NaN]]) => ({
      Cost,
      Asleep: asleep,
      'In a back-off': backingOff,
      Blocked: blocked,
    })),
  );
  await lab.stopServers();
  await restart(lab);
}

/** A replica that starts tries each blocked task again, and these all block as before. */
async function restart(lab: Lab): Promise<void> {
  const first = await lab.ours('first', { isQuiet: true });
  await fill(lab, first, BLOCKED);
  await first.stop();
  const { schema } = first;
  const entries = `SELECT count(*) FROM ${schema}.event`;
  const [entriesBefore, since] = [await lab.number(entries), Date.now()];
  await lab.ours('second', { schema, isQuiet: true });
  const start = performance.now();
  await lab.until(`${countIn(first, BLOCKED)} AND leased_at > to_timestamp(${since / 1000})`, RUN);
  printTable('Blocked tasks when a replica starts', [
    {
      Tasks: RUN,
      'Seconds until each has blocked again': (performance.now() - start) / 1000,
      'Entries added to each log': ((await lab.number(entries)) - entriesBefore) / RUN,
    },
  ]);
}
