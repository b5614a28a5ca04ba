import { headOf, lockLimits, PLANNED_ONCE } from './fragments.js';

// The lines in which tasks wait for a limit.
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

export const lineFunctions = (s: string): string[] => [
  moveLines(s),
  roomUnder(s),
  earlierTask(s),
  holdTask(s),
  advanceLines(s),
];

const SAFEGUARD = `clock + least(interval '30 s', greatest(interval '1 s', (now() - t.queued_at) / 10))`;

/**
 * Sets `head` to that of the skill whose limit has this key, such as `rate:agent/skill:hash`. A scan
 * that begins there skips what an old transaction keeps in the index. Other lines begin at turn 0.
 */
const findHead = (s: string, key: string): string => {
  const part = (n: number): string => `split_part(split_part(${key}, ':', 2), '/', ${n})`;
  return `SELECT * INTO head FROM ${headOf(s, part(1), part(2))} h`;
};

const FROM_HEAD = `(turn, queued_at) >= (head.turn, head.queued_at)`;

/** Puts the first `count` tasks of each line back in the queue, and gives whether there were any. */
const moveLines = (
  s: string,
): string => `CREATE FUNCTION ${s}.move_lines_v3(keys text[], count integer)
RETURNS boolean ${PLANNED_ONCE} AS $$
DECLARE
  key text;
  head record;
  moved boolean := false;
BEGIN
  ${lockLimits(s)};
  FOREACH key IN ARRAY keys LOOP
    ${findHead(s, 'key')};
    UPDATE ${s}.task SET run_state = 'queued', held_by = NULL, due_at = NULL WHERE id = ANY(ARRAY(
      SELECT id FROM ${s}.task WHERE held_by = key AND ${FROM_HEAD}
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
DECLARE
  head record;
BEGIN
  ${lockLimits(s)};
  IF of_key LIKE 'rate:%' THEN
    RETURN most - (SELECT count(*) FROM ${s}.rate_start WHERE key = of_key AND until > clock);
  END IF;
  ${findHead(s, 'of_key')};
  RETURN most - (SELECT count(*) FROM (SELECT FROM ${s}.task
    WHERE concurrency_key = of_key AND run_state = 'running' AND turn >= head.turn ORDER BY turn) runs);
END $$`;

/** The line of the latest task of its conversation that a task must wait for, if there is one. */
const earlierTask = (s: string): string => `CREATE FUNCTION ${s}.line_in_conversation(
  of_task uuid, starting uuid[]
) RETURNS text ${PLANNED_ONCE} AS $$
DECLARE
  own record;
BEGIN
  ${lockLimits(s)};
  SELECT context_id, owner, agent, created_at INTO own FROM ${s}.task WHERE id = of_task;
  RETURN (SELECT 'task:' || t.id FROM ${s}.task t
    WHERE t.context_id = own.context_id AND t.owner = own.owner AND t.agent = own.agent
      AND (t.state = 'TASK_STATE_WORKING' OR t.id = ANY(starting)
        OR t.state = 'TASK_STATE_SUBMITTED' AND (t.created_at, t.id) < (own.created_at, of_task))
    ORDER BY t.created_at DESC, t.id DESC LIMIT 1);
END $$`;

/** Moves a queued task into a line. If it has no keys of its own, it keeps those that it was counted under. */
const holdTask = (s: string): string => `CREATE FUNCTION ${s}.hold_task(
  of_task uuid, line text, c_key text, r_key text, clock timestamptz
) RETURNS void ${PLANNED_ONCE} AS $$
BEGIN
  UPDATE ${s}.task t SET run_state = 'held', held_by = line,
    due_at = CASE WHEN line LIKE 'task:%' THEN ${SAFEGUARD} ELSE clock + interval '1 hour' END,
    concurrency_key = coalesce(t.concurrency_key, c_key), rate_key = coalesce(t.rate_key, r_key)
  WHERE t.id = of_task;
END $$`;

/**
 * Moves the lines on after a claim, and gives whether any task was put back.
 *
 * `rooms` has the room that is left under each line that the claim met. Each line in `advancing`
 * puts back as many tasks as fit, up to `most`. The first task that stays in each line gets a
 * `due_at`: the time when its rate has room again, or else the safeguard.
 */
const advanceLines = (s: string): string => `CREATE FUNCTION ${s}.advance_lines(
  rooms jsonb, advancing text[], most integer, clock timestamptz
) RETURNS boolean ${PLANNED_ONCE} AS $$
DECLARE
  line text;
  room integer;
  head record;
  moved boolean := false;
BEGIN
  FOR line, room IN SELECT r.key, r.value::integer FROM jsonb_each_text(rooms) r LOOP
    IF room > 0 AND line = ANY(advancing) THEN
      IF ${s}.move_lines_v3(ARRAY[line], least(room, most)) THEN moved := true; END IF;
    END IF;
    ${findHead(s, 'line')};
    UPDATE ${s}.task t SET due_at = least(t.due_at, coalesce(
      CASE WHEN room <= 0 THEN (SELECT r.until FROM ${s}.rate_start r
        WHERE r.key = line AND r.until > clock ORDER BY r.until LIMIT 1) END,
      ${SAFEGUARD}))
    WHERE t.id = (SELECT id FROM ${s}.task WHERE held_by = line AND ${FROM_HEAD}
      ORDER BY turn, queued_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED);
  END LOOP;
  RETURN moved;
END $$`;
