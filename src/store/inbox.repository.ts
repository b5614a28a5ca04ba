import { Injectable } from '@nestjs/common';
import { Batcher, inPlaces, type Placed } from '../lib/batcher.js';
import { Clock } from '../lib/clock.js';
import { A2AConfig } from '../lib/config.js';
import { isUnavailable } from '../lib/unavailable.js';
import { Database, type Sql, type Transaction } from './connection/database.js';
import { isContention } from './connection/errors.js';
import { Hints } from './connection/hints.js';
import { ContentCipher } from './encryption/content-cipher.js';
import { skillName, type SkillRef } from './task/task-row.js';

/** Something that was left for a task from outside its run: a signal, an answer, a child's news. */
export interface Post {
  id: string;
  topic: string;
  /** When it was stored, in milliseconds. */
  at: number;
  body: unknown;
  /** A wait has skipped the post, and has logged that. */
  isPassed: boolean;
}

export interface NewPost {
  taskId: string;
  topic: string;
  /** JSON. */
  body: string;
  /** A UUID. A second post with the same one is dropped. */
  dedupKey?: string;
}

export type SignalResult = 'stored' | 'repeated' | 'missing' | 'ended' | 'too many' | 'too large';

/** The transaction that a signal is stored in: one of ours, or one of the app's own. */
export type SignalRoute = { tx: Transaction } | { app: Sql };

interface Signaled extends SkillRef, Placed {
  result: SignalResult | 'queued' | 'running';
}

interface InboxRead {
  taskId: string;
  known: string[];
}

export const signalTopic = (topic: string): string => `signal:${topic}`;
export const childTopic = (id: string): string => `child:${id}`;

/**
 * The tasks' inboxes. A post changes neither the log nor the lease of its task, so it never
 * disturbs a run.
 */
@Injectable()
export class InboxRepository {
  private readonly s: string;
  private readonly reads = new Batcher<InboxRead, Post[]>((wanted) => this.readAll(wanted), {
    weight: () => 1 / 16,
    failsAll: isUnavailable,
    overlapping: true,
  });
  private readonly signals = new Batcher((posts: NewPost[]) => this.signalBatch(posts), {
    weight: ({ body }) => body.length / 1_000_000 + 1 / 128,
    failsAll: isUnavailable,
  });

  constructor(
    private readonly database: Database,
    private readonly hints: Hints,
    private readonly clock: Clock,
    private readonly config: A2AConfig,
    private readonly cipher: ContentCipher,
  ) {
    this.s = database.schema;
  }

  /** Resolves to whether it was stored: it is not if it repeats another, or its task is gone. */
  async post(tx: Transaction, post: NewPost): Promise<boolean> {
    const { taskId, topic, dedupKey } = post;
    const stored = await tx.query(
      `INSERT INTO ${this.s}.inbox (task_id, is_taken, at, topic, body, dedup_key)
       SELECT id, false, clock_timestamp() + $5 * interval '1 ms', $2, $3, $4 FROM ${this.s}.task WHERE id = $1
       ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING RETURNING 1`,
      [taskId, topic, this.stored(post), dedupKey ?? null, this.clock.shiftMs],
    );
    tx.afterCommit(() => this.hints.tellAll('posted', taskId));
    return stored.length > 0;
  }

  /**
   * Posts a signal, if the task can still take one. If the inbox is full, the oldest skipped
   * signals are dropped to make room.
   */
  async signal(post: NewPost, route?: SignalRoute): Promise<SignalResult> {
    const { tx, app } = (route ?? {}) as { tx?: Transaction; app?: Sql };
    const alone = async (): Promise<Signaled> =>
      (
        await this.signalAll(tx ?? app ?? this.database, [post], app ? 'none' : 'wait')
      )[0] as Signaled;
    const batched = route ? undefined : await this.signals.add(post);
    const { result, ...skill } = batched ?? (await alone());
    if (result !== 'queued' && result !== 'running') return result;
    const tell = (): void =>
      result === 'queued'
        ? this.hints.tellAll('ready', skillName(skill))
        : this.hints.tellAll('posted', post.taskId);
    if (tx) tx.afterCommit(tell);
    else tell();
    return 'stored';
  }

  /** The posts that no run has taken, oldest first, but for those with the given ids. */
  untaken(taskId: string, known: string[]): Promise<Post[]> {
    return this.reads.add({ taskId, known });
  }

  /** A post with no data stays in the clear, so that its task needs no further key for it. */
  private stored({ taskId, body }: NewPost): string {
    return body === 'null' ? body : this.cipher.seal('post', taskId, body);
  }

  private signalAll(
    sql: Sql,
    posts: NewPost[],
    locking: 'skip' | 'wait' | 'none',
  ): Promise<Signaled[]> {
    const { signals, signalBytes } = this.config.limits;
    return sql.query(`SELECT * FROM ${this.s}.post_signals_v3($1, $2, $3, $4, $5, $6, $7, $8)`, [
      posts.map(({ taskId }) => taskId),
      posts.map(({ topic }) => topic),
      posts.map(({ dedupKey }) => dedupKey ?? null),
      posts.map((post) => this.stored(post)),
      signals,
      signalBytes,
      this.clock.shiftMs,
      locking,
    ]);
  }

  /** Stores a batch of signals. One whose task was locked is not stored, and has no result. */
  private async signalBatch(posts: NewPost[]): Promise<(Signaled | undefined)[]> {
    const results = await this.signalAll(this.database, posts, 'skip').catch((error: unknown) => {
      if (isContention((error as Error).cause)) return [];
      throw error;
    });
    return inPlaces(posts, results);
  }

  private async readAll(wanted: InboxRead[]): Promise<Post[][]> {
    // Two runs of one task may be in the same batch, if one has lost its lease. They know different
    // posts, so theirs are filtered here and not in SQL.
    const isAlone = (one: InboxRead): boolean =>
      wanted.every((other) => other === one || other.taskId !== one.taskId);
    const rows = await this.database.query<Post & { taskId: string; body: string }>(
      `SELECT task_id AS "taskId", i.id::text, topic, body, state = 'passed' AS "isPassed",
         floor(extract(epoch FROM at) * 1000)::float8 AS at
       FROM ${this.s}.inbox i WHERE task_id = ANY($1) AND NOT is_taken AND i.id <> ALL($2) ORDER BY i.id`,
      [wanted.map(({ taskId }) => taskId), wanted.filter(isAlone).flatMap(({ known }) => known)],
    );
    return wanted.map((one) =>
      rows
        .filter(
          ({ taskId, id }) => taskId === one.taskId && (isAlone(one) || !one.known.includes(id)),
        )
        .map(({ id, topic, at, body, isPassed }) => ({
          id,
          topic,
          at,
          body: JSON.parse(this.cipher.open('post', one.taskId, body)) as unknown,
          isPassed,
        })),
    );
  }
}
