import { isUuid } from '../lib/ids.js';
import { keysOf, type OwnerFilter } from './task/task-row.js';

// Builds the conditions of a statement, with each value as a parameter.

/** Collects a statement's values, and gives each its placeholder. */
export class Params {
  readonly values: unknown[] = [];

  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  /** The condition on the alias `t` that keeps a query to one owner's tasks. */
  within(whose: OwnerFilter): string {
    if (whose === 'all') return 'true';
    const { callerId, agent } = whose;
    return `t.caller = ${this.add(callerId)} AND t.agent = ${this.add(agent)} AND t.owner = ANY(${this.add(keysOf(whose))})`;
  }
}

/**
 * Joins tests such as `['t.agent =', agent]` with `AND`, and leaves out those whose value is
 * undefined.
 */
export function conditionsOf(params: Params, tests: [test: string, value: unknown][]): string {
  const given = tests.filter(([, value]) => value !== undefined);
  return given.map(([test, value]) => `${test} ${params.add(value)}`).join(' AND ') || 'true';
}

/** The SQL that tests a column for a task's id, or for part of one. Only a whole id uses an index. */
export function taskIdCondition(params: Params, column: string, id: string | undefined): string {
  if (id === undefined) return 'true';
  const given = params.add(id);
  return isUuid(id) ? `${column} = ${given}` : `strpos(${column}::text, ${given}) > 0`;
}
