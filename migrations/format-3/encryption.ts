import { PLANNED_ONCE } from './fragments.js';

// What Postgres knows of encryption. It never has a key. An encrypted value is stored as "~", its
// key's id, "." and base64: see `src/store/encryption/data-key.ts`.

export const encryption = (s: string): string[] => [
  // The keys that the entries of a task's log are encrypted with.
  `ALTER TABLE ${s}.task ADD key_ids text[]`,
  `CREATE INDEX task_by_keys ON ${s}.task (key_ids, id) WHERE key_ids IS NOT NULL`,
  `ALTER TABLE ${s}.heartbeat ADD key_ids text[] NOT NULL DEFAULT '{}'`,
  // The secret that keys the hashes which tasks share, once under each key that a replica has listed.
  `CREATE TABLE ${s}.hash_secret (
  id uuid,
  key_id text COLLATE "C",
  sealed text NOT NULL,
  PRIMARY KEY (id, key_id)
)`,
  ...SEALED.map(
    ([table, column]) => `CREATE INDEX ${table}_${column}_by_key ON ${s}.${table}
((${headerOf(column)}), task_id) WHERE ${isSealed(column)}`,
  ),
  contentBytes(s),
];

/** It names tables that later parts of the migration may still change, so it comes last. */
export const keysInUse = (s: string): string[] => [
  `CREATE FUNCTION ${s}.keys_in_use() RETURNS TABLE (header text, "taskId" uuid)
STABLE ${PLANNED_ONCE} AS $$
BEGIN
  RETURN QUERY SELECT '~' || unnest(k.value), k.latest FROM (${distinct(`${s}.task`, 'key_ids', 'id', 'key_ids IS NOT NULL')}) k;
${SEALED.map(
  ([table, column]) =>
    `  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (${distinct(`${s}.${table}`, headerOf(column), 'task_id', isSealed(column))}) k;`,
).join('\n')}
END $$`,
];

/** Each column outside the log that may hold encrypted values. */
const SEALED: [table: string, column: string][] = [
  ['approval', 'content'],
  ['approval', 'votes'],
  ['credential', 'sealed'],
  ['inbox', 'body'],
  ['push_config', 'sealed'],
  ['receipt', 'result'],
  ['webhook_delivery', 'last_error'],
];

/** What comes before a value's first ".": its key's id, or the header of a secret that is a JWE. */
const headerOf = (column: string): string =>
  `split_part(substr(${column}, 1, 80), '.', 1) COLLATE "C"`;

const isSealed = (column: string): string =>
  `substr(${column}, 1, 1) ${column === 'sealed' ? `<> '{'` : `= '~'`}`;

/** Each value of an indexed expression with its latest task. It steps through the index from one to the next. */
const distinct = (table: string, value: string, taskId: string, where: string): string => {
  const last = (below: string): string => `SELECT ${value}, ${taskId} FROM ${table}
      WHERE ${where}${below} ORDER BY 1 DESC, 2 DESC LIMIT 1`;
  return `
    WITH RECURSIVE found(value, latest) AS ((${last('')})
    UNION ALL SELECT next.* FROM found, LATERAL (${last(` AND ${value} < found.value`)}) next
  ) SELECT * FROM found`;
};

/** The size of a value in the clear, which is what limits count. Encryption adds 10 characters and 29 bytes. */
const contentBytes = (s: string): string => `CREATE FUNCTION ${s}.content_bytes(stored text)
RETURNS integer LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN substr(stored, 1, 1) = '~' THEN (octet_length(stored) - 10) * 3 / 4 - 29
    ELSE octet_length(stored) END
$$`;
