import type { RemoteResult } from '../client/remote/types.js';
import type { TaskStatus } from '../protocol/model.js';
import { Attempts } from './attempts.js';
import type {
  BlockedEntry,
  ConversedEntry,
  DelegatedEntry,
  EndedEntry,
  LateEntry,
  LogEntry,
  LoopedEntry,
  CallOrigin,
  SentMessage,
  StoredError,
  SuspendedEntry,
  WaitRecord,
} from './entries.js';
import { accept, excuseAfter, forget, forgetError, stopRemotes, suspendAll } from './forget.js';
import { LiveSpans } from './live-spans.js';
import { inTodaysFormat } from './old-formats.js';
import { OutputHistory } from './output-history.js';
import { answerTopic } from './questions.js';
import {
  backOffOf,
  expiryOf,
  patchName,
  StoredCalls,
  undoName,
  type DelegatedTask,
  type Outcome,
  type StoredCall,
} from './stored-calls.js';

export interface Undo {
  name: string;
  state: 'owed' | 'done' | 'failed';
  tries?: number;
  error?: StoredError;
}

const NO_ORIGIN: CallOrigin = {};

/**
 * Names for `LiveSpans`: the task itself, which needs an entry for good, and `run.lastMessage`,
 * which needs the entry with the latest answer.
 */
const TASK = '';
const LAST_ANSWER = '@said';

