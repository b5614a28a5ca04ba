import {
  CLOCK,
  headOf,
  isNotPaused,
  laneOf,
  nextTurn,
  OPEN_STATES,
  PLANNED_ONCE,
  queueLock,
  withReadyHead,
} from './fragments.js';

// How tasks join the queue.

export const queueFunctions = (s: string): string[] => [turns(s), wakeTasks(s)];

/**
 * Gives a task its turn. A skill's queue is served in the order of turns, and each lane has at most
 * one task in each turn. A task gets the turn after its lane's last or, if its lane is empty, the
 * turn after the one being served. So with 5,000 tasks of one tenant in turns 1 to 5,000, another
 * tenant's first task gets turn 2.
 *
 * A transaction of the app's above READ COMMITTED has an old snapshot, and cannot see where the
 * queue now begins. Its tasks get turn 0, and the poll that finds them gives them real turns.
 */
const turns = (s: string): string => `CREATE FUNCTION ${s}.next_turn(
  of_agent text, of_skill text, lane text, limit_key text
) RETURNS bigint ${PLANNED_ONCE} AS $$
DECLARE
  head record;
BEGIN
  IF current_setting('transaction_isolation') NOT LIKE 'read %' THEN RETURN 0; END IF;
  PERFORM pg_advisory_xact_lock_shared(${queueLock(s, 'of_agent', 'of_skill')});
  SELECT * INTO head FROM ${headOf(s, 'of_agent', 'of_skill')} h;
  RETURN 1 + greatest(head.turn,
    least(
      (SELECT turn FROM ${s}.task WHERE agent = of_agent AND skill = of_skill AND run_state = 'queued'
        AND (turn, queued_at) >= (head.turn, head.queued_at) ORDER BY turn, queued_at LIMIT 1),
      (SELECT turn FROM ${s}.task WHERE held_by = limit_key AND turn >= head.turn ORDER BY turn LIMIT 1)),
    (SELECT turn FROM ${s}.task WHERE ${laneOf('')} = lane AND agent = of_agent AND skill = of_skill
      AND run_state IN ('queued', 'held') AND turn > head.turn ORDER BY turn DESC LIMIT 1));
END $$`;

/**
 * Tells tasks of their new posts, and queues those that are due. It gives whether there is more to
 * do, whether one of `skills` has a task ready, when the next task is due, and the clock.
 *
 * A parent is replayed each time that it wakes. So the news of a child wakes it 2 ms later for each
 * child that is still open, up to 1.5 s, and their results come to it together.
 */
const wakeTasks = (s: string): string => `CREATE FUNCTION ${s}.wake_tasks_v3(
  skills text, shift_ms float8,
  OUT "hasMore" boolean, OUT "isReady" boolean, OUT "dueInMs" float8, OUT "nowMs" float8
) ${PLANNED_ONCE} AS $$
DECLARE
  clock timestamptz := ${CLOCK};
  posted uuid[] := ARRAY(SELECT task_id FROM ${s}.inbox WHERE state = 'new' LIMIT 2000);
  locked uuid[];
BEGIN
  "hasMore" := false;
  IF posted <> '{}' THEN
    locked := ARRAY(SELECT id FROM ${s}.task WHERE id = ANY(posted) FOR NO KEY UPDATE SKIP LOCKED);
    "hasMore" := cardinality(posted) = 2000 OR NOT locked @> posted;
    WITH told AS (
      UPDATE ${s}.inbox SET state = 'told' WHERE task_id = ANY(locked) AND NOT is_taken AND state = 'new'
      RETURNING task_id, topic
    )
    UPDATE ${s}.task t SET due_at = least(t.due_at, clock + CASE WHEN p.of_children THEN (
      SELECT count(*) * interval '2 ms' FROM (
        SELECT FROM ${s}.task c WHERE c.parent_id = t.id AND c.state = ANY(${OPEN_STATES}) LIMIT 750
      ) open
    ) ELSE interval '0' END)
    FROM (
      SELECT task_id, array_agg(topic) AS topics, bool_and(topic LIKE 'child:%') AS of_children
      FROM told GROUP BY task_id
    ) p
    WHERE t.id = ANY(locked) AND t.id = p.task_id AND t.run_state = 'asleep' AND t.topics && p.topics COLLATE "default";
  END IF;

  locked := ARRAY(SELECT id FROM ${s}.task WHERE due_at <= clock
    ORDER BY due_at LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED);
  IF locked <> '{}' THEN
    UPDATE ${s}.task t SET run_state = 'queued', queued_at = coalesce(t.queued_at, now()),
      due_at = NULL, held_by = NULL, topics = NULL, waits = NULL,
      turn = CASE WHEN t.run_state = 'asleep' THEN ${nextTurn(s)} ELSE t.turn END
    WHERE t.id = ANY(locked);
  END IF;

  locked := ARRAY(SELECT t.id FROM json_to_recordset(skills::json) AS k(agent text, skill text), LATERAL (
    SELECT id FROM ${s}.task WHERE agent = k.agent AND skill = k.skill AND run_state = 'queued' AND turn = 0
    ORDER BY queued_at LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED) t);
  IF locked <> '{}' THEN
    UPDATE ${s}.task t SET turn = ${nextTurn(s, 't.', 't.is_retry')} WHERE t.id = ANY(locked);
    "hasMore" := "hasMore" OR cardinality(locked) >= 1000;
  END IF;

  "isReady" := EXISTS (
    SELECT FROM json_to_recordset(skills::json) AS k(agent text, skill text), ${withReadyHead(s, 'k')}
    WHERE ${isNotPaused(s, 'k')});
  "nowMs" := extract(epoch FROM clock_timestamp()) * 1000;
  "dueInMs" := (SELECT extract(epoch FROM due_at) * 1000 - "nowMs" - shift_ms FROM ${s}.task
    WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1);
END $$`;
