import type { LogEntry } from './entries.js';

/** After one of these a task has work to do, whatever waits it has open. */
const SET_GOING = new Set<unknown>([
  'answered',
  'retried',
  'claimed',
  'ended',
  'undoing',
  'undone',
  'late',
]);

/** A run that logs one of these has got somewhere. The task's row counts its crashes by the same rule. */
const PROGRESS = new Set<unknown>(['step', 'resolved', 'raced', 'looped', 'undone']);

/** How often a task's run has been interrupted since the task was started, woken or retried. */
export class Attempts {
  /** Whether a crash or a shutdown may have cut off some work. */
  wasCutOff = false;
  /** `run.attempt`: one more than the crashes that may have cut off work. */
  number = 1;
  /** The crashes with no progress between them. One in a run that was only waking may still be the task's own fault. */
  crashes = 0;
  /** The task has woken, and can do nothing new until it has logged the outcome of a wait. */
  private isWaking = false;
  /** The last claim came to no run, so the next one takes its place. */
  private isClaimVoid = false;

  apply(entry: LogEntry, previous: LogEntry['kind'] | undefined, hasWaits: boolean): void {
    const { kind } = entry;
    const followsVoidClaim = this.isClaimVoid && (kind === 'blocked' || kind === 'claimed');
    this.isClaimVoid =
      kind === 'interrupted' ? Boolean(entry.neverRan) : followsVoidClaim && kind === 'blocked';
    if (this.isClaimVoid || followsVoidClaim) return;
    if (kind === 'interrupted') {
      const isCrash = entry.cause === 'crash';
      if (isCrash) this.crashes++;
      if (isCrash && !this.isWaking) this.number++;
      this.wasCutOff ||= !this.isWaking;
    } else if (kind !== 'claimed') {
      this.isWaking = false;
      if (PROGRESS.has(kind)) this.crashes = 0;
      if (kind === 'suspended' || kind === 'ended' || kind === 'undoing') this.reset();
    } else if (previous !== 'interrupted') {
      // The last run left of its own accord.
      this.isWaking ||= hasWaits && !SET_GOING.has(previous);
      this.reset();
    }
  }

  private reset(): void {
    this.wasCutOff = false;
    this.number = 1;
    this.crashes = 0;
  }
}
