import type { Lab } from './lab.js';
import type { Target } from './target.js';

/** One unit of work, which throws unless the reply is right. */
export type Work = (target: Target) => Promise<unknown>;

export interface Measured {
  target: Target;
  perSecond: number;
  medianMs: number;
  /** The rest are for each unit of work. */
  serverCpuMs: number;
  postgresCpuMs: number;
  statements: number;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}

/** Gives each target a round in turn, after one round to warm up, and takes each figure's median. */
export async function compare(
  lab: Lab,
  targets: Target[],
  connections: number,
  work: Work,
): Promise<Measured[]> {
  const rounds: Measured[] = [];
  for (let round = 0; round <= lab.settings.rounds; round++) {
    for (const target of targets) {
      const measured = await load(lab, target, connections, work);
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
    };
  });
}

async function load(lab: Lab, target: Target, connections: number, work: Work): Promise<Measured> {
  const [before, postgresBefore] = [await target.usage(), lab.postgresCpuMs()];
  const times: number[] = [];
  const start = performance.now();
  const caller = async (): Promise<void> => {
    for (let sent = start; sent < start + lab.settings.seconds * 1000; sent = performance.now()) {
      await work(target);
      times.push(performance.now() - sent);
    }
  };
  await Promise.all(Array.from({ length: connections }, caller));
  const seconds = (performance.now() - start) / 1000;
  const after = await target.usage();
  return {
    target,
    perSecond: times.length / seconds,
    medianMs: percentile(times, 0.5),
    serverCpuMs: (after.cpuMs - before.cpuMs) / times.length,
    postgresCpuMs: (lab.postgresCpuMs() - postgresBefore) / times.length,
    statements: (after.statements - before.statements) / times.length,
  };
}
