import { CLOCK, mayBeRetried, OPEN_STATES, PLANNED_ONCE, wakeUp } from './fragments.js';

// How posts are stored and used up.
//
// No post is lost to a run that is just unloading. A post wakes its task under the lock of the
// task's row, and a run that unloads looks for posts while its write holds the same lock. Whichever
// comes second sees what the first did.

export const postFunctions = (s: string): string[] => [
  usePosts(s),
  settlePosts(s),
  makeRoom(s),
  postSignals(s),
];

/**
 * Takes posts out of a task's inbox. A post with a dedup key leaves an empty row behind, so that a
 * repeat is recognised.
 */
const usePosts = (s: string): string => `CREATE FUNCTION ${s}.use_posts(of_task uuid, ids bigint[])
RETURNS void ${PLANNED_ONCE} AS $$
BEGIN
  WITH dropped AS (
    DELETE FROM ${s}.inbox WHERE task_id = of_task AND NOT is_taken AND id = ANY(ids) AND dedup_key IS NULL
  )
  UPDATE ${s}.inbox SET is_taken = true, state = 'told', body = ''
  WHERE task_id = of_task AND NOT is_taken AND id = ANY(ids) AND dedup_key IS NOT NULL;
END $$`;

/**
 * The inbox's side of `write_tasks_v3`, for the changes that were written: it uses up posts, posts to
 * parents, and queues each task that would sleep on a post. It gives whether it queued any.
 */
const settlePosts = (s: string): string => `CREATE FUNCTION ${s}.settle_posts(
  ids uuid[], written uuid[], changes text, shift_ms float8
) RETURNS boolean ${PLANNED_ONCE} AS $$
DECLARE
  c record;
  queued boolean := false;
BEGIN
  FOR c IN SELECT ids[place] AS id, x.* FROM json_to_recordset(changes::json)
    AS x(place integer, taken bigint[], passed bigint[], notifies uuid, topics text[])
    WHERE ids[place] = ANY(written)
  LOOP
    IF c.passed IS NOT NULL THEN
      UPDATE ${s}.inbox SET state = 'passed'
      WHERE task_id = c.id AND NOT is_taken AND id = ANY(c.passed) AND state <> 'passed';
    END IF;
    IF c.taken IS NOT NULL THEN PERFORM ${s}.use_posts(c.id, c.taken); END IF;
    IF c.notifies IS NOT NULL THEN
      INSERT INTO ${s}.inbox (task_id, is_taken, at, topic, body)
      SELECT t.id, false, ${CLOCK}, 'child:' || c.id, 'null'
      FROM ${s}.task t WHERE t.id = c.notifies FOR KEY SHARE;
    END IF;
    IF c.topics IS NOT NULL AND EXISTS (
      SELECT FROM ${s}.inbox WHERE task_id = c.id AND NOT is_taken AND state <> 'passed' AND topic = ANY(c.topics)
    ) THEN
      UPDATE ${s}.task t SET ${wakeUp(s)} WHERE t.id = c.id;
      queued := true;
    END IF;
  END LOOP;
  RETURN queued;
END $$`;

/**
 * Makes room within a task's limits for a signal of `size` bytes, by dropping the oldest signals that
 * a wait has passed over. If those are not enough it drops none, and gives 'too many' or 'too large'.
 */
