import { isUuid } from '../lib/ids.js';
import type { Params } from './task/task-row.js';

/** The SQL that tests a column for a task's id, or for part of one. Only a whole id uses an index. */
export function taskIdCondition(params: Params, column: string, id: string | undefined): string {
  if (id === undefined) return 'true';
  const given = params.add(id);
  return isUuid(id) ? `${column} = ${given}` : `strpos(${column}::text, ${given}) > 0`;
}