/** A task's log, indexed for the run that goes over it again. That run adds its own entries. */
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
  private previous: LogEntry['kind'] | undefined;

  constructor(log: readonly LogEntry[]) {
    for (const entry of inTodaysFormat(log)) this.apply(entry);
  }

  /** The undos that have yet to succeed or fail. */
  get owedUndos(): Undo[] {
    return [...this.undos.values()].filter(({ state }) => state === 'owed');
  }

  apply(entry: LogEntry): void {
    this.length++;
    this.applyToWaits(entry);
    this.applyToSteps(entry);
    this.applyToOutput(entry);
    this.applyToTask(entry);
    // A block does not change whether the task's last run was interrupted.
    if (entry.kind === 'blocked') return;
    this.attempts.apply(entry, this.previous, this.waits.size > 0);
    this.previous = entry.kind;
  }

  private applyToWaits(entry: LogEntry): void {
    const position = this.length;
    switch (entry.kind) {
      case 'waiting': {
        const { name, kind, details } = entry.wait;
        const call = this.open(this.touch(name, kind, entry), entry.wait);
        const taskId = details?.taskId as string;
        const child = kind === 'child' ? this.children.get(taskId) : undefined;
        if (child) child.isOver = false;
        else if (kind === 'child') this.delegate(call, name, taskId, true);
        break;
      }
      case 'suspended':
        return this.ask(entry);
      case 'paused':
        if (this.known(entry.name)) [this.shown, this.shownAs] = [entry.name, entry.status];
        break;
      case 'answered': {
        const call = this.known(entry.name);
        if (call) this.answers.set(call.name, call);
        return this.close(call, { position, answer: entry });
      }
      case 'accepted':
      case 'unused':
        return void Object.assign(this.known(entry.name)?.outcome ?? {}, { verdict: entry.kind });
      case 'expired':
        return this.close(this.known(entry.name), {
          position,
          error: expiryOf('question', entry.name),
        });
      case 'resolved': {
        const { name, value, messages, error } = entry;
        // The wait opened in a finished round, whose entries were not loaded.
        if (!entry.scope && this.spans.latest > 0 && !this.calls.get(name)) break;
        const call = this.touch(name, entry.of, entry);
        if (call.kind !== 'step') return this.close(call, { position, value, messages, error });
        call.triedAt = position;
        return this.close(call);
      }
      case 'withdrawn': {
        const call = this.known(entry.name);
        this.close(call);
        if (call) call.closedAs = entry.suspended ? 'suspended' : 'abandoned';
        if (call && !entry.suspended) call.isOptional = true;
      }
    }
  }

  private applyToSteps(entry: LogEntry): void {
    const position = this.length;
    switch (entry.kind) {
      case 'step': {
        const { name, streamed, types, error, causes } = entry;
        const value = streamed ? (this.output.artifacts.get(streamed)?.text ?? '') : entry.value;
        const call = this.touch(name, 'step', entry);
        if (error) call.failures++;
        call.deadline = undefined;
        return this.close(call, { position, value, types, error, causes });
      }
      case 'began':
        this.touch(entry.name, 'step', entry).deadline = entry.until;
        break;
      case 'tried': {
        const call = this.open(this.touch(entry.name, 'step', entry), backOffOf(entry));
        Object.assign(call, { tries: entry.tries, deadline: undefined, isOptional: !entry.scope });
        const step = entry.name.slice(undoName('').length);
        if (!entry.scope) Object.assign(this.undos.get(step) ?? {}, { hasBegun: true });
        stopRemotes(this.calls.inside(entry.name));
        return forget(this, entry.forget ?? [], this.calls.inside(entry.name), 'step');
      }
      case 'delegated': {
        const call = this.touch(entry.step ?? entry.name, 'step', entry);
        this.delegations.set(entry.name, entry);
        return this.delegate(call, entry.name, entry.handle.taskId, false);
      }
      case 'raced':
        return this.close(this.touch(entry.name, 'race', entry), {
          position,
          value: entry.key,
          unseen: entry.unseen,
        });
      case 'patched':
        return this.close(this.touch(patchName(entry.name)), { position, value: entry.value });
      case 'looped':
        return this.endRound(entry);
      case 'reached':
        this.hasLoggedScopes = true;
        return entry.calls.forEach(([name, scope]) => this.touch(name, undefined, { scope }));
      case 'owed':
        this.touch(entry.name, 'step', entry);
        this.undos.set(entry.name, { name: entry.name, state: 'owed' });
        break;
      case 'undone': {
        const { name, tries, error } = entry;
        const state = error ? 'failed' : 'done';
        this.undos.set(name, { name, state, tries, error, hasBegun: true });
        return this.close(this.touch(undoName(name)), { position });
      }
    }
  }

  private applyToOutput(entry: LogEntry): void {
    if (entry.kind === 'artifact') this.output.addArtifact(entry, this.length);
    else if (entry.kind === 'progress') this.output.addProgress(entry, this.length);
    else if (entry.kind === 'labeled') this.output.addLabels(entry, this.length);
    else return;
    this.spans.need(entry.loop ?? TASK);
    for (const [key] of entry.kind === 'labeled' ? entry.labels : []) {
      this.spans.release(`@label:${key}`);
      this.spans.need(`@label:${key}`);
    }
  }

  private applyToTask(entry: LogEntry): void {
    switch (entry.kind) {
      case 'opened':
        return this.spans.need(TASK);
      case 'conversed':
        this.conversations.set(entry.conversation, entry);
        this.spans.release(`@conversation:${entry.conversation}`);
        return this.spans.need(`@conversation:${entry.conversation}`);
      case 'claimed':
        if (this.previous === 'interrupted') break;
        // The last run unloaded or ended, and was not interrupted.
        this.output.settle(true);
        if (this.previous !== 'stumbled') this.stumbled = undefined;
        if (this.previous !== 'stumbled' && this.previous !== 'late') this.late = undefined;
        break;
      case 'interrupted':
        return this.output.settle(false);
      case 'late':
        this.late = entry;
        break;
      case 'stumbled':
        this.stumbled = entry;
        break;
      case 'blocked':
        this.blocked = entry;
        this.shown = this.stumbled = undefined;
        if (entry.code === 'PARENT_FAILED') suspendAll(this);
        if (!entry.forget?.length) break;
        this.spans.need(TASK);
        return forgetError(this, entry.forget);
      case 'unblocked':
        this.blocked = undefined;
        break;
      case 'ended':
        return this.end(entry);
      case 'retried':
        this.spans.need(TASK);
        if (this.ended) suspendAll(this);
        if (this.ended) forget(this, entry.forget ?? [], this.calls.all(), byWhom(entry));
        for (const name of this.blocked?.forget ?? []) {
          const call = this.calls.get(name);
          if (call?.retriedBy) call.retriedBy = byWhom(entry);
        }
        this.ended = this.blocked = this.shown = this.stumbled = undefined;
        return accept(this, entry);
      case 'undoing':
        for (const undo of this.undos.values()) {
          if (undo.state !== 'failed') continue;
          undo.state = 'owed';
          this.calls.delete(this.calls.get(undoName(undo.name)) as StoredCall);
        }
    }
  }

  private touch(name: string, kind?: string, origin: CallOrigin = NO_ORIGIN): StoredCall {
    return this.needed(this.calls.touch(name, kind, origin, this.length));
  }

  /** The call of this name, unless it was made in a round that has ended. */
  private known(name: string): StoredCall | undefined {
    const call = this.calls.get(name);
    return call && this.needed(call);
  }

  private needed(call: StoredCall): StoredCall {
    this.spans.need(call.scope?.findLast(([, part]) => typeof part === 'number')?.[0] ?? TASK);
    return call;
  }

  private ask(entry: SuspendedEntry): void {
    const { name, id: suspensionId, expiresAt: until } = entry.suspension;
    const call = this.touch(name, 'question', entry);
    // A question is shown again after a verdict when its credentials have been erased. The calls
    // that followed the first answer cannot be reached until it has a new one.
    if (call.outcome?.verdict) excuseAfter(this, [call]);
    const topic = answerTopic(entry);
    this.open(call, { name, kind: 'question', topic, until, details: { suspensionId } });
    call.asked = entry;
    this.answers.delete(name);
    this.shown = name;
    this.shownAs = entry.status;
    this.output.settle(true);
  }

  private open(call: StoredCall, wait: WaitRecord): StoredCall {
    call.wait = wait;
    call.outcome = call.closedAs = undefined;
    this.waits.set(call.name, wait);
    return call;
  }

  private close(call: StoredCall | undefined, outcome?: Outcome): void {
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

  private delegate(call: StoredCall, name: string, taskId: string, isChild: boolean): void {
    call.delegation = { name, taskId, isChild, isOver: false, wasStopped: false };
    (isChild ? this.children : this.remoteTasks).set(taskId, call.delegation);
  }

  /**
   * No replay enters a round that has ended, so its calls and its output are dropped from memory.
   */
  private endRound(entry: LoopedEntry): void {
    const { name, value, types, round, isDone, said } = entry;
    const position = this.length;
    const inner = [...this.calls.inside(name)];
    for (const call of inner) {
      this.close(call);
      this.calls.delete(call);
      this.answers.delete(call.name);
      if (call.delegation) this.children.delete(call.delegation.taskId);
    }
    for (const loop of [name, ...inner.flatMap((one) => (one.kind === 'loop' ? one.name : []))]) {
      this.output.drop(loop);
      this.spans.release(loop);
    }
    const loop = this.calls.touch(name, 'loop', entry, position);
    loop.outcome = { position, value, types, round, isDone };
    if (said) this.said = { ...said, position };
    if (said) this.spans.release(LAST_ANSWER);
    this.spans.close(entry, said ? [name, LAST_ANSWER] : [name]);
    this.blocked = undefined;
  }

  /**
   * A task that completes owes no undos any more. Those that were already tried, for the losers of
   * its races, stay on record.
   */
  private end(entry: EndedEntry): void {
    this.ended = entry;
    this.blocked = this.stumbled = undefined;
    this.output.settle(false);
    if (entry.status.state !== 'TASK_STATE_COMPLETED') return;
    for (const { name } of this.owedUndos) this.undos.delete(name);
  }
}

function byWhom({ byStep }: { byStep?: true }): 'operator' | 'step' {
  return byStep ? 'step' : 'operator';
}
