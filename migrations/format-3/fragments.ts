export { OPEN_STATES, PLANNED_ONCE, ROW_TYPE } from '../format-2/fragments.js';

/** The columns of `ROW_TYPE`, from the alias `t`. */
export const ROW = `t.id, t.context_id, t.agent, t.skill, t.caller, t.owner, t.state, t.seq,
  t.status_seq, t.lease, t.parent_id, t.undo`;

/** The database's time, moved by the tester's shift. Unlike `now()`, it is not from before a wait for a lock. */
export const CLOCK = `clock_timestamp() + shift_ms * interval '1 ms'`;

/** Who takes turns: a tenant, or else a caller. All that were retried in bulk share one lane. */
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
