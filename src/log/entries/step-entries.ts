import type { StoredError } from '../../lib/stored-error.js';
import type { Packed } from '../../lib/stored-value.js';
import type { ScopePath, CallOrigin } from './call-origin.js';
import type { SentMessage } from './logged-messages.js';

export interface StepEntry extends CallOrigin, Packed {
  kind: 'step';
  name: string;
  error?: StoredError;
  /** If the step failed: the calls inside it that led to the failure. A retry forgets them too. */
  causes?: string[];
  /** For `run.stream`: the key of the artifact whose text is the step's value. */
  streamed?: string;
  tries: number;
}

export interface DelegatedEntry extends CallOrigin {
  kind: 'delegated';
  name: string;
  /** The name of the step that sent the message, if that is not the delegation's name. */
  step?: string;
  /** The remote agent's name, if `forRemote` declared it. */
  remote?: string;
  handle: { taskId: string; contextId: string };
}

/** A round of a loop has ended. Its value is the next round's state, or the loop's result. */
export interface LoopedEntry extends CallOrigin, Packed {
  kind: 'looped';
  name: string;
  round: number;
  isDone?: true;
  /** The round's last answer, which later rounds see as `run.lastMessage`. */
  said?: SentMessage;
  /**
   * This entry's own number in the log, and that of the previous `looped` entry. See
   * `live-spans.ts`.
   */
  seq: number;
  after: number;
  /**
   * How much of `limits.outputBytes` all the earlier entries have used. It is stored because a
   * replay does not read finished rounds, and so cannot count them.
   */
  bytes: number;
}

export type StepsEntry =
  | StepEntry
  | DelegatedEntry
  | LoopedEntry
  /** A step with an undo is about to start. */
  | ({ kind: 'owed'; name: string } & CallOrigin)
  /** A step was unfinished when its run left. With `until`, its try times out then. */
  | ({ kind: 'began'; name: string; until?: string } & CallOrigin)
  /** A try of a step has failed. The next try begins at `until`. */
  | ({
      kind: 'tried';
      name: string;
      tries: number;
      error: StoredError;
      forget?: string[];
      until: string;
    } & CallOrigin)
  | { kind: 'undone'; name: string; tries: number; error?: StoredError }
  /**
   * The branch `key` has won a race. `unseen` names the outcomes and the output that the losers had
   * logged and not yet been given, which a replay must not give them either.
   */
  | ({ kind: 'raced'; name: string; key: string; unseen?: string[] } & CallOrigin)
  | { kind: 'patched'; name: string; value: boolean }
  /**
   * A replay reached calls that were optional, or reached them in other scopes than the log had.
   * Later replays must reach them too, in these scopes.
   */
  | { kind: 'reached'; calls: [name: string, scope: ScopePath][] };
