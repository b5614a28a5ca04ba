export { OPEN_STATES, PLANNED_ONCE, ROW_TYPE } from '../format-2/fragments.js';

/** The columns of `ROW_TYPE`, from the alias `t`. */
export const ROW = `t.id, t.context_id, t.agent, t.skill, t.caller, t.owner, t.state, t.seq,
  t.status_seq, t.lease, t.parent_id, t.undo`;

/** The database's time, moved by the tester's shift. Unlike `now()`, it is not from before a wait for a lock. */
export const CLOCK = `clock_timestamp() + shift_ms * interval '1 ms'`;

/**
 * A task's lane, which is who takes turns in the queue: its tenant, or else its caller. All the
 * tasks that were retried in bulk share one lane.
 */
export const laneOf = (t: string, isRetry = `${t}is_retry`): string =>
  `CASE WHEN ${isRetry} THEN '' ELSE coalesce(${t}tenant, ${t}owner) END`;

/** The turn that the task at the alias `t` gets if it joins the queue now. */
export const nextTurn = (s: string, t = 't.', isRetry = 'false'): string =>
  `${s}.next_turn(${t}agent, ${t}skill, ${laneOf(t, isRetry)}, coalesce(${t}concurrency_key, ${t}rate_key))`;

/** Whether the skill that the alias `t` names may have a new run. */
export const isNotPaused = (s: string, t: string): string =>
  `NOT EXISTS (SELECT FROM ${s}.paused_skill p WHERE p.agent = ${t}.agent AND p.skill = ${t}.skill)`;

/** The assignments that put the sleeping task at the alias `t` in the queue. */
export const wakeUp = (s: string): string =>
  `run_state = 'queued', queued_at = now(), due_at = NULL, topics = NULL, waits = NULL,
      turn = ${nextTurn(s)}`;

/** Limits are counted, and their lines are moved, under this one lock. */
export const lockLimits = (s: string): string =>
  `PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits ${s}'))`;

/** The keys of the advisory lock that keeps the head of a skill's queue from moving. */
export const queueLock = (s: string, agent: string, skill: string): string =>
  `hashtext('nest-a2a queue ${s}'), hashtext(${agent} || '/' || ${skill})`;

/** A subquery with one row: the `turn` and the `queued_at` at which a skill's queue begins. */
export const headOf = (s: string, agent: string, skill: string): string =>
  `(SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM ${s}.queue_head q WHERE q.agent = ${agent} AND q.skill = ${skill}
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0)`;

/** Joins the skill at the alias `k` with its `head`, if it has a task to claim. */
export const withReadyHead = (s: string, k: string): string =>
  `LATERAL ${headOf(s, `${k}.agent`, `${k}.skill`)} head, LATERAL (
      SELECT FROM ${s}.task t WHERE t.agent = ${k}.agent AND t.skill = ${k}.skill AND t.run_state = 'queued'
        AND (t.turn, t.queued_at) >= (head.turn, head.queued_at) ORDER BY t.turn, t.queued_at LIMIT 1
    ) ready`;

/**
 * The time that a replica gave, if it is within a second of the database's clock, and otherwise the
 * database's time. So a task's row has exactly the time of its status, unless the replica's clock
 * is wrong.
 */
export const checkedTime = (given: string): string =>
  `CASE WHEN ${given} NOT BETWEEN statement_timestamp() - interval '1 s' AND statement_timestamp() + interval '1 s'
        THEN date_trunc('milliseconds', statement_timestamp()) ELSE ${given} END`;

/** Whether the task at the alias `t` has failed and can be retried: its undos have not begun. */
export const mayBeRetried = (t: string): string =>
  `(${t}.state = 'TASK_STATE_FAILED' AND coalesce(${t}.undo, 'owed') = 'owed')`;
