import { CONCURRENCY, RATE } from '../workload.js';
import { Piles } from './piles.js';

/** Keeps two times for each task under a limit, and at the end finds the most that ran or began together. */
export class LimitChecks {
  private readonly spans = new Piles();
  private readonly starts = new Piles();

  add({ caller, log, notes }) {
    const { agent, skill, data } = caller;
    const span = skill === 'limited' && log.find(({ kind }) => kind === 'step')?.value;
    if (span) this.spans.add(`${agent} ${data.key}`, span);
    // It started after its first claim began, and before its first step did.
    if (skill === 'rated' && notes.length > 0) {
      const from = log.find(({ kind }) => kind === 'claimed')?.storedAt ?? log[0].storedAt;
      this.starts.add(agent, { from, to: notes[0].at });
    }
  }

  summary() {
    return `at most ${this.most.atOnce} at once, ${this.most.inWindow} in a window`;
  }

  violations() {
    const { atOnce, inWindow } = this.most;
    return [
      ...(atOnce > CONCURRENCY ? [`${atOnce} ran at once.`] : []),
      ...(inWindow > RATE.limit ? [`${inWindow} began within ${RATE.perMs} ms.`] : []),
    ];
  }

  private get most() {
    // A start surely lies in each window that begins between these two times.
    const windowsOf = (starts) =>
      starts
        .map(({ from, to }) => ({ from: to + 1 - RATE.perMs, to: from }))
        .filter(({ from, to }) => from < to);
    return {
      atOnce: Math.max(0, ...[...this.spans.values()].map(mostOverlapping)),
      inWindow: Math.max(0, ...[...this.starts.values()].map(windowsOf).map(mostOverlapping)),
    };
  }
}

function mostOverlapping(spans) {
  const edges = spans.flatMap(({ from, to }) => [
    { at: from, change: 1 },
    { at: to, change: -1 },
  ]);
  let [open, most] = [0, 0];
  for (const { change } of edges.sort((a, b) => a.at - b.at || a.change - b.change)) {
    most = Math.max(most, (open += change));
  }
  return most;
}
