import { Injectable } from '@nestjs/common';
import { OPEN_STATES } from '../protocol/task-state.js';
import { Database, type Sql } from './connection/database.js';
import { ContentCipher } from './encryption/content-cipher.js';
import type { NewPost } from './inbox.repository.js';
import { MAY_BE_RETRIED } from './task/task-filter.js';

const IS_PASSED = `NOT is_taken AND state = 'passed'`;

/**
 * Lets a sender correct a signal. If a wait has skipped a signal because it did not fit the schema,
 * another with the same id and other data replaces it.
 */
@Injectable()
export class PassedSignals {
  private readonly s: string;

  constructor(
    database: Database,
    private readonly cipher: ContentCipher,
  ) {
    this.s = database.schema;
  }

  /**
   * The inbox id of the skipped signal that this post corrects, if there is one and its task can
   * still take a signal.
   */
  async correctedBy(sql: Sql, post: NewPost): Promise<string | undefined> {
    const [passed] = await sql.query<{ id: string; body: string }>(
      `SELECT id::text, body FROM ${this.s}.inbox WHERE dedup_key = $1 AND ${IS_PASSED} AND EXISTS (
         SELECT FROM ${this.s}.task t WHERE t.id = task_id
           AND (t.state = ANY($2) OR ${MAY_BE_RETRIED}))`,
      [post.dedupKey, OPEN_STATES],
    );
    const differs = passed && this.cipher.open('post', post.taskId, passed.body) !== post.body;
    return differs ? passed.id : undefined;
  }

  /** Removes a signal that is corrected, so that no later wait takes both. */
  async drop(sql: Sql, taskId: string, id: string): Promise<void> {
    await sql.query(`DELETE FROM ${this.s}.inbox WHERE task_id = $1 AND id = $2 AND ${IS_PASSED}`, [
      taskId,
      id,
    ]);
  }
}
