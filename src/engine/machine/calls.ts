import type { Packed } from '../../lib/stored-value.js';
import type { Asks, SentMessage, StoredError } from '../../log/entries.js';
import type { Outcome } from '../../log/stored-calls.js';
import type { Change } from '../run-store.js';
import { Scope, Try } from './scope.js';

// A skill's calls of `run` as the machine knows them.

interface CallBase {
  /** The name under which the call's outcome is stored. */
  name: string;
  scope: Scope;
  /** `step`, `race`, `loop`, or a kind of wait. */
  kind?: string;
  asks?: Asks;
  /** With `compare: 'payload'`, the prompt in `asks` may differ from the stored one. */
  compare?: string;
  /**
   * The engine makes this call as part of another, as it does an approval's reminders. Such a call
   * is no sign that the skill has handled an earlier failure.
   */
  isInternal?: boolean;
  /**
   * Beginning the call only adds to the log, and has no effect outside. So it may begin before the
   * run has found out which waits have come due.
   */
  startsNothing?: boolean;
  /**
   * Whether an outcome with no error is a failure all the same, as the result of a failed
   * delegation is. A retry may try such a call again.
   */
  isFailure?(outcome: Outcome): boolean;
  /** Set by the machine: the call has an outcome that is yet to be delivered. */
  hasTicket?: boolean;
}

export interface StepCall extends CallBase {
  is: 'step';
  timeoutMs?: number;
  hasUndo?: boolean;
  /** For an undo: the name of its step. */
  undoes?: string;
  /** The step is a transaction or an undo, inside which `run` may not be called. */
  forbidsCalls?: boolean;
  /**
   * The step only waits for someone else, such as a remote agent. It needs no slot, and a question
   * may be shown while it runs.
   */
  isPassive?: boolean;
  /** The task may end while this step is still running. */
  isDispensable?: boolean;
  /** Set by the machine: the step's latest try in this run. */
  latestTry?: Try;
  /** Set by the machine: a tentative try has shown that the step does not just hold other calls. */
  doesOwnWork?: boolean;
}

export interface WaitCall extends CallBase {
  is: 'wait';
  /**
   * How the wait is shown to the caller, if it is: as a question to answer, or as a notice that the
   * task waits for others.
   */
  pause?: 'question' | 'notice';
  /**
   * The question is the skill's own, so delivering its answer logs `accepted`. For a question that
   * is passed up from another agent, that agent decides.
   */
  judgesAnswer?: boolean;
  /**
   * The wait fails if a wait from an earlier turn is still open on this topic, since that one would
   * take its post.
   */
  exclusiveTopic?: string;
  /**
   * The wait's posts only say that something has changed, as a child's do. The wait then reads the
   * present state, so its arrival counts at the time of the latest post.
   */
  arrivesWithLatestPost?: boolean;
  /**
   * The wait is due as soon as it opens, and takes all that the inbox has by then. The posts' times
   * are ignored, since the database's clock may be ahead of the replica's.
   */
  drainsInbox?: boolean;
  /**
   * The wait makes a child task, so it begins only in the next turn. Code that starts many children
   * and throws halfway through then makes none of them.
   */
  makesTask?: boolean;
  /** Why no post and no time can ever resolve the wait, if that is so. */
  whyEndless?: string;
  /** The outcome goes through the command `read` before it is delivered. */
  isRead?: boolean;
  /** The wait has code that runs beside it for as long as it is open, such as reminders. */
  hasSideBranch?: boolean;

  // Set by the machine.
  askedInTurn?: number;
  sideBranch?: Scope;
  /** The topic that the wait listens on. */
  topic?: string;
  /** The ids of the posts that the wait has skipped. */
  passedOver?: Set<string>;
  /** A logged outcome that the wait did not accept, such as an answer that its schema refuses. */
  refused?: Outcome;
}

export interface RaceCall extends CallBase {
  is: 'race';
  keys: string[];

  // Set by the machine.
  branches: Map<string, Scope>;
  winner?: string;
  /**
   * For an outermost race: how many calls inside it have an outcome that is yet to be delivered.
   */
  tickets: number;
}

/** The start of a loop, or with `ends` or `threw` the end of one of its rounds. */
export interface LoopCall extends CallBase {
  is: 'loop';
  ends?: {
    scope: Scope;
    round: number;
    state: Packed;
    isDone: boolean;
    said?: SentMessage;
    hasIgnoredFailure(): boolean;
  };
  threw?: { scope: Scope; error: StoredError };
}

/**
 * A call that is neither work nor a wait: output, a patch or a read. It takes a ticket only so that
 * it resolves in the same order on every run, either at a stored `position` or at the position
 * where its `change` is logged.
 */
export interface NoteCall extends CallBase {
  is: 'note';
  position?: number;
  change?: Change;
  isRead?: boolean;
  /** The try whose function has returned. The call is held until the steps inside it have ended. */
  ends?: Try;
}

export type Call = StepCall | WaitCall | RaceCall | LoopCall | NoteCall;

export function isOutput(call: Call): boolean {
  return call.is === 'note' && call.kind === undefined;
}
