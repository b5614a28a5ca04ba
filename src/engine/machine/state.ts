import type { AbortCause } from '../../api/skill-errors.js';
import type { LogEntry, Remedies, ScopePath, TaskRef, WaitRecord } from '../../log/entries.js';
import { recallForgotten } from '../../log/forget.js';
import { Replay } from '../../log/replay.js';
import type { Outcome } from '../../log/stored-calls.js';
import { outputBytesOf } from '../../log/traits.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Next } from '../../store/task/task-change.js';
import type { Change, Effect, RunWrite } from '../run-store.js';
import type { Call, LoopCall, RaceCall, StepCall, WaitCall } from './calls.js';
import type { Arrival, Command, Failure, Settled } from './inputs-and-commands.js';
import { Scope, type Try } from './scope.js';

/**
 * - `replaying`: the skill is given the stored outcomes, and then those that have come due since
 *   the last run. No new work begins.
 * - `running`: the replay has caught up, and new calls begin.
 * - `idle`: the run only waits, and has given up its slot. It stays in memory to spare a replay.
 * - `closing`: the skill has ended or been stopped, and the run's last write is yet to commit.
 * - `closed`: the lease has been given up or lost.
 */
type Phase = 'replaying' | 'running' | 'idle' | 'closing' | 'closed';

/** How a scope ends: for good, or until a later try. */
export type Closure = 'abandoned' | 'suspended';

/** What all the waits of one kind have in common. */
export interface WaitKind {
  /** What error messages call such a wait: `sleep`, in `the sleep "grace"`. */
  noun: string;
  /** The kind's title in the operator's console. */
  title: string;
  /**
   * The effects of withdrawing such a wait, such as closing an approval to votes. It gets only the
   * stored record, since the skill may not have asked for the wait in this run.
   */
  onWithdrawn?(wait: WaitRecord, how: Closure): Effect[];
}

/** What does not change during a run. */
interface RunSettings {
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
  /** The run may stay in memory for a moment when it only waits, to spare the task a replay. */
  mayStayLoaded: boolean;
}

/**
 * A place in the queue of outcomes that the skill has asked for and not yet been given. See
 * `outcomes.ts`.
 */
export interface Ticket {
  call: Call;
  position: number;
  outcome: Outcome | undefined;
  /** The number of the write that must commit before the outcome is delivered. */
  write: number;
  /**
   * The wait is still turning the outcome into the skill's value, as by checking it against a
   * schema.
   */
  isBeingRead: boolean;
}

/** A run's writes. It makes one at a time, and what is logged meanwhile goes into the next. */
interface Journal {
  pending: RunWrite | undefined;
  sent: RunWrite | undefined;
  /** How many writes have been committed. */
  committed: number;
  /**
   * The number of the latest write that cancels or suspends a child, a remote task or an approval.
   * No step starts until it has committed.
   */
  lastCancelingWrite: number;
  /** The number of the latest entry in the task's log, those not yet written included. */
  seq: number;
  usedBytes: number;
  /** The length of the JSON that has been logged and not yet committed. */
  chars: number;
  /** The task has been canceled. From now on only what `outlivesEnd` allows is logged. */
  isCanceled: boolean;
}

/** A run's view of the posts that others have left for its task. */
export interface Inbox {
  /** The posts on each topic, oldest first. */
  byTopic: Map<string, Post[]>;
  /**
   * The ids of the posts that the next read must skip: those in `byTopic`, and those that a wait
   * has taken in a write that has not committed yet.
   */
  known: Set<string>;
  /** Every post that was stored before this time is known. */
  completeAt: number;
  /** A hint has come since the last read, so there may be new posts. */
  isStale: boolean;
  isBeingRead: boolean;
  /** A hint came while the last read was under way. */
  wasOutpaced: boolean;
}

/** All that a run knows of its open waits. */
export interface Waits {
  /** The waits that are listening for a post or a time. A step in a back-off counts as one. */
  open: Set<WaitCall | StepCall>;
  /** The open waits on each topic, and those that can be shown to the caller, oldest first. */
  byTopic: Map<string, Set<WaitCall>>;
  pauses: Set<WaitCall>;
  /** How many waits have been sent the command `open`, and have not replied yet. */
  opening: number;
  /** No open wait is due before this. */
  nextDue: number;
  inbox: Inbox;
  /** A post or a deadline may have come that the last look did not see or could not take. */
  needsLook: boolean;
  /**
   * The arrivals that have been sent out with `consult`, and then the changes that their waits
   * replied with.
   */
  consulting: { arrivals: Arrival[]; changes?: Change[] } | undefined;
  /**
   * The races in which a wait has got a post or come due, and that is not logged yet. No new call
   * begins in them. It is `all` while the inbox has yet to be read.
   */
  contested: Set<RaceCall> | 'all';
  hasTakenPost: boolean;
}

