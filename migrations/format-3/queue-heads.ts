import { headOf, PLANNED_ONCE, queueLock } from './fragments.js';

// Where each skill's queue begins.
//
// A claimed task stays in the queue's indexes for as long as any older transaction in the database
// is open, such as a backup's, and a scan from the start would read every one of those. So scans
// start at the skill's head, before which no task is queued, held, or running under a `concurrency`.
// A head only moves forward, and each move is a new row: the newest is found at once, however many
// old ones Postgres still keeps.
//
// No task may join the queue before the head. Whoever gives out a turn shares the skill's lock until
// its commit, and the head moves only when nobody holds that.

export const queueHeads = (s: string): string[] => [
  `CREATE TABLE ${s}.queue_head (
  agent text COLLATE "C",
  skill text COLLATE "C",
  turn bigint,
  queued_at timestamptz,
  PRIMARY KEY (agent, skill, turn, queued_at)
)`,
  `CREATE INDEX task_limited ON ${s}.task (agent, skill, turn, (${LIMITED_AT})) WHERE ${IS_LIMITED}`,
  moveHead(s),
];

const IS_LIMITED = `(run_state = 'held' OR run_state = 'running' AND concurrency_key IS NOT NULL)`;

/**
 * A running task keeps its turn. For the head's position, it counts as the last task of that turn.
 */
const LIMITED_AT = `coalesce(queued_at, 'infinity')`;

const firstFromHead = (s: string, condition: string, at: string): string =>
  `(SELECT turn, ${at} AS queued_at FROM ${s}.task WHERE agent = of_agent AND skill = of_skill AND ${condition}
      AND (turn, ${at}) >= (head.turn, head.queued_at) ORDER BY 1, 2 LIMIT 1)`;

/**
 * Moves a skill's head up to the first such task, and gives false if the lock was not free.
 *
 * If there is none, the head must move past every turn that has been used. Nothing records the
 * highest of those, so it takes the time in microseconds, which grows faster than turns are given
 * out.
 */
const moveHead = (s: string): string => `CREATE FUNCTION ${s}.move_queue_head(
  of_agent text, of_skill text
) RETURNS boolean ${PLANNED_ONCE} AS $$
DECLARE
  head record;
  first record;
BEGIN
  IF NOT pg_try_advisory_xact_lock(${queueLock(s, 'of_agent', 'of_skill')}) THEN RETURN false; END IF;
  -- Others wait for this commit, and a head that a crash loses is only moved again.
  PERFORM set_config('synchronous_commit', 'off', true);
  SELECT * INTO head FROM ${headOf(s, 'of_agent', 'of_skill')} h;
  SELECT * INTO first FROM (
    ${firstFromHead(s, `run_state = 'queued'`, 'queued_at')} UNION ALL
    ${firstFromHead(s, IS_LIMITED, LIMITED_AT)}
  ) waiting ORDER BY turn, queued_at LIMIT 1;
  INSERT INTO ${s}.queue_head VALUES (of_agent, of_skill,
    coalesce(first.turn, greatest(head.turn + 1, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)),
    coalesce(first.queued_at, '-infinity')) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    DELETE FROM ${s}.queue_head
    WHERE agent = of_agent AND skill = of_skill AND turn = head.turn AND queued_at = head.queued_at;
  END IF;
  RETURN true;
END $$`;
