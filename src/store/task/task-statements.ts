import { inPlaces, type Placed } from '../../lib/batcher.js';
import type { Clock } from '../../lib/clock.js';
import { encode, type Encoded, type OpenedEntry } from '../../log/entries.js';
import { failureKeyOf } from '../../log/failure.js';
import { statusNow } from '../../log/status.js';
import { concernsParent, isProgress } from '../../log/traits.js';
import type { Sql } from '../connection/database.js';
import type { Hasher } from '../encryption/hasher.js';
import type { SharedHashes } from '../encryption/shared-hashes.js';
import type { EntryCodec, EventRow } from './entry-codec.js';
import {
  isEvent,
  lastStatus,
  leaseAfter,
  type Next,
  type TaskChange,
  type TaskDraft,
} from './task-change.js';
import type { TaskRow } from './task-row.js';

// The two statements of the common path. Each takes any number of tasks, and calls a function that
// the migrations define. A field that is left out costs nothing.

export interface NewTask extends Pick<TaskDraft, 'tenant' | 'limits' | 'dedupKey'> {
  row: TaskRow;
  opening: Encoded;
}

/** A draft as it is stored: `working` under a lease, or else `submitted`. */
export function newTask(
  { row, opening, tenant, limits, dedupKey }: TaskDraft,
  lease: string | null,
): NewTask {
  const state = lease ? 'TASK_STATE_WORKING' : 'TASK_STATE_SUBMITTED';
  return {
    row: { state, seq: 1, statusSeq: 1, lease, undo: null, ...row },
    opening: encode({ kind: 'opened', status: statusNow(state), ...opening }),
    tenant,
    limits,
    dedupKey,
  };
}

export interface Applied {
  /** Another replica may be following the log. */
  watched: boolean;
  /**
   * The task has webhooks, credentials, messages or delegations, so its pauses and its end have
   * follow-ups.
   */
  attached: boolean;
  undo: TaskRow['undo'];
  /** The keys of the limits under which other tasks may have been waiting for this one. */
  linesLeft: string[] | null;
  /** The ids of the listeners that the change is an event for. */
  listeners: string[] | null;
  /** This task, or another of the same statement, found a post as it went to sleep, and is queued. */
  mayBeQueued?: boolean;
}

/** What the caller of a write will commit with it: nothing, the events for listeners, or all follow-ups. */
export type Commits = 'nothing' | 'events' | 'all';

/** Whether the change pauses, blocks or ends its task, or begins or ends its undos. */
export function hasFollowUps(change: TaskChange): boolean {
  return isEvent(change) || change.undo === 'due' || change.undo === 'done';
}

/** The id of the task's parent, if it should hear of the change. */
export function parentToTell({ task, entries, streamsToParent }: TaskChange): string | undefined {
  const { parentId } = task;
  return parentId && entries.some(({ entry }) => concernsParent(entry, streamsToParent))
    ? parentId
    : undefined;
}

/** What `write_tasks_v3` gives. */
interface WriteRow {
  places: number[] | null;
  notes: (Applied & Placed)[] | null;
  queued: boolean | null;
}

const PLAINLY_APPLIED: Readonly<Applied> = {
  watched: false,
  attached: false,
  undo: null,
  linesLeft: null,
  listeners: null,
};

export class TaskStatements {
  private readonly insertSql: string;
  private readonly writeSql: string;

  constructor(
    s: string,
    private readonly leaseMs: number,
    private readonly clock: Clock,
    private readonly codec: EntryCodec,
    private readonly hashes: SharedHashes,
  ) {
    this.insertSql = `SELECT id FROM ${s}.insert_tasks_v3($1, $2, $3, $4, $5, $6, $7) id`;
    this.writeSql = `SELECT * FROM ${s}.write_tasks_v3($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`;
  }

  /** Makes each task with its first event. `false` means that its `dedupKey` is taken, or that it is leased and its skill is paused. */
  async insert(sql: Sql, tasks: NewTask[]): Promise<boolean[]> {
    const { current, earlier, mayChange } = this.hashes;
    const events = tasks.map(({ row, opening }) => this.codec.rowOf(row.id, opening));
    // In the order of their keys, so that two replicas with the same sends cannot deadlock.
    const fields = tasks
      .map((task, index) => insertFields(task, index + 1, events[index]?.keyId, current, earlier))
      .sort((a, b) => compare(a.dedup_key ?? '', b.dedup_key ?? ''));
    const made = await sql.query<{ id: string | null }>(this.insertSql, [
      tasks.map(({ row }) => row.id),
      JSON.stringify(fields),
      ...textColumnsOf(events),
      this.leaseMs,
      mayChange,
    ]);
    if (made[0]?.id === null) {
      await this.hashes.refresh(sql);
      return this.insert(sql, tasks);
    }
    const ids = new Set(made.map(({ id }) => id));
    return tasks.map(({ row }) => ids.has(row.id));
  }

