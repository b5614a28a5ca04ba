// What it takes to delete a task and leave nothing of it.

export const erasure = (s: string): string[] => [...remoteJobs(s), ...audit(s)];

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