const makeRoom = (s: string): string => {
  const signals = `${s}.inbox WHERE task_id = of_task AND NOT is_taken AND topic LIKE 'signal:%'`;
  return `CREATE FUNCTION ${s}.make_room(
  of_task uuid, size integer, max_count integer, max_bytes integer
) RETURNS text ${PLANNED_ONCE} AS $$
DECLARE
  extra_count bigint;
  extra_bytes bigint;
  dropped bigint[] := '{}';
  passed record;
BEGIN
  SELECT count(*) + 1 - max_count, coalesce(sum(${s}.content_bytes(body)), 0) + size - max_bytes
  INTO extra_count, extra_bytes FROM ${signals};
  IF extra_count <= 0 AND extra_bytes <= 0 THEN RETURN NULL; END IF;
  LOOP
    -- One at a time, since a transaction of the app's keeps its locks, and another may hold some.
    SELECT id, ${s}.content_bytes(body) AS bytes INTO passed FROM ${signals}
      AND state = 'passed' AND id > coalesce(dropped[cardinality(dropped)], 0)
    ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN RETURN CASE WHEN extra_count > 0 THEN 'too many' ELSE 'too large' END; END IF;
    dropped := dropped || passed.id;
    extra_count := extra_count - 1;
    extra_bytes := extra_bytes - passed.bytes;
    EXIT WHEN extra_count <= 0 AND extra_bytes <= 0;
  END LOOP;
  PERFORM ${s}.use_posts(of_task, dropped);
  RETURN NULL;
END $$`;
};

/**
 * Stores signals, and gives each one's index as `place`, with what became of it. `locking` says how
 * the tasks' rows are locked:
 *
 * - 'wait': a single signal waits for the lock.
 * - 'skip': a batch must not wait, since it would hold up other signals and could deadlock. A
 *   signal whose task is locked gets no row.
 * - 'none': a transaction of the app's must hold no lock on a task. `wake_tasks_v3` wakes the task
 *   later.
 */
const postSignals = (s: string): string => `CREATE FUNCTION ${s}.post_signals_v3(
  ids uuid[], on_topics text[], keys uuid[], bodies text[], max_count integer, max_bytes integer,
  shift_ms float8, locking text
) RETURNS TABLE (place integer, result text, agent text, skill text) ${PLANNED_ONCE} AS $$
DECLARE
  task ${s}.task;
  waking uuid[] := '{}';
BEGIN
  -- An open transaction of the app's may have inserted the same key.
  IF locking = 'skip' THEN SET LOCAL lock_timeout = '10ms'; END IF;
  FOR n IN 1..cardinality(ids) LOOP
    IF locking = 'skip' THEN
      SELECT * INTO task FROM ${s}.task t WHERE t.id = ids[n] FOR NO KEY UPDATE SKIP LOCKED;
      CONTINUE WHEN NOT FOUND;
    ELSIF locking = 'wait' THEN SELECT * INTO task FROM ${s}.task t WHERE t.id = ids[n] FOR NO KEY UPDATE;
    ELSE SELECT * INTO task FROM ${s}.task t WHERE t.id = ids[n];
    END IF;
    place := n; agent := task.agent; skill := task.skill; result := NULL;
    IF task.id IS NULL THEN
      result := 'missing';
    ELSIF keys[n] IS NOT NULL THEN
      SELECT 'repeated' INTO result FROM ${s}.inbox WHERE dedup_key = keys[n];
    END IF;
    IF result IS NULL AND task.state <> ALL(${OPEN_STATES})
      AND NOT ${mayBeRetried('task')} THEN
      result := 'ended';
    END IF;
    IF result IS NULL THEN
      result := ${s}.make_room(task.id, ${s}.content_bytes(bodies[n]), max_count, max_bytes);
    END IF;
    IF result IS NULL THEN
      INSERT INTO ${s}.inbox (task_id, is_taken, at, state, topic, dedup_key, body)
      VALUES (task.id, false, ${CLOCK},
        CASE WHEN locking = 'none' THEN 'new' ELSE 'told' END, on_topics[n], keys[n], bodies[n])
      ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING;
      result := CASE WHEN NOT FOUND THEN 'repeated' WHEN task.run_state = 'running' THEN 'running'
        WHEN locking <> 'none' AND task.run_state = 'asleep' AND on_topics[n] = ANY(task.topics) THEN 'queued'
        ELSE 'stored' END;
      IF result = 'queued' THEN waking := waking || task.id; END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
  IF waking <> '{}' THEN UPDATE ${s}.task t SET ${wakeUp(s)} WHERE t.id = ANY(waking); END IF;
END $$`;
