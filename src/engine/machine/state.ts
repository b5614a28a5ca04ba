import type { AbortCause } from '../../api/skill-errors.js';
import type { LogEntry, Remedies, ScopePath, TaskRef, WaitRecord } from '../../log/entries.js';
import { recallForgotten } from '../../log/forget.js';
import { Replay } from '../../log/replay.js';
import type { Outcome } from '../../log/stored-calls.js';
import { outputBytesOf } from '../../log/traits.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Next } from '../../store/task/task-change.js';
import type { Change, Effect, RunWrite } from '../run-store.js';
import {
  Scope,
  type Call,
  type LoopCall,
  type RaceCall,
  type StepCall,
  type Try,
  type WaitCall,
} from './calls.js';
import type { Arrival, Command, Failure, Settled } from './messages.js';

/**
 * - `replaying`: the skill is being given what is stored, and then what has come due. Nothing new begins.
 * - `running`: it has caught up.
 * - `idle`: it only waits, and has given up its slot. It is still loaded, to spare a replay.
 * - `closing`: the skill is over for this run, whose last write is yet to be committed.
 * - `closed`: the lease is gone.
 */
export type Phase = 'replaying' | 'running' | 'idle' | 'closing' | 'closed';

/** How a scope ends: for good, or until a later try. */
export type Closure = 'abandoned' | 'suspended';

/** What all the waits of one kind have in common. */
export interface WaitKind {
  /** What messages call one, as in `the sleep "grace"`. */
  noun: string;
  /** What it waits for, as operators are told. */
  title: string;
  /** What else must be called off when one is withdrawn, by this run or from the log. */
  onWithdrawn?(wait: WaitRecord, how: Closure): Effect[];
}

/** What does not change during a run. */
export interface Rules {
  task: TaskRef;
  /** The run does the task's work, performs the undos of one that has ended, or only checks a replay. */
  purpose: 'work' | 'undo' | 'check';
  kinds: Record<string, WaitKind>;
  outputBytes: number;
  maxAttempts: number;
  replayGraceMs: number;
  /** The skill's `timeoutMs`, its `onCrash: 'fail'` and its `onError: 'block'`. */
  timeoutMs: number | undefined;
  failsOnCrash: boolean;
  blocksOnError: boolean;
  /** It may stay loaded only to spare itself a replay. */
  mayLinger: boolean;
}

/** An outcome that waits for its turn. */
export interface Ticket {
  call: Call;
  position: number;
  outcome: Outcome | undefined;
  /** The number of the write that must be committed first. */
  write: number;
  isBeingRead: boolean;
}

/** A run's writes. It makes one at a time, and what is logged meanwhile goes into the next. */
export interface Journal {
  pending: RunWrite | undefined;
  sent: RunWrite | undefined;
  /** How many have been committed. */
  committed: number;
  /** The number of the latest write that calls off a child, a remote task or an approval. */
  callsOff: number;
  /** The number of the latest entry in the task's log, those not yet written included. */
  seq: number;
  usedBytes: number;
  /** The size of what has not been committed. */
  chars: number;
  /** The task has been canceled, and keeps only the results that its undos need. */
  isCanceled: boolean;
}

/** A run's view of the posts that others have left for its task. */
export interface Inbox {
  /** Oldest first. */
  byTopic: Map<string, Post[]>;
  /** The posts that the database may still give: those here, and those whose taking is not committed. */
  known: Set<string>;
  /** Every post that was stored before this time is known. */
  completeAt: number;
  isStale: boolean;
  isBeingRead: boolean;
}

/** All that a run knows of its open waits. */
export interface Waits {
  /** Steps in a back-off are among them. */
  open: Set<WaitCall | StepCall>;
  /** Those on each topic, and those that can be shown to the caller, oldest first. */
  byTopic: Map<string, Set<WaitCall>>;
  pauses: Set<WaitCall>;
  /** How many are working out how to open. */
  opening: number;
  /** No open wait is due before this. */
  nextDue: number;
  inbox: Inbox;
  /** Something may have come that the last look did not see, or could not take. */
  needsLook: boolean;
  /** The waits that are working out what to make of their arrivals, and then what they made. */
  consulting: { arrivals: Arrival[]; changes?: Change[] } | undefined;
  /** The races in which something has come, or may have, and is not logged yet. */
  contested: Set<RaceCall> | 'all';
  hasTakenPost: boolean;
}

/** How far a replay has come, beyond what its scopes have `unreached`. */
export interface Check {
  /** The tries that have had stored calls to ask for, each with its result if that came too soon. */
  tries: Map<Try, Settled | undefined>;
  /** The rounds that threw while they still had stored calls to ask for. */
  thrownRounds: Set<LoopCall>;
  /** The first calls that were asked for and are not stored. */
  unknown: Call[];
  differences: { message: string; call?: Call; remedy?: keyof Remedies }[];
  /** What is to be logged once it has caught up. */
  kept: Change[];
  reached: [string, ScopePath][];
}

