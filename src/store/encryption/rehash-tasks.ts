import { OPEN_STATES } from '../../protocol/task-state.js';
import type { Transaction } from '../connection/database.js';
import type { Hasher } from './hasher.js';

const TASKS_AT_ONCE = 2000;

type Hashes = Record<'concurrency' | 'rate' | 'line' | 'failure', string | null> & { id: string };

/**
 * When encryption is first turned on, this keys the hashes of the tasks that may still run, so that
 * they share limits and groups of failures with new tasks. Dedup keys are left alone, since a
 * repeated send is looked up in both forms.
 */
export async function rehashTasks(tx: Transaction, s: string, hasher: Hasher): Promise<void> {
  const limitKey = (key: string | null): string | null => key && hasher.limitKey(key);
  // In the order in which a batch of writes locks tasks.
  await tx.query(
    `DECLARE hashed CURSOR FOR
     SELECT id, concurrency_key AS concurrency, rate_key AS rate, held_by AS line, failure FROM ${s}.task
     WHERE (state = ANY('{${OPEN_STATES.join()},TASK_STATE_FAILED}') OR undo IN ('due', 'failed'))
       AND (failure IS NOT NULL OR concurrency_key LIKE '%:%:%' OR rate_key LIKE '%:%:%')
     ORDER BY id FOR NO KEY UPDATE`,
  );
  for (;;) {
    const tasks = await tx.query<Hashes>(`FETCH ${TASKS_AT_ONCE} FROM hashed`);
    if (tasks.length === 0) break;
    await tx.query(
      `UPDATE ${s}.task t SET concurrency_key = h.concurrency, rate_key = h.rate, held_by = h.line, failure = h.failure
       FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::text[]) h(id, concurrency, rate, line, failure)
       WHERE t.id = ANY($1) AND t.id = h.id`,
      [
        tasks.map(({ id }) => id),
        tasks.map(({ concurrency }) => limitKey(concurrency)),
        tasks.map(({ rate }) => limitKey(rate)),
        // The line "task:<id>" waits for a task, and is no limit's.
        tasks.map(({ line }) => (line?.startsWith('task:') ? line : limitKey(line))),
        tasks.map(({ failure }) => failure && hasher.failure(failure)),
      ],
    );
  }
  const starts = await tx.query<{ key: string }>(`SELECT DISTINCT key FROM ${s}.rate_start`);
  await tx.query(
    `UPDATE ${s}.rate_start r SET key = k.keyed
     FROM unnest($1::text[], $2::text[]) k(plain, keyed) WHERE r.key = k.plain`,
    [starts.map(({ key }) => key), starts.map(({ key }) => limitKey(key))],
  );
}
