// Each connection counts tasks in rows of its own. While any transaction in the database is open,
// Postgres keeps every version of such a row, and each change of it has to pass them all. So a
// connection moves on to new rows after a number of changes, and housekeeping merges the old ones.

const CHANGES_PER_SLOT = 256;

const ADDED = 'SELECT owner, agent, state, 1 AS n FROM added';
const REMOVED = 'SELECT owner, agent, state, -1 AS n FROM removed';

export const counters = (s: string): string[] => [
  // The cache gives each connection a run of numbers of its own.
  `CREATE SEQUENCE ${s}.task_count_changes CACHE ${CHANGES_PER_SLOT}`,
  `ALTER TABLE ${s}.task_count ALTER slot TYPE bigint`,
  trigger(s, 'insert', ADDED),
  trigger(s, 'update', `${ADDED} UNION ALL ${REMOVED}`),
  trigger(s, 'delete', REMOVED),
];

/** The slot is a subquery, so that it is worked out once, and only if a count changes. */
const trigger = (
  s: string,
  operation: string,
  changes: string,
): string => `CREATE OR REPLACE FUNCTION ${s}.count_${operation}() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO ${s}.task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state,
    (SELECT ((nextval('${s}.task_count_changes') - 1) / ${CHANGES_PER_SLOT} << 32) + pg_backend_pid()), sum(n)
  FROM (${changes}) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $$`;
