import type { RemoteResult } from '../client/remote/types.js';
import type { TaskStatus } from '../protocol/model.js';
import { applyToSteps } from './apply/steps.js';
import { applyToOutput, applyToTask } from './apply/task.js';
import { applyToWaits } from './apply/waits.js';
import { Attempts } from './attempts.js';
import type {
  BlockedEntry,
  ConversedEntry,
  DelegatedEntry,
  EndedEntry,
  LateEntry,
  LogEntry,
  CallOrigin,
  SentMessage,
  StoredError,
  WaitRecord,
} from './entries.js';
import { LiveSpans, TASK } from './live-spans.js';
import { inTodaysFormat } from './old-formats.js';
import { OutputHistory } from './output-history.js';
import { StoredCalls, type DelegatedTask, type Outcome, type StoredCall } from './stored-calls.js';

export interface Undo {
  name: string;
  state: 'owed' | 'done' | 'failed';
  tries?: number;
  error?: StoredError;
}

const NO_ORIGIN: CallOrigin = {};

/**
 * A task's log, indexed for the run that goes over it again. That run adds its own entries. What each
 * kind of entry changes is in `apply/`, and only those files call the methods after `apply`.
 */
export class Replay {
  /** The number of entries. */
  length = 0;
  readonly calls = new StoredCalls();
  /** The waits that are open, oldest first. */
  readonly waits = new Map<string, WaitRecord>();
  /** The questions that have an answer, oldest first. */
  readonly answers = new Map<string, StoredCall>();
  /** The latest answer in a round that has ended. */
  said: (SentMessage & { position: number }) | undefined;
  /** The name of the wait that the task's status shows. */
  shown: string | undefined;
  /** The status with which that wait was shown. */
  shownAs: TaskStatus | undefined;
  readonly output = new OutputHistory();
  /** The remote tasks, by their delegations' names. */
  readonly delegations = new Map<string, DelegatedEntry>();
  /** The latest entry of each conversation that is kept with a remote agent. */
  readonly conversations = new Map<string, ConversedEntry>();
  /** The children, by their ids. Those of rounds that have ended are left out. */
  readonly children = new Map<string, DelegatedTask>();
  /** The undos by their steps' names, in the order in which those steps began. */
  readonly undos = new Map<string, Undo & { hasBegun?: boolean }>();
  readonly attempts = new Attempts();
  readonly spans = new LiveSpans();

  /** Each of these holds the latest entry of its kind, until a later entry makes that obsolete. */
  ended: EndedEntry | undefined;
  blocked: BlockedEntry | undefined;
  late: LateEntry | undefined;
  stumbled: Extract<LogEntry, { kind: 'stumbled' }> | undefined;
  /** A replay has caught up, and has logged the scopes of the calls that it came to. */
  hasLoggedScopes = false;

  private readonly remoteTasks = new Map<string, DelegatedTask>();
  /** The kind of the latest entry other than a block. */
  previous: LogEntry['kind'] | undefined;

  constructor(log: readonly LogEntry[]) {
    for (const entry of inTodaysFormat(log)) this.apply(entry);
  }

  /** The undos that have yet to succeed or fail. */
  get owedUndos(): Undo[] {
    return [...this.undos.values()].filter(({ state }) => state === 'owed');
  }

  apply(entry: LogEntry): void {
    this.length++;
    applyToWaits(this, entry);
    applyToSteps(this, entry);
    applyToOutput(this, entry);
    applyToTask(this, entry);
    // A block does not change whether the task's last run was interrupted.
    if (entry.kind === 'blocked') return;
    this.attempts.apply(entry, this.previous, this.waits.size > 0);
    this.previous = entry.kind;
  }

  /** Finds or adds the call that the entry being applied is about. */
  touch(name: string, kind?: string, origin: CallOrigin = NO_ORIGIN): StoredCall {
    return this.needed(this.calls.touch(name, kind, origin, this.length));
  }

  /** The call of this name, unless it was made in a round that has ended. */
  known(name: string): StoredCall | undefined {
    const call = this.calls.get(name);
    return call && this.needed(call);
  }

  private needed(call: StoredCall): StoredCall {
    this.spans.need(call.scope?.findLast(([, part]) => typeof part === 'number')?.[0] ?? TASK);
    return call;
  }

  /** Records that a call is waiting. */
  open(call: StoredCall, wait: WaitRecord): StoredCall {
    call.wait = wait;
    call.outcome = call.closedAs = undefined;
    this.waits.set(call.name, wait);
    return call;
  }

  /** Records that a call is no longer waiting, and its outcome if it has one. */
  close(call: StoredCall | undefined, outcome?: Outcome): void {
    if (!call) return;
    this.waits.delete(call.name);
    if (this.shown === call.name) this.shown = undefined;
    if (!outcome) return;
    call.outcome = outcome;
    call.closedAs = undefined;
    const { handle, finishReason } = Object(outcome.value) as Partial<RemoteResult>;
    const other =
      handle && (this.children.get(handle.taskId) ?? this.remoteTasks.get(handle.taskId));
    if (other && finishReason) other.isOver = finishReason !== 'suspended';
  }

  /** Records the task that a call has made. */
  delegate(call: StoredCall, name: string, taskId: string, isChild: boolean): void {
    call.delegation = { name, taskId, isChild, isOver: false, wasStopped: false };
    (isChild ? this.children : this.remoteTasks).set(taskId, call.delegation);
  }
}
