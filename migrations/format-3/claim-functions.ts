import {
  checkedTime,
  CLOCK,
  isNotPaused,
  lockLimits,
  PLANNED_ONCE,
  ROW,
  ROW_TYPE,
  withReadyHead,
} from './fragments.js';

// How runs leave the queue.
//
// A task that a limit stops is moved out of the queue into that limit's line (`held_by`), so that
// later claims do not meet it again. The first tasks of a line are put back when a run under that
// limit ends, or when another task of the line starts. As a safeguard, the first task also has a
// time (`due_at`) at which it is put back anyway. Limits are counted and lines are moved under one
// lock, so that no number of replicas can exceed a limit.
//
// The line `task:<id>` holds the tasks that wait for one earlier task of their conversation. It is
// moved only once, when that task is done, so it is put back whole, and each task in it has the
// safeguard.

export const claimFunctions = (s: string): string[] => [moveLines(s), roomUnder(s), claimTasks(s)];

const SAFEGUARD = `clock + least(interval '30 s', greatest(interval '1 s', (now() - t.queued_at) / 10))`;

/** Puts the first `count` tasks of each line back in the queue, and gives whether there were any. */
const moveLines = (
  s: string,
): string => `CREATE FUNCTION ${s}.move_lines_v3(keys text[], count integer)
RETURNS boolean ${PLANNED_ONCE} AS $$
DECLARE
  key text;
  moved boolean := false;
BEGIN
  ${lockLimits(s)};
  FOREACH key IN ARRAY keys LOOP
    UPDATE ${s}.task SET run_state = 'queued', held_by = NULL, due_at = NULL WHERE id = ANY(ARRAY(
      SELECT id FROM ${s}.task WHERE held_by = key
      ORDER BY turn, queued_at LIMIT CASE WHEN key NOT LIKE 'task:%' THEN count END
      FOR NO KEY UPDATE SKIP LOCKED));
    moved := moved OR FOUND;
  END LOOP;
  RETURN moved;
END $$`;

/** How many more runs a limit allows now. */
const roomUnder = (s: string): string => `CREATE FUNCTION ${s}.room_under(
  of_key text, most integer, clock timestamptz
) RETURNS integer ${PLANNED_ONCE} AS $$
BEGIN
  ${lockLimits(s)};
  IF of_key LIKE 'rate:%' THEN
    RETURN most - (SELECT count(*) FROM ${s}.rate_start WHERE key = of_key AND until > clock);
  END IF;
  RETURN most - (SELECT count(*) FROM ${s}.task WHERE concurrency_key = of_key AND run_state = 'running');
END $$`;

/**
 * Leases up to `slots` queued tasks of these skills, in the order of their turns.
 *
 * - A task comes with its log if that is small. A larger one is read separately, since the replica
 *   may have most of it cached. Of a task with `replay_spans`, only those spans count as its log.
 * - The logs may have `bytes` in all. With `one_anyway`, the first may be larger than that.
 * - A task with `suspect_at` crashes is a suspect. At most `suspects` of those are taken.
 * - A last row with no id says why the call stopped early: 'more' if another call may find more
 *   tasks, and 'memory' if the next task is too large.
 */
