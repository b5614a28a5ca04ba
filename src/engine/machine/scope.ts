import type { AbortCause } from '../../api/skill-errors.js';
import type { ScopePath } from '../../log/entries.js';
import type { StepCall, RaceCall, Call } from './calls.js';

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
