import type { Effect, RunStore, RunWrite, WriteResult } from '../../../src/engine/run-store.js';
import { statusOf } from '../../../src/log/entries.js';
import { answerTopic } from '../../../src/log/questions.js';
import { statusNow, statusSaying } from '../../../src/log/status.js';
import { isTerminal } from '../../../src/protocol/task-state.js';
import type { Random } from './random.js';
import type { VirtualTime } from './virtual-time.js';

export const said = (text) => ({ messageId: text, role: 'ROLE_USER', parts: [{ text }] });
export const CALLER = { id: 'caller', scopes: [] };
const opening = () => ({
  kind: 'opened',
  status: statusNow('TASK_STATE_SUBMITTED'),
  message: said('go'),
  caller: CALLER,
});

/** What the database would tell the replicas. */
export interface Listener {
  onEntry(entry): void;
  /** It may keep only so many of a write's entries, as if the rest had not been gathered into it. */
  cut(write: RunWrite): number | undefined;
  onPost(): void;
  onQueued(): void;
  onAsleep(sleep): void;
  onChild(child): void;
}

/** One task's rows, with the rules that the SQL functions apply to them. */
export class MemoryTask {
  readonly ref = { id: 'task', contextId: 'context' };
  readonly log: any[] = [opening()];
  state = 'TASK_STATE_SUBMITTED';
  lease: string | null = null;
  undo: string | null = null;
  next: any = { to: 'queue' };
  posts: any[] = [];
  /** The parts of the log that a claim reads, once a loop has said so. */
  spans: number[][] | undefined;
  readonly children = new Map<string, any>();
  /** The rows that the skill's transactions have committed. */
  readonly ledger: string[] = [];
  private readonly receipts = new Map<string, { value: unknown }>();
  private readonly openTransactions = new Map<string, unknown>();
  private ids = 0;

  constructor(
    private readonly time: VirtualTime,
    private readonly random: Random,
    private readonly listener: Listener,
  ) {}

  get hasEnded() {
    return isTerminal(this.state as never);
  }

  /** A write from outside a run. */
  change(entries: any[], next) {
    for (const entry of entries) {
      this.log.push(JSON.parse(JSON.stringify(entry)));
      this.state = statusOf(entry)?.state ?? this.state;
      this.listener.onEntry(entry);
    }
    if (next.to === 'hold') return;
    this.lease = null;
    const hasPost = this.posts.some(
      ({ topic, isPassed }) => !isPassed && next.topics?.includes(topic),
    );
    this.next = hasPost ? { to: 'queue' } : next;
    if (this.next.to === 'queue') this.listener.onQueued();
    if (this.next.to === 'sleep') this.listener.onAsleep(next);
  }

  claim() {
    this.lease = `lease ${this.ids++}`;
    this.next = { to: 'hold' };
    const status =
      this.state === 'TASK_STATE_SUBMITTED' ? statusNow('TASK_STATE_WORKING') : undefined;
    this.change([{ kind: 'claimed', replica: 'one', status }], this.next);
    const { state, lease, undo } = this;
    const isRead = (_entry, index) =>
      !this.spans || this.spans.some(([after, upto = Infinity]) => index >= after && index < upto);
    const log = JSON.parse(JSON.stringify(this.log.filter(isRead)));
    return { ...this.ref, state, lease, undo, seq: this.log.length, log };
  }

  post(topic: string, body: unknown) {
    this.posts.push({ id: String(this.ids++), topic, body, at: this.time.now() });
    if (this.next.topics?.includes(topic)) this.change([], { to: 'queue' });
    else this.listener.onPost();
  }

  cancel() {
    const entries = [{ kind: 'ended', status: statusNow('TASK_STATE_CANCELED') }];
    if (this.undo === 'owed') this.undo = 'due';
    this.change(entries, { to: this.undo !== 'due' ? 'end' : this.lease ? 'hold' : 'queue' });
    this.closeChildren();
  }

  /** Adds to a child's log, and tells its parent. */
  advance(child, ...entries) {
    if (child.log.at(-1).kind === 'ended' || child.isSuspended) return;
    child.log.push(...entries);
    this.post(`child:${child.id}`, null);
  }

  ask(child) {
    const suspension = { id: `${child.id} asks`, name: 'q' };
    const data = { suspensionId: suspension.id, suspendPayload: {}, resumeSchema: {} };
    const status = statusSaying(child, 'TASK_STATE_INPUT_REQUIRED', { text: 'Q' }, { data });
    this.advance(child, { kind: 'suspended', status, suspension });
  }

  fail(child) {
    this.advance(child, { kind: 'ended', status: statusNow('TASK_STATE_FAILED') });
  }

  complete(child) {
    const artifact = { artifactId: 'result', parts: [{ text: `result of ${child.id}` }] };
    const end = { kind: 'ended', status: statusNow('TASK_STATE_COMPLETED') };
    this.advance(child, { kind: 'artifact', key: 'result', artifact, lastChunk: true }, end);
  }

