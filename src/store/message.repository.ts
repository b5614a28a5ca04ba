import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import type { Answer, PostedMessage } from '../log/entries.js';
import { MESSAGE_TOPIC } from '../log/messages.js';
import type { TaskState } from '../protocol/model.js';
import { isTerminal } from '../protocol/task-state.js';
import { Database, type Sql, type Transaction } from './connection/database.js';
import { ContentCipher } from './encryption/content-cipher.js';
import { InboxRepository, type NewPost, type SignalResult } from './inbox.repository.js';
import { markAttached } from './task/task-row.js';

/** A caller's message in a task's inbox. */
export interface MessagePost {
  id: string;
  taskId: string;
  body: PostedMessage;
}

type NewMessage = Omit<NewPost, 'topic'>;

/** The posts that are callers' messages to working tasks. */
@Injectable()
export class MessageRepository {
  private readonly s: string;
  private readonly unreadRows: string;

  constructor(
    private readonly database: Database,
    private readonly inbox: InboxRepository,
    private readonly cipher: ContentCipher,
    private readonly config: A2AConfig,
  ) {
    this.s = database.schema;
    this.unreadRows = `${this.s}.inbox i WHERE NOT is_taken AND topic = '${MESSAGE_TOPIC}'`;
  }

  /** Posts if the task is open and has room. It holds the task's row, so the task cannot end meanwhile. */
  async post(tx: Transaction, message: NewMessage): Promise<SignalResult> {
    const { taskId, body, dedupKey } = message;
    const [task] = await tx.query<{ state: TaskState }>(
      `SELECT state FROM ${this.s}.task WHERE id = $1 FOR NO KEY UPDATE`,
      [taskId],
    );
    if (!task) return 'missing';
    if (dedupKey && (await this.taskWithKey([dedupKey], tx))) return 'repeated';
    if (isTerminal(task.state)) return 'ended';
    const [{ count, bytes } = { count: 0, bytes: 0 }] = await tx.query<{
      count: number;
      bytes: number;
    }>(
      `SELECT count(*)::int, coalesce(sum(${this.s}.content_bytes(body)), 0)::float8 AS bytes
       FROM ${this.unreadRows} AND task_id = $1`,
      [taskId],
    );
    const { signals, signalBytes } = this.config.limits;
    if (count >= signals) return 'too many';
    if (bytes + Buffer.byteLength(body) > signalBytes) return 'too large';
    return (await this.add(tx, message)) ? 'stored' : 'repeated';
  }

  /**
   * Posts with no check. It sets `attached`, so that the task's end uses a transaction and looks
   * for unread messages.
   */
  async add(tx: Transaction, message: NewMessage): Promise<boolean> {
    await markAttached(tx, this.s, message.taskId);
    return this.inbox.post(tx, { ...message, topic: MESSAGE_TOPIC });
  }

  /** Oldest first. With `only`, it passes over those that need a key which this replica lacks. */
  async unreadIn(sql: Sql, taskIds: string[], only?: 'decryptable'): Promise<MessagePost[]> {
    const rows = await sql.query<{ id: string; taskId: string; body: string }>(
      `SELECT i.id::text, task_id AS "taskId", body FROM ${this.unreadRows} AND task_id = ANY($1)
         AND ${only ? this.cipher.hasKeyFor('body') : 'true'} ORDER BY i.id`,
      [taskIds],
    );
    return rows.map(({ id, taskId, body }) => ({
      id,
      taskId,
      body: JSON.parse(this.cipher.open('post', taskId, body)) as PostedMessage,
    }));
  }

  /** The unread messages of one task, as they stand. */
  async unreadOf(taskId: string): Promise<PostedMessage[]> {
    return (await this.unreadIn(this.database, [taskId])).map(({ body }) => body);
  }

  /** The topic of an answer with one of these keys that has been posted to the task, and not logged. */
  async topicOfAnswer(sql: Sql, taskId: string, dedupKeys: string[]): Promise<string | undefined> {
    const rows = await sql.query<{ topic: string; body: string }>(
      `SELECT topic, body FROM ${this.s}.inbox
       WHERE task_id = $1 AND NOT is_taken AND topic LIKE 'answer:%'`,
      [taskId],
    );
    return rows.find(({ body }) => {
      const { dedupKey = '' } = JSON.parse(this.cipher.open('post', taskId, body)) as Answer;
      return dedupKeys.includes(dedupKey);
    })?.topic;
  }

  /** The task that acknowledged a message with one of these keys, whether or not it is still unread. */
  async taskWithKey(dedupKeys: string[], sql: Sql = this.database): Promise<string | undefined> {
    const [row] = await sql.query<{ id: string }>(
      `SELECT task_id AS id FROM ${this.s}.inbox WHERE dedup_key = ANY($1) LIMIT 1`,
      [dedupKeys],
    );
    return row?.id;
  }
}
