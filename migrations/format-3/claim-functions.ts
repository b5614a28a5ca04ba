import {
  checkedTime,
  CLOCK,
  isNotPaused,
  PLANNED_ONCE,
  ROW,
  ROW_TYPE,
  withReadyHead,
} from './fragments.js';
import { lineFunctions } from './line-functions.js';

// How runs leave the queue. `claim_tasks_v3` chooses them, and calls a small function for each change.
//
// The choice is made in Postgres, since the limits of all replicas are counted under one lock. Made in
// TypeScript, it would hold that lock across round trips, and a frozen replica would stop every claim.

export const claimFunctions = (s: string): string[] => [
  ...lineFunctions(s),
  leaseTasks(s),
  claimTasks(s),
];

const CLAIMED = `TABLE (${ROW_TYPE}, watched boolean, "isSuspect" boolean, spans integer[], log text)`;

/**
 * Leases the `picked` tasks, each under its concurrency key in `picked_keys`, and logs that with the
 * entry `starting` or `resuming`. Those that are `small` come with their logs.
 */
const leaseTasks = (s: string): string => `CREATE FUNCTION ${s}.lease_tasks(
  picked uuid[], picked_keys text[], small uuid[], suspect_at integer,
  lease_prefix text, lease_ms integer, started_at timestamptz, starting text, resuming text
) RETURNS ${CLAIMED} ${PLANNED_ONCE} AS $$
#variable_conflict use_column
BEGIN
  -- A queued conversation is read as of this event, so its time must follow the claim's checks.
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
) RETURNS ${CLAIMED} ${PLANNED_ONCE} AS $$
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
        t.seq, t.replay_spans, t.is_retry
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
        holder := ${s}.line_in_conversation(c.id, picked);
      END IF;
      FOREACH line IN ARRAY array_remove(ARRAY[c_key, r_key], NULL) LOOP
        IF NOT rooms ? line THEN
          rooms := rooms || jsonb_build_object(line,
            ${s}.room_under(line, CASE WHEN line = c_key THEN k.concurrency ELSE k.rate END, clock));
        END IF;
        IF holder IS NULL AND ((rooms ->> line)::integer <= 0 OR EXISTS (SELECT FROM ${s}.task t
          WHERE t.held_by = line AND (t.turn, t.queued_at) >= (k.turn, k.queued_at)
            AND (t.turn, t.queued_at) < (c.turn, c.queued_at))) THEN
          holder := line;
        END IF;
      END LOOP;

      IF holder IS NOT NULL THEN
        PERFORM ${s}.hold_task(c.id, holder, c_key, r_key, clock);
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

  IF rooms <> '{}' THEN
    IF ${s}.advance_lines(rooms, advancing, slots, clock) THEN stopped := coalesce(stopped, 'more'); END IF;
  END IF;
  IF picked <> '{}' THEN
    RETURN QUERY SELECT * FROM ${s}.lease_tasks(picked, picked_keys, small, suspect_at,
      lease_prefix, lease_ms, started_at, starting, resuming);
  END IF;
  IF stopped IS NOT NULL THEN
    log := stopped;
    RETURN NEXT;
  END IF;
END $$`;
