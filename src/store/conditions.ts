import type { Params } from './task/task-row.js';

/**
 * Joins tests such as `['t.agent =', agent]` with `AND`, and leaves out those whose value is
 * undefined.
 */
export function conditionsOf(params: Params, tests: [test: string, value: unknown][]): string {
  const given = tests.filter(([, value]) => value !== undefined);
  return given.map(([test, value]) => `${test} ${params.add(value)}`).join(' AND ') || 'true';
}
