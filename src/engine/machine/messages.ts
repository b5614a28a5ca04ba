import type { AbortCause } from '../../api/skill-errors.js';
import type { LateEntry, LogEntry, StepEntry, StoredError } from '../../log/entries.js';
import type { Outcome, StoredCall } from '../../log/stored-calls.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Change, RunWrite, WriteResult } from '../run-store.js';
import type { Call, NoteCall, RaceCall, Scope, StepCall, Try, WaitCall } from './calls.js';

// All that goes into the machine, and all that comes out.

/** An error, with the names of the stored failures that it is or has among its causes. */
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
  /** It has timed out, and its function has not returned. */
  isRunning?: boolean;
}

/** An open wait whose time has come, or for which there are `posts`. */
export interface Arrival {
  call: WaitCall | StepCall;
  /** When that was, by the stored times. */
  at: number;
  posts?: Post[];
}

/** What a wait made of its outcome. With `again` it is still open, as after a refused answer. */
export type Reading = 'fits' | 'again' | { differs: string };

export type Input =
  | { is: 'start' }

  // From the skill.
  | { is: 'call'; call: Call }
  /** Output that takes no turn. It throws if that is past the task's limit. */
  | { is: 'output'; scope: Scope; change: Change }
  /** Something that has happened, whatever has become of its scope. */
  | { is: 'fact'; change: Change }
  | ({ is: 'settled' } & Settled)
  /** The function of a try that timed out has returned after all. */
  | { is: 'finished'; scope: Try }
  | { is: 'branchEnded'; race: RaceCall; key: string }
  /** It has returned a stream, and returns for good once that has ended. */
  | { is: 'streaming' }
  | { is: 'returned' }
  /** `from` is a guard that said no, or anything else before the skill's own method. */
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
  /** Its skill has been paused. */
  | { is: 'pause' }
  | { is: 'cancel' }
  | { is: 'handOver' | 'abandon' | 'leaseLost'; cause: AbortCause };

export type Command =
  // For the skill.
  | { do: 'perform' | 'timeOut'; scope: Try }
  | { do: 'deliver'; call: Call; outcome: Outcome | undefined }
  | { do: 'refuse'; call: Call; cause: AbortCause }
  | { do: 'abort'; scope: Scope }

  // For a wait. `earlier` is what the log has of it, if it was withdrawn.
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
  /** Call the skill; perform the undos that it has declared; give the entries of its result. */
  | { do: 'invoke' | 'undo' | 'conclude' }
  /** The skill is over for this run. That has given up its lease once it is `closed`. */
  | { do: 'leave' | 'closed' }
  | { do: 'wake'; entry: LateEntry }
  /** A call has come after the task's end. */
  | { do: 'reportDropped'; name: string };
