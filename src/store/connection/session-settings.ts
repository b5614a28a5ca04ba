import type { Execute } from './sql.js';

/** A setting, and the value that we give it. */
export interface Override {
  name: string;
  value: string;
}

/** A setting that changes what our statements mean, or how their results are written. */
interface Requirement extends Override {
  accepts: RegExp;
}

const REQUIREMENTS: Requirement[] = [
  { name: 'default_transaction_isolation', accepts: /^read /, value: 'read committed' },
  { name: 'DateStyle', accepts: /^ISO/, value: 'ISO' },
  { name: 'IntervalStyle', accepts: /^postgres$/, value: 'postgres' },
  { name: 'extra_float_digits', accepts: /^[1-3]$/, value: '1' },
  { name: 'bytea_output', accepts: /^hex$/, value: 'hex' },
  { name: 'array_nulls', accepts: /^on$/, value: 'on' },
  { name: 'standard_conforming_strings', accepts: /^on$/, value: 'on' },
  { name: 'transform_null_equals', accepts: /^off$/, value: 'off' },
  // We name our schema everywhere, so a path matters only if it puts another before the built-ins.
  { name: 'search_path', accepts: /^(?!.*,\s*"?pg_catalog\b)/i, value: 'pg_catalog' },
];

/** A select list with the session's value of each setting that matters. */
export const CURRENT_SETTINGS = REQUIREMENTS.map(
  ({ name }) => `pg_catalog.current_setting('${name}') AS "${name}"`,
).join(', ');

/** What must be overridden, given a row of `CURRENT_SETTINGS`. Nothing, on a default Postgres. */
export function overridesFor(current: Record<string, unknown>): Override[] {
  return REQUIREMENTS.filter(({ name, accepts }) => !accepts.test(String(current[name])));
}

/**
 * The setting that makes Postgres refuse every write. Behind a pooler it is set inside a
 * transaction that has already begun, where the default would come too late.
 */
export function readOnlyOverride(isPooled: boolean): Override {
  return {
    name: isPooled ? 'transaction_read_only' : 'default_transaction_read_only',
    value: 'on',
  };
}

export function setStatements(scope: 'SESSION' | 'LOCAL', overrides: Override[]): string[] {
  return overrides.map(({ name, value }) => `SET ${scope} ${name} = '${value}'`);
}

/** Opens a transaction in which nothing that the role or the database sets changes our SQL. */
export function beginStatement(overrides: Override[]): string {
  return [
    'BEGIN ISOLATION LEVEL READ COMMITTED',
    // A replica frozen inside a transaction would hold its row locks, and so its tasks, for ever.
    "SET LOCAL idle_in_transaction_session_timeout = '5s'",
    ...setStatements('LOCAL', overrides),
  ].join('; ');
}

/** pg-boss sends scripts that are transactions of their own. */
export const SCRIPT_START = /^\s*BEGIN;/;

const NO_TIMEOUTS = ['SET LOCAL statement_timeout = 0', 'SET LOCAL lock_timeout = 0'];

/** For a transaction that migrates, which may be long and may wait for another replica's. */
export const MIGRATION_SETTINGS = [...NO_TIMEOUTS, ...setStatements('LOCAL', REQUIREMENTS)];

/** Lifts the role's time-outs from a script with which pg-boss sets itself up. */
export function withoutTimeouts(text: string): string {
  return text.replace(SCRIPT_START, `$& ${NO_TIMEOUTS.join('; ')};`);
}

/**
 * For someone else's transaction: overrides settings for each statement, and puts back what they
 * were just before it. An app may set its own in each transaction, such as a tenant's `search_path`.
 */
export function withOverrides(execute: Execute, overrides: Override[]): Execute {
  if (overrides.length === 0) return execute;
  const calls = overrides.map(({ name }, n) => `pg_catalog.set_config('${name}', $${n + 1}, true)`);
  const set = (valueOf: (override: Override) => unknown): Promise<unknown> =>
    execute(`SELECT ${calls.join(', ')}`, overrides.map(valueOf));
  let previous: Promise<unknown> = Promise.resolve();
  return (text, values) => {
    const result = previous.then(async () => {
      const [found] = (await execute(`SELECT ${CURRENT_SETTINGS}`)).rows as [
        Record<string, unknown>,
      ];
      await set(({ value }) => value);
      // After an error the transaction can only roll back, which puts the settings back too.
      const rows = await execute(text, values);
      await set(({ name }) => found[name]);
      return rows;
    });
    previous = result.catch(() => {});
    return result;
  };
}