const claimTasks = (s: string): string => `CREATE FUNCTION ${s}.claim_tasks_v3(
  skills text, slots integer, bytes bigint, one_anyway boolean, suspect_at integer, suspects integer,
  lease_prefix text, lease_ms integer, shift_ms float8, started_at timestamptz, starting text, resuming text
) RETURNS TABLE (${ROW_TYPE}, watched boolean, "isSuspect" boolean, spans integer[], log text)
${PLANNED_ONCE} AS $$
#variable_conflict use_column
DECLARE
  clock timestamptz;
  k record;
  c record;
  quota integer;
  size bigint;
  c_key text;
  r_key text;
  line text;
  holder text;
  rooms jsonb := '{}';
  advancing text[] := '{}';
  picked uuid[] := '{}';
  small uuid[] := '{}';
  picked_keys text[] := '{}';
  stopped text;
BEGIN
  FOR k IN
    SELECT x.*, head.turn, head.queued_at, count(*) OVER () - row_number() OVER () + 1 AS skills_left
    FROM json_to_recordset(skills::json)
      AS x(agent text, skill text, concurrency integer, rate integer, per_ms float8), ${withReadyHead(s, 'x')}
    WHERE ${isNotPaused(s, 'x')}
  LOOP
    quota := ceil((slots - cardinality(picked))::numeric / k.skills_left);
    FOR c IN
      SELECT t.id, t.state, t.turn, t.queued_at, t.crashes, t.in_order, t.concurrency_key, t.rate_key,
        t.context_id, t.owner, t.created_at, t.seq, t.replay_spans, t.is_retry
      FROM ${s}.task t WHERE t.agent = k.agent AND t.skill = k.skill AND t.run_state = 'queued'
        AND (t.turn, t.queued_at) >= (k.turn, k.queued_at)
      ORDER BY t.turn, t.queued_at
      LIMIT quota + CASE WHEN coalesce(k.concurrency, k.rate) IS NULL THEN 0 ELSE 200 END
      FOR NO KEY UPDATE SKIP LOCKED
    LOOP
      EXIT WHEN quota = 0;
      clock := ${CLOCK};
      -- A task from before its skill had the limit has no key, and counts under the skill's.
      c_key := CASE WHEN k.concurrency IS NOT NULL
        THEN coalesce(c.concurrency_key, 'concurrency:' || k.agent || '/' || k.skill) END;
      r_key := CASE WHEN k.rate IS NOT NULL AND (c.state = 'TASK_STATE_SUBMITTED' OR c.is_retry)
        THEN coalesce(c.rate_key, 'rate:' || k.agent || '/' || k.skill) END;
      holder := NULL;
      -- A limit that a deploy took away may have left a line.
      FOREACH line IN ARRAY array_remove(ARRAY[CASE WHEN k.concurrency IS NULL THEN c.concurrency_key END,
        CASE WHEN k.rate IS NULL THEN c.rate_key END], NULL)
      LOOP
        rooms := rooms || jsonb_build_object(line, slots);
        advancing := advancing || line;
      END LOOP;

      IF c.crashes >= suspect_at AND suspects = 0 THEN
        holder := 'suspect';
      ELSIF c.in_order AND c.state = 'TASK_STATE_SUBMITTED' THEN
        ${lockLimits(s)};
        holder := (SELECT 'task:' || t.id FROM ${s}.task t
          WHERE t.context_id = c.context_id AND t.owner = c.owner AND t.agent = k.agent
            AND (t.state = 'TASK_STATE_WORKING' OR t.id = ANY(picked)
              OR t.state = 'TASK_STATE_SUBMITTED' AND (t.created_at, t.id) < (c.created_at, c.id))
          ORDER BY t.created_at DESC, t.id DESC LIMIT 1);
      END IF;
      FOREACH line IN ARRAY array_remove(ARRAY[c_key, r_key], NULL) LOOP
        IF NOT rooms ? line THEN
          rooms := rooms || jsonb_build_object(line,
            ${s}.room_under(line, CASE WHEN line = c_key THEN k.concurrency ELSE k.rate END, clock));
        END IF;
        IF holder IS NULL AND ((rooms ->> line)::integer <= 0 OR EXISTS (SELECT FROM ${s}.task t
          WHERE t.held_by = line AND (t.turn, t.queued_at) < (c.turn, c.queued_at))) THEN
          holder := line;
        END IF;
      END LOOP;

      IF holder IS NOT NULL THEN
        UPDATE ${s}.task t SET run_state = 'held', held_by = holder,
          due_at = CASE WHEN holder LIKE 'task:%' THEN ${SAFEGUARD} ELSE clock + interval '1 hour' END,
          concurrency_key = coalesce(t.concurrency_key, c_key), rate_key = coalesce(t.rate_key, r_key)
        WHERE t.id = c.id;
        -- If one limit holds this task back, its room under the other limit goes to the next task
        -- in that line.
        advancing := advancing || array_remove(ARRAY[c_key, r_key], NULL);
        IF NOT rooms ? holder THEN rooms := rooms || jsonb_build_object(holder, 0); END IF;
        stopped := coalesce(stopped, 'more');
        CONTINUE;
      END IF;

      IF c.replay_spans IS NULL THEN
        size := (SELECT sum(octet_length(e.body)) FROM ${s}.event e WHERE e.task_id = c.id);
      ELSE
        size := ${s}.span_bytes(c.id, c.replay_spans, c.seq);
      END IF;
      IF size > bytes AND NOT (one_anyway AND picked = '{}') THEN
        stopped := 'memory';
        EXIT;
      END IF;
      bytes := bytes - size;
      quota := quota - 1;
      picked := picked || c.id;
      IF size < 4096 THEN small := small || c.id; END IF;
      picked_keys := array_append(picked_keys, c_key);
      IF c.crashes >= suspect_at THEN
        suspects := suspects - 1;
        rooms := rooms || '{"suspect": 0}';
      END IF;
      FOREACH line IN ARRAY array_remove(ARRAY[c_key, r_key], NULL) LOOP
        rooms := rooms || jsonb_build_object(line, (rooms ->> line)::integer - 1);
        advancing := advancing || line;
      END LOOP;
      IF r_key IS NOT NULL THEN
        -- A little longer than the window, since the skill starts a moment after its claim.
        INSERT INTO ${s}.rate_start VALUES (r_key, ${CLOCK} + (k.per_ms + least(50, k.per_ms / 20)) * interval '1 ms');
      END IF;
    END LOOP;
    IF quota = 0 THEN stopped := coalesce(stopped, 'more'); END IF;
  END LOOP;

  FOR line, quota IN SELECT r.key, r.value::integer FROM jsonb_each_text(rooms) r LOOP
    IF quota > 0 AND line = ANY(advancing) AND ${s}.move_lines_v3(ARRAY[line], least(quota, slots)) THEN
      stopped := coalesce(stopped, 'more');
    END IF;
    UPDATE ${s}.task t SET due_at = least(t.due_at, coalesce(
      CASE WHEN quota <= 0 THEN (SELECT r.until FROM ${s}.rate_start r
        WHERE r.key = line AND r.until > clock ORDER BY r.until LIMIT 1) END,
      ${SAFEGUARD}))
    WHERE t.id = (SELECT h.id FROM ${s}.task h WHERE h.held_by = line
      ORDER BY h.turn, h.queued_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED);
  END LOOP;

  IF picked <> '{}' THEN
    -- A queued conversation is read as of this event, so its time must follow the checks above.
    INSERT INTO ${s}.event (task_id, at, seq, kind, body)
    SELECT t.id, clock_timestamp(), t.seq + 1, 'claimed',
      CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN starting ELSE resuming END
    FROM ${s}.task t WHERE t.id = ANY(picked);
    RETURN QUERY UPDATE ${s}.task t SET
      seq = t.seq + 1,
      status_seq = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN t.seq + 1 ELSE t.status_seq END,
      updated_at = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN ${checkedTime('started_at')} ELSE t.updated_at END,
      state = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN 'TASK_STATE_WORKING' ELSE t.state END,
      lease = (lease_prefix || substr(gen_random_uuid()::text, length(lease_prefix) + 1))::uuid,
      leased_at = now(),
      lease_expires_at = clock_timestamp() + lease_ms * interval '1 ms',
      concurrency_key = coalesce(picked_keys[array_position(picked, t.id)], t.concurrency_key),
      run_state = 'running', queued_at = NULL
    WHERE t.id = ANY(picked)
    RETURNING ${ROW}, t.watched, t.crashes >= suspect_at, t.replay_spans,
      CASE WHEN t.id <> ALL(small) THEN NULL
        WHEN t.replay_spans IS NOT NULL THEN ${s}.read_spans(t.id, t.replay_spans, t.seq)
        ELSE ${s}.read_log(t.id, 0, t.seq, '{}', NULL, false) END;
  END IF;
  IF stopped IS NOT NULL THEN
    log := stopped;
    RETURN NEXT;
  END IF;
END $$`;
