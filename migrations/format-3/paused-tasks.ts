// Release 1 kept nothing of a question on its task's row, and its deadline was a job.
//
// Postgres's JSON operators refuse a text with \u0000 or a lone surrogate anywhere in it. So each
// `\u` is masked while the entry is taken apart, and is put back in the question's name.
const ESCAPE = String.raw`'\u'`;
const MASKED = `'\\u005cu'`;

/** Gives each such task the time, the topic and the wait that a sleeping task has. */
export const pausedTasks = (s: string): string[] => [
  `WITH asked AS MATERIALIZED (
  SELECT t.id, replace(e.body, ${ESCAPE}, ${MASKED})::json AS entry
  FROM ${s}.task t JOIN ${s}.event e ON e.task_id = t.id AND e.seq = t.seq
  WHERE t.state IN ('TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_AUTH_REQUIRED')
    AND t.lease IS NULL AND t.queued_at IS NULL AND t.waits IS NULL AND e.kind = 'suspended'
), question AS MATERIALIZED (
  SELECT id, entry #> '{suspension,id}' AS suspension_id, entry #>> '{suspension,expiresAt}' AS until,
    replace((entry #> '{suspension,name}')::text, ${MASKED}, ${ESCAPE}) AS name,
    'answer:' || coalesce(entry #>> '{status,message,messageId}', entry #>> '{suspension,id}') AS topic
  FROM asked
)
UPDATE ${s}.task t SET
  due_at = least(t.due_at, CASE WHEN q.until ~ '^[0-9]{4}-' THEN q.until::timestamptz END),
  topics = ARRAY[q.topic],
  waits = concat('[{"name":', q.name, ',"kind":"question","topic":', to_json(q.topic),
    ',"until":' || to_json(q.until)::text, ',"details":{"suspensionId":', q.suspension_id, '}}]')
FROM question q WHERE t.id = q.id`,
];