  /**
   * Applies each change whose lease and log length still hold. It skips a change that needs more to
   * commit with it than the caller `commits`: the follow-ups of an attached task, or an event for a
   * listener.
   */
  async write(sql: Sql, changes: TaskChange[], commits: Commits): Promise<(Applied | undefined)[]> {
    const events: EventRow[] = [];
    const fields = changes.map((change, index) => {
      const own = writeFields(change, index + 1, events.length + 1);
      for (const encoded of change.entries) {
        const event = this.codec.rowOf(change.task.id, encoded);
        events.push(event);
        own.key_id ??= event.keyId;
      }
      return own;
    });
    const failed = fields.filter(({ failure }) => failure);
    if (failed.length > 0 && this.hashes.mayChange) await this.hashes.refresh(sql);
    for (const one of failed) one.failure = this.hashes.current.failure(one.failure as string);
    // In the order of their ids, which is the order in which transactions lock several tasks.
    const idAt = ({ place }: Placed): string => changes[place - 1]?.task.id ?? '';
    const [result] = await sql.query<WriteRow>(this.writeSql, [
      changes.map(({ task }) => task.id),
      JSON.stringify(fields.sort((a, b) => compare(idAt(a), idAt(b)))),
      changes.flatMap(({ entries }) => entries.map(({ entry }) => entry.kind)),
      ...textColumnsOf(events),
      events.some(({ tag }) => tag) ? events.map(({ tag }) => tag ?? null) : null,
      this.leaseMs,
      this.clock.shiftMs,
      commits === 'all',
      fields.some(({ taken, passed, notifies, topics }) => taken ?? passed ?? notifies ?? topics),
      fields.some(({ holder, lease }) => holder && !lease),
      commits !== 'nothing',
    ]);
    const { places, notes, queued } = result as WriteRow;
    const applied: (Applied | undefined)[] = inPlaces(changes, notes ?? []);
    for (const place of places ?? []) {
      const noted = applied[place - 1] ?? PLAINLY_APPLIED;
      const mayBeQueued = queued && changes[place - 1]?.next.to === 'sleep';
      applied[place - 1] = mayBeQueued ? { ...noted, mayBeQueued } : noted;
    }
    return applied;
  }
}

/** A task's place in the scheduler, by where its write sends it. */
const RUN_STATES: Record<Next['to'], string> = {
  hold: 'running',
  queue: 'queued',
  sleep: 'asleep',
  block: 'blocked',
  end: 'none',
};

type Fields = Placed & Record<string, unknown>;

/** The events' bodies, heads and lean forms, each as one text with a line for each event. */
function textColumnsOf(events: EventRow[]): (string | null)[] {
  const sparse = (column: 'head' | 'lean'): string | null =>
    events.some((event) => event[column]) ? events.map((event) => event[column]).join('\n') : null;
  return [events.map(({ body }) => body).join('\n'), sparse('head'), sparse('lean')];
}

function insertFields(
  { row, opening, dedupKey, tenant, limits }: NewTask,
  place: number,
  keyId: string | undefined,
  hasher: Hasher,
  earlier: Hasher[],
): Fields & { dedup_key?: string } {
  return {
    place,
    dedup_key: dedupKey ? hasher.dedupKey(dedupKey) : undefined,
    earlier_keys:
      dedupKey && earlier.length > 0 ? earlier.map((one) => one.dedupKey(dedupKey)) : undefined,
    key_ids: keyId && [keyId],
    lease: row.lease ?? undefined,
    at: (opening.entry as OpenedEntry).status.timestamp,
    state: row.state,
    agent: row.agent,
    skill: row.skill,
    caller: row.callerId,
    owner: row.owner,
    context_id: row.contextId,
    tenant,
    parent_id: row.parentId ?? undefined,
    concurrency_key: limits.concurrencyKey && hasher.limitKey(limits.concurrencyKey),
    rate_key: limits.rateKey && hasher.limitKey(limits.rateKey),
    in_order: limits.inOrder,
  };
}

function writeFields(change: TaskChange, place: number, first: number): Fields {
  const { task, entries, next } = change;
  const status = lastStatus(change);
  const standing = status && entries[status.place - 1]?.entry;
  const sleep = next.to === 'sleep' ? next : undefined;
  return {
    place,
    seq: task.seq,
    lease: task.lease ?? undefined,
    holder: leaseAfter(change) ?? undefined,
    first,
    count: entries.length,
    status_at: status?.place,
    state: status?.state,
    at: status?.timestamp,
    block_code: standing?.kind === 'blocked' ? standing.code : undefined,
    failure: standing && failureKeyOf(standing, task.parentId !== null),
    is_retry: next.to === 'queue' ? next.isRetry : undefined,
    is_event: isEvent(change) || undefined,
    follows: hasFollowUps(change) || undefined,
    run_state: RUN_STATES[next.to],
    crashes: crashesAfter(change),
    until: sleep?.until,
    topics: sleep?.topics.length ? sleep.topics : undefined,
    waits: sleep && JSON.stringify(sleep.waits),
    undo: change.undo,
    replay_spans: change.replaySpans?.flatMap(([after, upto]) => [after, upto ?? null]),
    attaches: change.attaches || undefined,
    taken: change.taken,
    passed: change.passed,
    notifies: parentToTell(change),
    key_id: undefined,
  };
}

/**
 * How the change affects the task's count of crashes. Progress resets it, and so does a run that
 * unloads, blocks or ends.
 */
function crashesAfter({ entries, next }: TaskChange): 'add' | 'reset' | undefined {
  if (next.to === 'queue' && next.crashed) return 'add';
  const hasStopped = next.to !== 'hold' && next.to !== 'queue';
  return hasStopped || entries.some(({ entry }) => isProgress(entry)) ? 'reset' : undefined;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
