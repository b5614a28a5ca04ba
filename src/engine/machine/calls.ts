import type { AbortCause } from '../../api/skill-errors.js';
import type { Packed } from '../../lib/stored-value.js';
import type { Asks, Said, ScopePath, StoredError } from '../../log/entries.js';
import type { Outcome } from '../../log/stored-calls.js';
import type { Change } from '../run-store.js';

// A skill's calls of `run` as the machine knows them, and the scopes that they are made in.

interface CallBase {
  /** What its outcome is stored under. */
  name: string;
  scope: Scope;
  /** `step`, `race`, `loop`, or a kind of wait. */
  kind?: string;
  asks?: Asks;
  /** The one field of `asks` that must be as it was stored, if not all must. */
  compare?: string;
  /** The engine makes it in the course of another call, so it does not show that the skill went on. */
  isOwn?: boolean;
  /** Beginning it only adds to the log, so it may go before what has come due is known. */
  startsNothing?: boolean;
  /** Whether an outcome that is a value stands for a failure, which a retry may try again. */
  isFailure?(outcome: Outcome): boolean;
  /** Set by the machine: its outcome waits for its turn. */
  hasTicket?: boolean;
}

export interface StepCall extends CallBase {
  is: 'step';
  timeoutMs?: number;
  hasUndo?: boolean;
  /** For an undo: the name of its step. */
  undoes?: string;
  /** It is a transaction or an undo, inside which `run` may not be called. */
  isSealed?: boolean;
  /** It only waits for someone else, so it takes no slot and holds up no question. */
  isPassive?: boolean;
  /** The task may end without it. */
  isDispensable?: boolean;
  /** Set by the machine: its latest try in this run. */
  latestTry?: Try;
}

export interface WaitCall extends CallBase {
  is: 'wait';
  /** How it is shown to the caller, if it is. */
  pause?: 'question' | 'notice';
  /** The skill itself is the judge of its answer, and no other agent. */
  judgesAnswer?: boolean;
  /** A topic on which it must not join a wait that an earlier turn has left open. */
  soleOn?: string;
  /** A post only tells it to look at something, and what it sees there is as new as the latest. */
  looksAtLatest?: boolean;
  /** It is due as it opens, and first gets all that the inbox then has, whichever clock is ahead. */
  looksOnce?: boolean;
  /** It makes a task, so it waits for a turn: a fan-out that throws part of the way must make none. */
  makesTask?: boolean;
  /** Its outcome must be read before it is given. */
  isRead?: boolean;
  /** Something runs beside it for as long as it is open. */
  hasSideBranch?: boolean;

  // Set by the machine.
  askedInTurn?: number;
  sideBranch?: Scope;
  /** The topic that it listens on. */
  topic?: string;
  passedOver?: Set<string>;
  /** An outcome that turned out not to resolve it. */
  refused?: Outcome;
}

export interface RaceCall extends CallBase {
  is: 'race';
  keys: string[];

  // Set by the machine.
  branches: Map<string, Scope>;
  winner?: string;
  /** For a race inside no other: how many outcomes within it wait for their turns. */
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
    said?: Said;
    hasIgnoredFailure(): boolean;
  };
  threw?: { scope: Scope; error: StoredError };
}

/** Output, a patch or a read. It only takes a turn: at a stored `position`, or that of its `change`. */
export interface NoteCall extends CallBase {
  is: 'note';
  position?: number;
  change?: Change;
  isRead?: boolean;
}

export type Call = StepCall | WaitCall | RaceCall | LoopCall | NoteCall;

export function isOutput(call: Call): boolean {
  return call.is === 'note' && call.kind === undefined;
}

/** Where in a skill a call is made: at its top, or in a try of a step, a branch or a round. */
export class Scope {
  readonly path: ScopePath;
  /** The innermost try that this is, or is in. */
  readonly step: Try | undefined;
  /** The innermost scope that this is, or is in, which a replay either enters or skips as a whole. */
  readonly unit: Scope;
  readonly branch: Scope | undefined;
  /** The outermost race that this is in. */
  race: RaceCall | undefined;
  /** It may go over what is stored, and starts nothing: a known loser, or a replay for undos. */
  replaysOnly: boolean;
  /** Goes before the names that the skill gives in it. */
  namePrefix: string;

  /** The calls at any depth inside it that have not been answered. */
  readonly calls = new Set<Call>();
  /** For a try or a round: the names that have been taken inside it. */
  names: string[] | undefined;
  /** For the run or a try: the stored calls that it has yet to ask for. */
  unreached: Set<string> | undefined;
  /** For the run or a try: the failures that it was given since it last began something. */
  setbacks: string[] | undefined;
  /** For a branch: the timer that it was last given, if it has begun nothing since. */
  lastTimer: string | undefined;
  /** For the run or a try: the timer that it was last given while other calls were open. */
  timeOut: string | undefined;
  /** For a loser that is replayed: which outcomes it had been given. */
  lost: { before: number; unseen: string[] } | undefined;
  /** Nothing inside it gets an outcome any more. */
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

  /** The innermost closed scope that this is, or is in. */
  get closedBy(): Scope | undefined {
    return this.isClosed ? this : this.parent?.closedBy;
  }

  /** When it, or a scope around it, was told to stop its work. */
  get abortedAt(): number | undefined {
    return this.aborted?.at ?? this.parent?.abortedAt;
  }

  isWithin(other: Scope): boolean {
    return this === other || (this.parent?.isWithin(other) ?? false);
  }

  get isInLoser(): boolean {
    return this.lost !== undefined || (this.parent?.isInLoser ?? false);
  }

  /** What the names and keys that are made up inside its unit are told apart by. */
  get unitName(): string {
    const [name = '', round] = this.unit.path.at(-1) ?? [];
    return round === undefined ? name : `${name}#${round}`;
  }

  /** How often its unit has now come to this key. */
  occurrence(key: string): number {
    const counts = (this.unit.occurrences ??= new Map<string, number>());
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count;
  }

  /** Whether it is in a branch that had lost before it was given this outcome. */
  hadLostBefore(name: string, position: number): boolean {
    const { lost, parent } = this;
    if (lost && (position >= lost.before || lost.unseen.includes(name))) return true;
    return parent?.hadLostBefore(name, position) ?? false;
  }
}

/** One try of a step, in one run. */
export class Try extends Scope {
  /** It starts once this write has been committed. */
  startsAfter: number | undefined;
  /** When it times out, and when it would if it had first begun in this run. */
  deadline = Infinity;
  deadlineHere = Infinity;
  hasTimedOut = false;
  /** It has said how it came out, which one that has timed out does before its function returns. */
  isSettled = false;
  /** A call inside it was refused because it had been stopped. */
  wasCutOff = false;

  constructor(
    readonly call: StepCall,
    /** Counted from 1. */
    readonly number: number,
  ) {
    super('try', call.scope, [call.name]);
  }
}
