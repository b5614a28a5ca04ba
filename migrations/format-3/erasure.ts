import { PLANNED_ONCE } from './fragments.js';

// What it takes to delete a task's tree and leave nothing of it, and to add up its tokens.

export const erasure = (s: string): string[] => [...remoteJobs(s), ...audit(s), usageBelow(s)];

/** The `used` entries of the tasks below one, at any depth. */
const usageBelow = (s: string): string => `CREATE FUNCTION ${s}.usage_below(of_task uuid)
RETURNS TABLE (id uuid, body text) STABLE ${PLANNED_ONCE} AS $$
BEGIN
  RETURN QUERY WITH RECURSIVE below AS (
    SELECT t.id FROM ${s}.task t WHERE t.parent_id = of_task UNION ALL
    SELECT child.id FROM below b, LATERAL (SELECT t.id FROM ${s}.task t WHERE t.parent_id = b.id OFFSET 0) child
  ) SELECT b.id, used.body FROM below b,
    LATERAL (SELECT e.body FROM ${s}.event e WHERE e.task_id = b.id AND e.kind = 'used' OFFSET 0) used;
END $$`;

/** One row for each job about a task's remote delegations, under the job's id. A new schema has no jobs yet. */
const remoteJobs = (s: string): string[] => [
  `CREATE TABLE ${s}.remote_job (
  task_id uuid REFERENCES ${s}.task ON DELETE CASCADE,
  id uuid,
  queued_at timestamptz NOT NULL DEFAULT now(),
  is_cancel boolean NOT NULL,
  PRIMARY KEY (task_id, id)
)`,
  `DO $$
BEGIN
  IF to_regclass('${s}.job') IS NULL THEN RETURN; END IF;
  INSERT INTO ${s}.remote_job (task_id, id, queued_at, is_cancel)
  SELECT t.id, j.id, j.created_on, j.data ->> 'type' IS DISTINCT FROM 'followRemote'
  FROM ${s}.job j JOIN ${s}.task t ON t.id = (j.data ->> 'taskId')::uuid
  WHERE j.name IN ('remote_cancels', 'delegation_work') AND j.state <= 'active';
END $$`,
];

// The details are edited as text, since Postgres's JSON functions refuse a NUL or a lone surrogate.
// A quote inside a JSON string is escaped, so no value can pass for a key.
const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const FILTER = ',"filter":([{].*[}])[}]$';

/**
 * Earlier releases recorded a vote's reason, which its approval has too, and a bulk action's whole
 * filter. The names of the filter's fields stay. A task that was purged by its caller loses that id.
 */
const audit = (s: string): string[] => [
  `UPDATE ${s}.audit SET details = regexp_replace(details, ',"reason":${JSON_STRING}', '')
WHERE action IN ('approval.vote', 'approval.override') AND details LIKE '%,"reason":%'`,
  `UPDATE ${s}.audit SET details = regexp_replace(details, ',"callerId":${JSON_STRING}', '')
WHERE task_id IN (
  SELECT task_id FROM ${s}.audit WHERE action = 'task.delete' AND substring(details FROM '${FILTER}') ~ '[{,]"caller":')`,
  `UPDATE ${s}.audit SET details = regexp_replace(details, '${FILTER}', ',"filter":' || to_json(ARRAY(
  SELECT field[1] FROM regexp_matches(substring(details FROM '${FILTER}'), '[{,]"([[:alpha:]]+)":', 'g') field
)) || '}') WHERE details ~ '${FILTER}'`,
];
