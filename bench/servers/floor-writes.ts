import type { Message, Task } from 'nest-a2a/protocol';
import pg from 'pg';
import { Batcher } from '../../src/lib/batcher.js';
import { timeOrderedId } from '../../src/lib/ids.js';

/** The names of the steps that a message asks for, and what it says. */
export function workOf({ parts }: Message): { steps: string[]; text: string } {
  const text = parts[0]?.text ?? '';
  return { steps: text.startsWith('steps ') ? ['a', 'b', 'c'] : [], text };
}

/** The least that a caller can be told of a task that has completed. */
export function completed(id: string, message: Message, text: string): Task {
  const artifacts = [{ artifactId: 'result', parts: [{ text }] }];
  const status = { state: 'TASK_STATE_COMPLETED' } as const;
  return { id, contextId: id, status, artifacts, history: [message] };
}

/**
 * The least that durable work can cost: one batched write for the task, one for each step and one
 * for the end. It has no log, no lease and no index but the key.
 */
export async function floorWrites(
  url: string,
  schema: string,
): Promise<(message: Message) => Promise<Task>> {
  // Or the plan that is made for the empty table would scan the full one.
  const pool = new pg.Pool({ connectionString: url, options: '-c enable_seqscan=off' });
  const table = `${schema}.floor`;
  await pool.query(`CREATE SCHEMA IF NOT EXISTS ${schema};
    CREATE TABLE ${table} (id uuid PRIMARY KEY, message text, result text)`);

  const batched = (name: string, text: string): Batcher<[string, unknown], unknown> =>
    new Batcher(
      async (rows) => {
        const values = [rows.map(([id]) => id), rows.map(([, value]) => JSON.stringify(value))];
        return (await pool.query({ name, text, values })).rows;
      },
      { weight: () => 0, failsAll: () => true },
    );
  const given = 'unnest($1::uuid[], $2::text[])';
  const inserts = batched('insert', `INSERT INTO ${table} SELECT * FROM ${given}`);
  const updates = batched(
    'update',
    `UPDATE ${table} t SET result = u.result FROM ${given} u(id, result) WHERE t.id = u.id`,
  );

  return async (message) => {
    const id = timeOrderedId();
    await inserts.add([id, message]);
    let { steps, text } = workOf(message);
    for (const step of steps) await updates.add([id, (text += step)]);
    const task = completed(id, message, text);
    await updates.add([id, task.artifacts]);
    return task;
  };
}
