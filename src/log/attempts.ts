import type { LogEntry } from './entries.js';
import { isProgress } from './traits.js';

/** After an entry of one of these kinds the task has work to do, even if it has open waits. */
const SET_GOING = new Set<unknown>([
  'answered',
  'retried',
  'claimed',
  'ended',
  'undoing',
  'undone',
  'late',
]);

/** How often a task's run has been interrupted since the task was started, woken or retried. */
export class Attempts {
  /** Whether a crash or a shutdown may have cut off some work. */
  wasCutOff = false;
  /** `run.attempt`: one more than the crashes that may have cut off work. */
  number = 1;
  /**
   * How many crashes there have been since the last progress. A crash of a run that was only waking
   * counts too, since the task itself may have caused it.
   */
  crashes = 0;
  /**
   * The present run was started for a wait, and has not logged that wait's outcome yet. It has
   * begun no work, so a crash now cuts none off.
   */
  private isWaking = false;
  /** The last claim was given back before the skill was called, so it is not counted. */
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
      if (isProgress(entry)) this.crashes = 0;
      if (kind === 'suspended' || kind === 'ended' || kind === 'undoing') this.reset();
    } else if (previous !== 'interrupted') {
      // The last run unloaded or ended, and was not interrupted.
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
