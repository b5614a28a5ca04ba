import type { Lab } from './lab.js';
import type { Target } from './target.js';

/** V8 is still compiling a server's code after its first few thousand requests. */
export const WARM_UP_ROUNDS = 3;

/** One unit of work, which throws unless the reply is right. */
export type Work = (target: Target) => Promise<unknown>;

export interface Measured {
  target: Target;
  perSecond: number;
  medianMs: number;
  /** The rest are for each unit of work. */
  serverCpuMs: number;
  /** Or that of the server's own store, if it has one in place of Postgres. */
  postgresCpuMs: number;
  statements: number;
  bytesRead: number;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}

/** Prepares a round, untimed, and gives the timed part. That resolves to each unit's milliseconds. */
export type Round = (target: Target) => Promise<() => Promise<number[]>>;

/** Keeps so many connections busy with the work, for a share of the time that a round is set to take. */
export function compare(
  lab: Lab,
  targets: Target[],
  connections: number,
  work: Work,
  share = 1,
): Promise<Measured[]> {
  return compareRounds(lab, targets, async (target) => async () => {
    const times: number[] = [];
    const end = performance.now() + lab.settings.seconds * share * 1000;
    const caller = async (): Promise<void> => {
      for (let sent = performance.now(); sent < end; sent = performance.now()) {
        await work(target);
        times.push(performance.now() - sent);
      }
    };
    await Promise.all(Array.from({ length: connections }, caller));
    return times;
  });
}

/** Gives each target a round in turn, after some to warm up, and takes each figure's median. */
export async function compareRounds(
  lab: Lab,
  targets: Target[],
  prepare: Round,
): Promise<Measured[]> {
  const rounds: Measured[] = [];
  for (let round = 1 - WARM_UP_ROUNDS; round <= lab.settings.rounds; round++) {
    for (const target of targets) {
      const measured = await measure(lab, target, await prepare(target));
      if (round > 0) rounds.push(measured);
    }
  }
  return targets.map((target) => {
    const own = rounds.filter((round) => round.target === target);
    const median = (figure: keyof Omit<Measured, 'target'>): number =>
      percentile(
        own.map((round) => round[figure]),
        0.5,
      );
    return {
      target,
      perSecond: median('perSecond'),
      medianMs: median('medianMs'),
      serverCpuMs: median('serverCpuMs'),
      postgresCpuMs: median('postgresCpuMs'),
      statements: median('statements'),
      bytesRead: median('bytesRead'),
    };
  });
}

/** What one piece of work costs. */
export function measureOnce(lab: Lab, target: Target, work: Work): Promise<Measured> {
  return measure(lab, target, async () => {
    const start = performance.now();
    await work(target);
    return [performance.now() - start];
  });
}

/** Does the work for each index below `count`, over so many connections. */
export async function times<T>(
  count: number,
  work: (index: number) => Promise<T>,
  connections = 32,
): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const caller = async (): Promise<void> => {
    for (let index; (index = next++) < count;) results[index] = await work(index);
  };
  await Promise.all(Array.from({ length: connections }, caller));
  return results;
}

async function measure(lab: Lab, target: Target, run: () => Promise<number[]>): Promise<Measured> {
  const before = await target.usage();
  const storeBefore = before.storeCpuMs ?? lab.postgresCpuMs();
  const start = performance.now();
  const taken = await run();
  const seconds = (performance.now() - start) / 1000;
  const after = await target.usage();
  return {
    target,
    perSecond: taken.length / seconds,
    medianMs: percentile(taken, 0.5),
    serverCpuMs: (after.cpuMs - before.cpuMs) / taken.length,
    postgresCpuMs: ((after.storeCpuMs ?? lab.postgresCpuMs()) - storeBefore) / taken.length,
    bytesRead: (after.bytesRead - before.bytesRead) / taken.length,
    statements: (after.statements - before.statements) / taken.length,
  };
}
