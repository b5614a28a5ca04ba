import { laneOf, OPEN_STATES } from './fragments.js';

export const tables = (s: string): string[] => [
  ...task(s),
  oldFailures(s),
  ...taskIndexes(s),
  ...inbox(s),
  // When the replica started, or came back after it had been taken for dead.
  `ALTER TABLE ${s}.heartbeat ADD alive_since timestamptz NOT NULL DEFAULT now()`,
  `CREATE TABLE ${s}.paused_skill (
  agent text COLLATE "C",
  skill text COLLATE "C",
  paused_by text NOT NULL,
  paused_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (agent, skill)
)`,
  // A rewritten column has no statistics, and autovacuum would not notice that.
  `ANALYZE ${s}.task, ${s}.inbox`,
];

const HAS_NO_RUN = 'lease IS NULL AND queued_at IS NULL';

// `run_state` is a task's place in the scheduler, whatever its A2A `state` is:
//
//   running  A replica holds its `lease`, which it took at `leased_at`.
//   queued   Any replica with its skill may claim it.
//   held     It is queued, in the line `held_by`, and is looked at again at `due_at`.
//   asleep   `due_at`, or a post on one of its `topics`, will queue it.
//   blocked  A deploy, an operator or its parent will queue it.
//   none     It has ended, and has no undos to run.
//
// The CHECK does not also tie those columns to the state, since Postgres prepares it anew for each
// statement, and a longer one would add a twelfth to the cost of a lone write.
//
// `block_code` is set for as long as its latest status is that of a `blocked` entry, and so also
// while it is being tried again. `failure` is the same for tasks that have failed, or are blocked, for
// the same cause. `is_retry` marks a task that a retry in bulk has queued. `replay_spans` has two
// numbers for each span of the log that a run reads. The tenant '' stands for "not known yet": only the app knows which claims name a tenant,
// and it fills those in before it serves anything.
const task = (s: string): string[] => [
  `DROP INDEX ${s}.task_ready, ${s}.task_by_lane, ${s}.task_leased`,
  `ALTER TABLE ${s}.task
  DROP format,
  ALTER tenant DROP DEFAULT,
  ADD leased_at timestamptz NOT NULL DEFAULT now(),
  ADD run_state text COLLATE "C",
  ADD block_code text COLLATE "C",
  ADD failure text COLLATE "C",
  ADD is_retry boolean,
  ADD replay_spans integer[]`,
  // One rewrite of the table fills all of these, several times faster than an UPDATE would.
  `ALTER TABLE ${s}.task
  ALTER run_state TYPE text COLLATE "C" USING CASE
    WHEN lease IS NOT NULL THEN 'running'
    WHEN held_by IS NOT NULL THEN 'held'
    WHEN queued_at IS NOT NULL THEN 'queued'
    WHEN state = ANY(${OPEN_STATES}) THEN 'asleep'
    ELSE 'none' END,
  ALTER status_seq TYPE integer USING coalesce(status_seq, seq),
  ALTER topics TYPE text[] USING CASE WHEN ${HAS_NO_RUN} THEN topics END,
  ALTER waits TYPE text USING CASE WHEN ${HAS_NO_RUN} THEN waits END`,
  `ALTER TABLE ${s}.task
  ALTER run_state SET NOT NULL,
  ALTER run_state SET DEFAULT 'none',
  ALTER status_seq SET NOT NULL,
  ALTER status_seq SET DEFAULT 1,
  ADD CONSTRAINT task_run_state CHECK (run_state = ANY('{running,queued,held,asleep,blocked,none}'))`,
];

const JSON_TEXT = String.raw`(?:[^"\\]|\\.)*`;

/** Tasks that have already failed are grouped by their error and their step, without any numbers. */
const oldFailures = (s: string): string => `UPDATE ${s}.task t SET failure = (
  SELECT left(md5(regexp_replace(concat(
    substring(body FROM '"error":[{]"name":"${JSON_TEXT}","message":"${JSON_TEXT}"'),
    substring(body FROM '"forget":[[]"${JSON_TEXT}"')), '[[:alnum:]-]*[0-9][[:alnum:]-]*', '#', 'g')), 16)
  FROM ${s}.event WHERE task_id = t.id AND seq = t.status_seq
) WHERE state = 'TASK_STATE_FAILED' AND parent_id IS NULL`;

const taskIndexes = (s: string): string[] => [
  `CREATE INDEX task_running ON ${s}.task (concurrency_key, turn) WHERE run_state = 'running'`,
  `CREATE INDEX task_queued ON ${s}.task (agent, skill, turn, queued_at) WHERE run_state = 'queued'`,
  `CREATE INDEX task_by_lane ON ${s}.task ((${laneOf('')}), agent, skill, turn)
WHERE run_state IN ('queued', 'held')`,
  `CREATE INDEX task_backlog ON ${s}.task (run_state, (coalesce(tenant, owner)))
WHERE state = 'TASK_STATE_SUBMITTED' AND parent_id IS NULL`,
  `CREATE INDEX task_blocked ON ${s}.task (updated_at, id) WHERE block_code IS NOT NULL`,
  `CREATE INDEX task_by_failure ON ${s}.task (failure, updated_at, id) WHERE failure IS NOT NULL`,
  `CREATE INDEX task_blocked_by_code ON ${s}.task (agent, skill, leased_at)
WHERE run_state = 'blocked' AND block_code IS DISTINCT FROM 'PARENT_FAILED'`,
];

// A post is 'new' until its task has been told of it, and 'told' until a run has 'passed' it over.
// One that `is_taken` is kept, with no body, only for its `dedup_key`. That flag is in the primary
// key so that no plan for reading a task's other posts can walk through the taken ones.
const inbox = (s: string): string[] => [
  `ALTER TABLE ${s}.inbox DROP CONSTRAINT inbox_pkey, ADD is_taken boolean`,
  `ALTER TABLE ${s}.inbox
  ALTER is_taken TYPE boolean USING state = 'taken',
  ALTER state TYPE text COLLATE "C" USING CASE state WHEN 'taken' THEN 'told' ELSE state END`,
  `ALTER TABLE ${s}.inbox ADD PRIMARY KEY (task_id, is_taken, id)`,
];
