// A replica of an earlier release that is still up must change nothing. A trigger that asked each
// write for its release would slow every write, so the names that those replicas use are taken away
// instead, and Postgres refuses their statements:
//
// - Their functions are dropped. Those that a replica calls now end in `_v3`.
// - Every other statement that finds a task for them names `caller_id`, and a renewal `lease_until`.
// - Their retention and their webhooks name `delivery`, and their heartbeats `replica`.
// - Their workers fetch jobs by the names of the queues.
// - A `run.transaction` begins only under the lease that the task has.

export const lockOut = (s: string): string[] => [
  // All at the start, since waiting for one of them after the long part could lose it to a deadlock.
  `LOCK ${s}.task, ${s}.inbox, ${s}.delivery, ${s}.replica`,
  `DROP TRIGGER keep_needed ON ${s}.task`,
  `DROP FUNCTION ${FUNCTIONS.map((name) => `${s}.${name}`).join(', ')}`,
  `ALTER TABLE ${s}.task RENAME caller_id TO caller`,
  `ALTER TABLE ${s}.task RENAME lease_until TO lease_expires_at`,
  `ALTER TABLE ${s}.delivery RENAME TO webhook_delivery`,
  `ALTER TABLE ${s}.replica RENAME TO heartbeat`,
  `UPDATE ${s}.task SET lease = gen_random_uuid() WHERE lease IS NOT NULL`,
  jobQueues(s),
];

const FUNCTIONS = [
  'append_events',
  'claim_tasks',
  'create_tasks',
  'find_tasks',
  'insert_tasks',
  'keep_needed_task',
  'move_lines',
  'next_turn',
  'post_signals',
  'read_tasks',
  'room_under',
  'settle_posts',
  'wake_tasks',
  'write_tasks',
];

const QUEUE_NAMES = `(VALUES ('deliveries', 'webhooks'), ('cancellations', 'remote_cancels'),
    ('delegations', 'delegation_work')) AS names(was, becomes)`;

/**
 * A new schema has no tables of pg-boss yet. The deadlines move to their tasks' rows, and the webhooks
 * get the policy that `JobQueue` gives a new queue.
 */
const jobQueues = (s: string): string => `DO $$
BEGIN
  IF to_regclass('${s}.queue') IS NULL THEN RETURN; END IF;
  DELETE FROM ${s}.job WHERE name = 'deadlines';
  DELETE FROM ${s}.queue WHERE name = 'deadlines';
  UPDATE ${s}.queue SET name = becomes FROM ${QUEUE_NAMES} WHERE name = was;
  UPDATE ${s}.job SET name = becomes FROM ${QUEUE_NAMES} WHERE name = was;
  UPDATE ${s}.queue SET policy = 'singleton' WHERE name = 'webhooks';
  UPDATE ${s}.job SET policy = 'singleton' WHERE name = 'webhooks';
END $$`;