/** How a run gives up its lease. */
export interface Closing {
  reason: 'ended' | 'unloaded' | 'blocked' | 'interrupted';
  next: Next;
  /** Why the skill was stopped, unless it had returned or was only waiting. */
  cause?: AbortCause;
  /** Undos or another try may follow, so the steps in flight are given time to end. */
  awaitsSteps?: boolean;
  /** The skill has done something after an unload, and the task has been woken for it. */
  hasWoken?: boolean;
  lateOutputs?: number;
}

/** All that is known of one run. Only `reduce` changes it. */
export interface RunState {
  readonly rules: Rules;
  readonly log: Replay;
  /** The length of `log` when the run began. */
  readonly storedLength: number;
  readonly root: Scope;
  readonly journal: Journal;
  phase: Phase;
  /** What the driver has to do about the present input. */
  commands: Command[];
  now: number;
  /** The lease was confirmed so lately that no other replica can have the task. */
  isLeaseCertain: boolean;
  isDraining: boolean;
  /** An operator has paused its skill, so it leaves at its next wait. */
  isPaused: boolean;

  /** The names that the skill has taken. */
  readonly names: Set<string>;
  /** New calls that may not begin yet. */
  readonly held: Set<Call>;
  /** The tries whose functions have not returned. */
  readonly tries: Set<Try>;
  /** No try is to start or to time out before these. */
  nextStart: number;
  nextDeadline: number;
  /** The races that have no winner yet. */
  readonly races: Set<RaceCall>;
  /** Earliest first. */
  readonly tickets: Ticket[];
  /** The position of the latest outcome that the skill was given. */
  cursor: number;
  /** These two are made on first use, since a plain run needs neither. */
  waits: Waits | undefined;
  check: Check | undefined;

  /** How far the skill itself has come. */
  skill:
    | { is: 'uncalled' | 'working' | 'returned' | 'concluding' }
    | { is: 'streaming'; sinceTurn: number }
    | { is: 'threw'; failure: Failure };
  /** When it last did or got anything, and whether that was an outcome. */
  activeAt: number;
  hasGoneOn: boolean;
  /** What is left of its `timeoutMs`, and since when that has been counting. */
  budget: { leftMs: number; since: number | undefined } | undefined;

  hasSuspendedUnasked: boolean;

  slot: 'held' | 'released' | 'wanted';
  turns: number;
  turnsBooked: number;
  /** When a run with nothing to do looks again, and when its one alarm rings. */
  restUntil: number;
  alarmAt: number;
  closing: Closing | undefined;
}

/** `seq` is the number of the log's latest entry. */
export function createState(rules: Rules, entries: readonly LogEntry[], seq: number): RunState {
  const log = new Replay(entries);
  if (rules.purpose === 'undo') recallForgotten(log);
  const root = new Scope('run');
  root.replaysOnly = rules.purpose !== 'work';
  return {
    rules,
    log,
    storedLength: log.length,
    root,
    journal: {
      pending: undefined,
      sent: undefined,
      committed: 0,
      callsOff: 0,
      seq,
      usedBytes: outputBytesOf(entries),
      chars: 0,
      isCanceled: false,
    },
    phase: 'replaying',
    commands: [],
    now: 0,
    isLeaseCertain: true,
    isDraining: false,
    isPaused: false,
    names: new Set(),
    held: new Set(),
    tries: new Set(),
    nextStart: Infinity,
    nextDeadline: Infinity,
    races: new Set(),
    tickets: [],
    cursor: 0,
    waits: undefined,
    check: undefined,
    skill: { is: 'uncalled' },
    activeAt: 0,
    hasGoneOn: false,
    budget: undefined,
    hasSuspendedUnasked: false,
    slot: 'held',
    turns: 0,
    turnsBooked: 0,
    restUntil: Infinity,
    alarmAt: Infinity,
    closing: undefined,
  };
}

export function waitsOf(state: RunState): Waits {
  return (state.waits ??= {
    open: new Set(),
    byTopic: new Map(),
    pauses: new Set(),
    opening: 0,
    nextDue: Infinity,
    inbox: {
      byTopic: new Map(),
      known: new Set(),
      completeAt: -Infinity,
      isStale: true,
      isBeingRead: false,
    },
    needsLook: false,
    consulting: undefined,
    contested: new Set(),
    hasTakenPost: false,
  });
}

export function checkOf(state: RunState): Check {
  return (state.check ??= {
    tries: new Map(),
    thrownRounds: new Set(),
    unknown: [],
    differences: [],
    kept: [],
    reached: [],
  });
}

export function isOver({ phase }: RunState): boolean {
  return phase === 'closing' || phase === 'closed';
}

/** Whether the skill has yet to ask for a stored call, or has asked for one that differs. */
export function isShort({ root, check }: RunState): boolean {
  return Boolean(root.unreached?.size || check?.differences.length);
}

export function hasReturned({ skill }: RunState): boolean {
  return skill.is === 'returned' || skill.is === 'concluding';
}
