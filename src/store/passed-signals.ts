import { OPEN_STATES } from '../protocol/task-state.js';
import type { Sql } from './connection/database.js';
import type { NewPost } from './inbox.repository.js';

// A signal that a wait has passed over does not use up its id: one with other data may correct it.

const corrected = (s: string): string =>
  `${s}.inbox WHERE dedup_key = $1 AND NOT is_taken AND state = 'passed' AND body <> $2`;

/** Whether the post has the id of a signal that was passed over, and other data, and its task can still take it. */
export async function isCorrection(sql: Sql, schema: string, post: NewPost): Promise<boolean> {
  const found = await sql.query(
    `SELECT FROM ${corrected(schema)} AND EXISTS (
       SELECT FROM ${schema}.task t WHERE t.id = task_id
         AND (t.state = ANY($3) OR t.state = 'TASK_STATE_FAILED' AND coalesce(t.undo, 'owed') = 'owed'))`,
    [post.dedupKey, post.body, OPEN_STATES],
  );
  return found.length > 0;
}

/** Removes the signal that the post corrects, so that no later wait takes both. */
export async function dropCorrected(sql: Sql, schema: string, post: NewPost): Promise<void> {
  await sql.query(`DELETE FROM ${corrected(schema)}`, [post.dedupKey, post.body]);
}
