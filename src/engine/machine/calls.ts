import type { AbortCause } from '../../api/skill-errors.js';
import type { Packed } from '../../lib/stored-value.js';
import type { Asks, SentMessage, ScopePath, StoredError } from '../../log/entries.js';
import type { Outcome } from '../../log/stored-calls.js';
import type { Change } from '../run-store.js';

// A skill's calls of `run` as the machine knows them, and the scopes that they are made in.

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
  isOwn?: boolean;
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

/** Where in a skill a call is made: at its top, or in a try of a step, a branch or a round. */
export class Scope {
  readonly path: ScopePath;
  /** The innermost try around this scope, or the scope itself if it is a try. */
  readonly step: Try | undefined;
  /**
   * The innermost run, try or round around this scope, or the scope itself if it is one. A replay
   * enters or skips a unit as a whole.
   */
  readonly unit: Scope;
  readonly branch: Scope | undefined;
  /** The outermost race that this is in. */
  race: RaceCall | undefined;
  /**
   * Calls in this scope get their stored outcomes, and nothing new begins in it. That holds for a
   * branch that is known to have lost, and for all of a check or an undo run.
   */
  replaysOnly: boolean;
  /** The prefix for the names that the skill gives in this scope, such as `poll#3/` in a round. */
  namePrefix: string;

  /** The calls at any depth inside it that have not been answered. */
  readonly calls = new Set<Call>();
  /** For a try or a round: the names that have been taken inside it. */
  names: string[] | undefined;
  /** For the run or a try: the names of the stored calls that it has yet to ask for. */
  unreached: Set<string> | undefined;
  /**
   * For the run or a try: the failed calls that it has been given since it last made a new call. If
   * it throws now, a retry forgets these.
   */
  unhandled: string[] | undefined;
  /**
   * For a branch: the timer or the expired wait that it was last given, unless it has made a call
   * since.
   */
  lastTimer: string | undefined;
  /**
   * For the run or a try: the timer that it was last given while other calls were open. That is how
   * a time-out looks when it is written with a plain `Promise.race`.
   */
  timeOut: string | undefined;
  /**
   * For the replay of a branch that lost. It had been given the outcomes before the position
   * `before`, except those in `unseen`.
   */
  lost: { before: number; unseen: string[] } | undefined;
  /** No call inside this scope gets an outcome any more. */
  isClosed = false;
  aborted: { at: number; cause: AbortCause } | undefined;
  occurrences: Map<string, number> | undefined;

  constructor(
    readonly kind: 'run' | 'try' | 'branch' | 'round',
    readonly parent?: Scope,
    segment?: ScopePath[number],
  ) {
    this.path = segment ? [...(parent?.path ?? []), segment] : [];
    this.step = kind === 'try' ? (this as Scope as Try) : parent?.step;
    this.unit = kind === 'branch' ? (parent as Scope).unit : this;
    this.branch = kind === 'branch' ? this : parent?.branch;
    this.race = parent?.race;
    this.replaysOnly = parent?.replaysOnly ?? false;
    this.namePrefix = parent?.namePrefix ?? '';
  }

  /** The innermost closed scope around this one, or this one if it is closed. */
  get closedBy(): Scope | undefined {
    return this.isClosed ? this : this.parent?.closedBy;
  }

  /** When this scope, or one around it, was aborted. */
  get abortedAt(): number | undefined {
    return this.aborted?.at ?? this.parent?.abortedAt;
  }

  isWithin(other: Scope): boolean {
    return this === other || (this.parent?.isWithin(other) ?? false);
  }

  get isInLoser(): boolean {
    return this.lost !== undefined || (this.parent?.isInLoser ?? false);
  }

  /**
   * The name of this scope's unit: `charge` in a step, `poll#3` in a round, and `''` at the top. It
   * keeps apart the keys that the engine makes up for calls with no name.
   */
  get unitName(): string {
    const [name = '', round] = this.unit.path.at(-1) ?? [];
    return round === undefined ? name : `${name}#${round}`;
  }

  /** Counts a use of this key in the scope's unit, and gives the count. */
  occurrence(key: string): number {
    const counts = (this.unit.occurrences ??= new Map<string, number>());
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count;
  }

  /** Whether this scope is in a branch that had lost its race before it was given this outcome. */
  hadLostBefore(name: string, position: number): boolean {
    const { lost, parent } = this;
    if (lost && (position >= lost.before || lost.unseen.includes(name))) return true;
    return parent?.hadLostBefore(name, position) ?? false;
  }
}

/** One try of a step, in one run. */
export class Try extends Scope {
  /** The number of the write that must commit before the try starts. */
  startsAfter: number | undefined;
  /**
   * When the try times out. `deadline` may have been stored by an earlier run, whereas
   * `deadlineHere` counts from the try's start in this run.
   */
  deadline = Infinity;
  deadlineHere = Infinity;
  hasTimedOut = false;
  /**
   * The try has reported its result or failure. After a time-out it does so before its function
   * returns.
   */
  isSettled = false;
  /** A call inside the try was refused, because the try had been stopped. */
  wasCutOff = false;
  /**
   * The try was given an outcome while another of its calls was open, as the winner of a
   * `Promise.race` is. So an open wait is no proof that its function is waiting.
   */
  hasBranched = false;
  /** The step is not stored, and was entered only in case it holds finished calls with no scope. */
  isTentative = false;

  constructor(
    readonly call: StepCall,
    /** Counted from 1. */
    readonly number: number,
  ) {
    super('try', call.scope, [call.name]);
  }
}
