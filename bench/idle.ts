import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMsOf } from './cpu.js';
import type { Lab, OurOptions } from './lab.js';
import { percentile, times } from './measure.js';
import type { Target } from './target.js';

const IDLE_SECONDS = 40;

/** For each second in which a server has nothing to do. */
interface IdleCost {
  serverCpuMs: number;
  postgresCpuMs: number;
  statements: number;
}

/** Starts a server with a role of its name, which marks its backends for `idleCost`. */
export async function startMarked(
  lab: Lab,
  role: string,
  options: OurOptions = {},
): Promise<Target> {
  await lab.sql.query(`CREATE ROLE ${role} LOGIN SUPERUSER`);
  const database = { url: lab.url.replace('postgres@', `${role}@`) };
  return lab.ours(role, { ...options, database });
}

/** The CPU times are medians of the seconds, since backends come and go. */
export async function idleCost(lab: Lab, target: Target): Promise<IdleCost> {
  const seconds = await times(IDLE_SECONDS, () => idleSecond(lab, target), 1);
  const all = (figure: keyof IdleCost): number[] => seconds.map((one) => one[figure]);
  return {
    serverCpuMs: percentile(all('serverCpuMs'), 0.5),
    postgresCpuMs: percentile(all('postgresCpuMs'), 0.5),
    statements: all('statements').reduce((sum, one) => sum + one) / IDLE_SECONDS,
  };
}

async function idleSecond(lab: Lab, target: Target): Promise<IdleCost> {
  const backends = 'SELECT pid FROM pg_stat_activity WHERE usename = $1';
  const { rows } = await lab.sql.query<{ pid: number }>(backends, [target.name]);
  const pids = rows.map(({ pid }) => pid);
  const [before, postgresBefore] = [await target.usage(), cpuMsOf(pids)];
  await sleep(1000);
  const after = await target.usage();
  return {
    serverCpuMs: after.cpuMs - before.cpuMs,
    postgresCpuMs: cpuMsOf(pids) - postgresBefore,
    statements: after.statements - before.statements,
  };
}
