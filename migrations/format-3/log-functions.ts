import { BETWEEN, UNINDEXED_EVENTS } from './event-columns.js';
import { PLANNED_ONCE, ROW, ROW_TYPE } from './fragments.js';

// How logs are read, on top of `read_log` and `first_shown` in `event-columns.ts`.

export const logFunctions = (s: string): string[] => [
  readPastRounds(s),
  findTasks(s),
  readSpans(s),
  spanBytes(s),
];

const stampAt = (s: string, seq: string): string =>
  `(SELECT (extract(epoch FROM e.at) * 1e6)::bigint FROM ${s}.event e WHERE e.task_id = ids[n] AND e.seq = ${seq})`;

/**
 * Reads tasks by id. A task is found only if it belongs to the given owner, or if that is '*'. Each
 * row has the task's index in `ids` as `place`, its log as `read_log` gives it, and the caller's
 * messages in its inbox as `unread`.
 *
 * - `hidden` lists the kinds of entry to leave out, separated by commas. The special value `rounds`
 *   leaves out the steps and rounds of a task that has been through a loop, and nothing of any
 *   other.
 * - If several tasks are read, a large log is null, so that it cannot hold up the others.
 * - `afters` says how much of each log the reader has cached, and `stamps` the time of its last
 *   cached event. If the stored event has another time, as after a fail-over that lost commits, the
 *   whole log is given, with `after` 0.
 */
const findTasks = (s: string): string => `CREATE FUNCTION ${s}.find_tasks_v3(
  ids uuid[], agents text[], owners text[], hidden text[], histories integer[],
  afters integer[], stamps bigint[], uptos integer[], stamp_from integer
) RETURNS TABLE (place integer, ${ROW_TYPE}, "isDue" boolean, "lacksRounds" boolean, after integer, stamp bigint, log text,
  unread text[])
STABLE ${PLANNED_ONCE} AS $$
DECLARE
  upto integer;
  is_attached boolean;
  spans integer[];
  kinds text[];
  shown_from integer;
BEGIN
  FOR n IN 1..cardinality(ids) LOOP
    SELECT n, ${ROW}, t.run_state IN ('queued', 'held') OR (t.due_at <= now()) IS TRUE,
      hidden[n] = 'rounds' AND t.replay_spans IS NOT NULL, t.attached, t.replay_spans
    INTO place, id, "contextId", agent, skill, "callerId", owner, state, seq, "statusSeq", lease,
      "parentId", undo, "isDue", "lacksRounds", is_attached, spans
    FROM ${s}.task t
    WHERE t.id = ids[n] AND (owners[n] = '*' OR t.owner = owners[n] AND t.agent = agents[n]);
    CONTINUE WHEN NOT FOUND;
    upto := least(seq, uptos[n]);
    after := coalesce(afters[n], 0);
    log := NULL;
    stamp := NULL;
    unread := NULL;
    IF is_attached AND uptos[n] IS NULL THEN
      SELECT array_agg(i.body ORDER BY i.id) INTO unread FROM ${s}.inbox i
      WHERE i.task_id = ids[n] AND NOT i.is_taken AND i.topic = 'message';
    END IF;
    IF after > 1 THEN
      IF stamps[n] IS DISTINCT FROM ${stampAt(s, 'after')} THEN after := 0; END IF;
    END IF;
    IF cardinality(ids) = 1 OR upto - after <= 1000 AND 262144 >= (
      SELECT coalesce(sum(octet_length(e.body)), 0) FROM ${s}.event e
      WHERE e.task_id = ids[n] AND e.seq > after AND e.seq <= upto
    ) THEN
      kinds := CASE WHEN "lacksRounds" THEN '{step,looped}' ELSE string_to_array(hidden[n], ',') END;
      shown_from := CASE WHEN histories[n] IS NOT NULL THEN ${s}.first_shown(id, upto, histories[n]) END;
      IF spans IS NOT NULL AND kinds @> '{step,looped}' AND upto - after > ${UNINDEXED_EVENTS} THEN
        log := ${s}.read_past_rounds(id, spans, after, upto, kinds, shown_from);
      ELSE
        log := ${s}.read_log(id, after, upto, kinds, shown_from, false);
      END IF;
      IF after > 0 OR octet_length(log) >= stamp_from THEN stamp := ${stampAt(s, 'upto')}; END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
END $$`;

/**
 * As `read_log`, for a task that has looped and a reader that hides steps and rounds. What lies between
 * its replay `spans` are finished rounds, which it reads through their index.
 */
const readPastRounds = (s: string): string => `CREATE FUNCTION ${s}.read_past_rounds(
  of_task uuid, spans integer[], after integer, upto integer, hidden text[], shown_from integer
) RETURNS text STABLE ${PLANNED_ONCE} AS $$
DECLARE
  parts text[] := '{}';
  rounds_from integer;
  rounds_upto integer;
BEGIN
  FOR n IN 2..cardinality(spans) - 1 BY 2 LOOP
    rounds_from := greatest(spans[n], after, ${UNINDEXED_EVENTS});
    rounds_upto := least(spans[n + 1], upto);
    CONTINUE WHEN rounds_from >= rounds_upto;
    parts := parts || ${s}.read_log(of_task, after, rounds_from, hidden, shown_from, false)
      || ${s}.read_shown(of_task, rounds_from, rounds_upto, hidden, shown_from, false);
    after := rounds_upto;
  END LOOP;
  parts := parts || ${s}.read_log(of_task, after, upto, hidden, shown_from, false);
  RETURN array_to_string(array_remove(parts, ''), ${BETWEEN});
END $$`;

/** The entries in a task's `replay_spans`, as far as the event `upto`, as `read_log` gives them. */
const readSpans = (s: string): string => `CREATE FUNCTION ${s}.read_spans(
  of_task uuid, spans integer[], upto integer
) RETURNS text STABLE ${PLANNED_ONCE} AS $$
DECLARE
  parts text[] := '{}';
BEGIN
  FOR n IN 1..cardinality(spans) BY 2 LOOP
    parts := parts || ${s}.read_log(of_task, spans[n], least(spans[n + 1], upto), '{}', NULL, false);
  END LOOP;
  RETURN array_to_string(array_remove(parts, ''), ${BETWEEN});
END $$`;

/** The stored size of the entries in those spans. A span whose end is null has all that follow. */
const spanBytes = (s: string): string => `CREATE FUNCTION ${s}.span_bytes(
  of_task uuid, spans integer[], upto integer
) RETURNS bigint STABLE ${PLANNED_ONCE} AS $$
DECLARE
  bytes bigint := 0;
BEGIN
  FOR n IN 1..cardinality(spans) BY 2 LOOP
    bytes := bytes + (SELECT coalesce(sum(octet_length(body)), 0) FROM ${s}.event
      WHERE task_id = of_task AND seq > spans[n] AND seq <= least(spans[n + 1], upto));
  END LOOP;
  RETURN bytes;
END $$`;