/**
 * The state of a replay's comparison with the log. The stored calls that are still to be reached
 * are in each scope's `unreached`.
 */
interface ReplayCheck {
  /**
   * The tries that have stored calls to reach. A try that ends before it has reached them has its
   * result kept here, until its other branches have caught up.
   */
  tries: Map<Try, Settled | undefined>;
  /** The rounds that threw while they still had stored calls to reach. */
  thrownRounds: Set<LoopCall>;
  /**
   * The first few calls that the skill asked for and the log does not have, for the error message.
   */
  unknown: Call[];
  differences: { message: string; call?: Call; remedy?: keyof Remedies }[];
  /** Changes that are held back until the replay has caught up. */
  kept: Change[];
  reached: [string, ScopePath][];
}

/** How a run gives up its lease. */
export interface Closing {
  reason: 'ended' | 'unloaded' | 'blocked' | 'interrupted';
  next: Next;
  /** Why the skill was aborted. There is none if it had returned, or was only waiting. */
  cause?: AbortCause;
  /** Undos or another try may follow, so the steps in flight are given time to end. */
  awaitsSteps?: boolean;
  /** The skill has done something after an unload, and the task has been woken for it. */
  hasWoken?: boolean;
  /** How many calls of output the skill has made since the unload. */
  lateOutputs?: number;
}

/** All that is known of one run. Only `reduce` changes it. */
export interface RunState {
  readonly rules: RunSettings;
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
  /** An operator has paused the skill, so the run unloads at its next wait. */
  isPaused: boolean;

  /** The names of the calls that the skill has made in this run. */
  readonly names: Set<string>;
  /** New calls that may not begin yet. */
  readonly held: Set<Call>;
  /** The tries whose functions have not returned. */
  readonly tries: Set<Try>;
  /**
   * The earliest write that a try is waiting for, and the earliest time at which a try times out.
   */
  nextStart: number;
  nextDeadline: number;
  /** The races that have no winner yet. */
  readonly races: Set<RaceCall>;
  /** The outcomes that are yet to be delivered, in the order of the log. */
  readonly tickets: Ticket[];
  /** The position of the latest outcome that the skill was given. */
  cursor: number;
  /** These two are made on first use, since a plain run needs neither. */
  waits: Waits | undefined;
  check: ReplayCheck | undefined;

  /** How far the skill itself has come. */
  skill:
    | { is: 'uncalled' | 'working' | 'returned' | 'concluding' }
    | { is: 'streaming'; sinceTurn: number }
    | { is: 'threw'; failure: Failure };
  /** When the skill last made a call or was given an outcome. */
  activeAt: number;
  /** The skill has been given an outcome since it last began to wait. */
  hasOutcomeSinceWait: boolean;
  /** What is left of the skill's `timeoutMs`, and since when that has been counting down. */
  budget: { leftMs: number; since: number | undefined } | undefined;

  hasSuspendedUnusedWaits: boolean;

  slot: 'held' | 'released' | 'wanted';
  turns: number;
  turnsBooked: number;
  /** When a run with nothing to do must next check whether to unload or to block. */
  restUntil: number;
  /** The time for which the run's one timer is set. */
  alarmAt: number;
  closing: Closing | undefined;
}

/** `seq` is the number of the log's latest entry. */
export function createState(
  rules: RunSettings,
  entries: readonly LogEntry[],
  seq: number,
): RunState {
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
      lastCancelingWrite: 0,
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
    hasOutcomeSinceWait: false,
    budget: undefined,
    hasSuspendedUnusedWaits: false,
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
      wasOutpaced: false,
    },
    needsLook: false,
    consulting: undefined,
    contested: new Set(),
    hasTakenPost: false,
  });
}

export function checkOf(state: RunState): ReplayCheck {
  return (state.check ??= {
    tries: new Map(),
    thrownRounds: new Set(),
    unknown: [],
    differences: [],
    kept: [],
    reached: [],
  });
}

/** Whether the skill has ended or been stopped for this run. */
export function isOver({ phase }: RunState): boolean {
  return phase === 'closing' || phase === 'closed';
}

/**
 * Whether the replay has not caught up: the skill has yet to ask for a stored call, or has asked
 * for one that differs from the log.
 */
export function isReplayBehind({ root, check }: RunState): boolean {
  return Boolean(root.unreached?.size || check?.differences.length);
}

export function hasReturned({ skill }: RunState): boolean {
  return skill.is === 'returned' || skill.is === 'concluding';
}