  /** The store of the run that holds the lease now. Each call takes time there and back. */
  store(): RunStore {
    const { lease } = this;
    let knowsOfEnd = this.hasEnded;
    const lag = () => this.time.sleep(this.random.pick([0, 0.3, 1, 1, 4, 12]));
    const call = async (work) => {
      await lag();
      const result = await work();
      await lag();
      return result;
    };
    const checkLease = () => {
      if (this.lease !== lease) throw new Error('The run has lost its task.');
    };
    const write = (change: RunWrite): WriteResult => {
      const isCanceled = this.state === 'TASK_STATE_CANCELED';
      if (this.lease !== lease)
        return { is: 'lost', cause: isCanceled ? 'canceled' : 'lease-lost' };
      if (!isCanceled || knowsOfEnd) return this.apply(change);
      knowsOfEnd = true;
      return { is: 'canceled' };
    };
    return {
      isLeaseCertain: () => true,
      write: (change) => call(() => write(change)),
      inbox: (known) =>
        call(() => structuredClone(this.posts.filter(({ id }) => !known.includes(id)))),
      credential: () => call(() => undefined),
      conversation: () => call(() => []),
      history: () => call(() => []),
      remoteContext: () => call(() => undefined),
      draftChild: ({ agent, parent, parts }) =>
        call(() => ({
          row: { id: `child ${this.ids++}`, agent, input: parts[0].text },
          opening: { parent },
        })),
      child: (id) =>
        call(() => ({ ...this.children.get(id), log: [...this.children.get(id).log] })),
      wake: (entry) =>
        call(() => this.next.to === 'sleep' && this.change([entry], { to: 'queue' })),
      transact: (key, work, signal) =>
        call(async () => {
          if (this.receipts.get(key)) return this.receipts.get(key);
          checkLease();
          const rows: any = [];
          // A later try under the same key ends the transaction of an earlier one.
          this.openTransactions.set(key, rows);
          const value = await work(rows);
          signal.throwIfAborted();
          await lag();
          if (this.openTransactions.get(key) !== rows)
            throw new Error('Another run has closed the transaction.');
          this.receipts.set(key, value);
          this.ledger.push(...rows);
          return value;
        }),
      closeTransaction: (key) =>
        call(() => {
          if (this.receipts.get(key)) return this.receipts.get(key);
          checkLease();
          this.openTransactions.delete(key);
          return undefined;
        }),
    };
  }

  private apply(write: RunWrite): WriteResult {
    const entries = write.entries.map(({ body }) => JSON.parse(body));
    const kept = this.listener.cut(write);
    if (kept !== undefined) {
      this.change(entries.slice(0, kept), { to: 'hold' });
      return { is: 'lost', cause: 'lease-lost' };
    }
    this.spans = write.replaySpans ?? this.spans;
    if (write.undo) this.undo = write.undo === 'none' ? null : write.undo;
    this.posts = this.posts.filter(({ id }) => !write.taken?.includes(id));
    for (const post of this.posts) post.isPassed ||= write.passed?.includes(post.id);
    this.change(entries, write.next);
    for (const effect of write.effects ?? []) this.carryOut(effect);
    if (this.hasEnded) this.closeChildren();
    return { is: 'committed' };
  }

  /** A task that can be retried only suspends its children. */
  private closeChildren() {
    const mayGoOn = this.state === 'TASK_STATE_FAILED' && (this.undo ?? 'owed') === 'owed';
    for (const { id } of this.children.values())
      this.carryOut({ type: mayGoOn ? 'suspendChild' : 'cancelChild', id });
  }

  private carryOut(effect: Effect) {
    const child = 'id' in effect ? this.children.get(effect.id) : undefined;
    if (effect.type === 'startChild') {
      const { row, opening: made } = effect.draft;
      const started = { ...row, contextId: 'context', name: made.parent?.name, log: [opening()] };
      this.children.set(row.id, started);
      this.listener.onChild(started);
    } else if (effect.type === 'checkChild') {
      this.post(effect.topic, null);
    } else if (effect.type === 'cancelChild' && child) {
      child.isSuspended = false;
      this.advance(child, { kind: 'ended', status: statusNow('TASK_STATE_CANCELED') });
    } else if (effect.type === 'suspendChild') {
      child.isSuspended = true;
    } else if (effect.type === 'resumeChild' && child.isSuspended) {
      child.isSuspended = false;
      this.listener.onChild(child);
    } else if (effect.type === 'retryChild') {
      child.log.push({ kind: 'retried', status: statusNow('TASK_STATE_WORKING'), forget: [] });
      child.isSuspended = false;
      this.listener.onChild(child);
    } else if (effect.type === 'answerChild') {
      const asked = child.log.at(-1);
      if (asked.kind !== 'suspended' || answerTopic(asked) !== effect.topic) return;
      child.isSuspended = false;
      const answered = { kind: 'answered', name: 'q', status: statusNow('TASK_STATE_WORKING') };
      this.advance(child, { ...answered, ...effect.answer }, { kind: 'accepted', name: 'q' });
      this.listener.onChild(child);
    }
  }
}
