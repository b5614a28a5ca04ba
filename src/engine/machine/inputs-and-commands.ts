import type { AbortCause } from '../../api/skill-errors.js';
import type { LateEntry, LogEntry, StepEntry, StoredError } from '../../log/entries.js';
import type { Outcome, StoredCall } from '../../log/stored-calls.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Change, RunWrite, WriteResult } from '../run-store.js';
import type { Call, NoteCall, RaceCall, StepCall, WaitCall } from './calls.js';
import type { Scope, Try } from './scope.js';

// The machine's inputs, and the commands that it gives in return.

/** An error that was thrown. `causes` names the stored calls whose failures it is, or wraps. */
export interface Failure {
  error: StoredError;
  causes: string[];
}

export type StepResult = Pick<StepEntry, 'value' | 'types' | 'streamed'>;

/** How a try came out. A failure with `retryInMs` is followed by another try. */
export interface Settled {
  scope: Try;
  result?: StepResult;
  failure?: Failure & { retryInMs?: number };
  /** The try has timed out, and its function has not returned yet. */
  isRunning?: boolean;
  /** The try was tentative and was stopped before its work. It does not count, and has no outcome. */
  isTurnedBack?: boolean;
}

/** An open wait whose time has come, or for which there are `posts`. */
export interface Arrival {
  call: WaitCall | StepCall;
  /** When the post was stored, or the wait came due. */
  at: number;
  posts?: Post[];
}

/**
 * The result of reading a wait's outcome. `again` means that the wait is still open, as after an
 * answer that its schema refuses. `differs` means that a stored outcome no longer fits the code.
 * `failed` means that the read threw, and that the run has been given its error.
 */
export type Reading = 'fits' | 'again' | 'failed' | { differs: string };

export type Input =
  | { is: 'start' }

  // From the skill.
  | { is: 'call'; call: Call }
  /** Output that is logged with no ticket. `reduce` throws if it is past `limits.outputBytes`. */
  | { is: 'output'; scope: Scope; change: Change }
  /**
   * Entries that are logged even if their scope has closed, such as the tokens that a step used.
   */
  | { is: 'fact'; change: Change }
  | ({ is: 'settled' } & Settled)
  /** The function of a try that timed out has returned after all. */
  | { is: 'finished'; scope: Try }
  | { is: 'branchEnded'; race: RaceCall; key: string }
  /** The skill has returned a stream. `returned` follows when that stream has ended. */
  | { is: 'streaming' }
  | { is: 'returned' }
  /**
   * `from` is set if the error came before the skill's method was entered: from a guard, or from
   * other code `outside`, such as a pipe or `aroundRun`.
   */
  | { is: 'threw'; failure: Failure; from?: 'guard' | 'outside' }
  /** The stored input no longer fits the skill. */
  | { is: 'unfit'; message: string }

  // Replies to commands.
  | { is: 'opened'; call: WaitCall; change: Change }
  | { is: 'consulted'; changes: Change[] }
  | { is: 'read'; call: WaitCall | NoteCall; reading: Reading }
  | { is: 'shown'; call: WaitCall; entry: LogEntry }
  | { is: 'concluded'; entries: LogEntry[] }
  | { is: 'undone' }
  | { is: 'posts'; posts: Post[]; askedAt: number }
  | { is: 'written'; result: WriteResult }
  | { is: 'slot' }
  | { is: 'turn' }
  | { is: 'alarm' }

  // From the replica.
  /** There may be new posts, or the clock may have jumped. */
  | { is: 'hint' }
  | { is: 'drain' }
  /** An operator has paused the run's skill. */
  | { is: 'pause' }
  | { is: 'cancel' }
  | { is: 'handOver' | 'abandon' | 'leaseLost'; cause: AbortCause };

export type Command =
  // For the skill.
  | { do: 'perform' | 'timeOut'; scope: Try }
  | { do: 'deliver'; call: Call; outcome: Outcome | undefined }
  | { do: 'refuse'; call: Call; cause: AbortCause }
  | { do: 'abort'; scope: Scope }

  // For a wait. `earlier` is the stored call, if the wait was opened before and then withdrawn.
  | { do: 'open'; call: WaitCall; earlier: StoredCall | undefined }
  | { do: 'consult'; arrivals: Arrival[] }
  | { do: 'read'; call: WaitCall | NoteCall; outcome: Outcome | undefined }
  | { do: 'show' | 'runSideBranch'; call: WaitCall }

  // For the replica.
  | { do: 'write'; write: RunWrite }
  | { do: 'readInbox'; known: string[] }
  | { do: 'bookTurns'; count: number }
  | { do: 'setAlarm' | 'releaseSlot' | 'acquireSlot' }
  | RunCommand;

/** The commands that are about the run as a whole. */
export type RunCommand =
  /**
   * `invoke` calls the skill, `undo` performs the undos that it has declared, and `conclude` asks
   * for the entries that hold its result.
   */
  | { do: 'invoke' | 'undo' | 'conclude' }
  /** `leave` comes when the run begins to close, and `closed` when its lease is gone. */
  | { do: 'leave' | 'closed' }
  | { do: 'wake'; entry: LateEntry }
  /** The skill made a call after its task, or its `step`, had ended. That call was not run. */
  | { do: 'reportDropped'; name: string; step?: string };
