import { SqlMigration } from './sql-migration.js';

/**
 * The statements of the common path. Planning one costs more than running it, and a function keeps
 * its plan; unlike a prepared statement, it also does so behind a transaction pooler.
 */
export class CreateFunctions1798156900000 extends SqlMigration {
  statements(s: string): string[] {
    return [createTasks(s), appendEvents(s), readTasks(s)];
  }
}

// A plan that is made while the tables are nearly empty must still do once they are not.
const PLANNED_ONCE = `LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off`;

const FENCE = 't.seq = c.seq AND t.lease IS NOT DISTINCT FROM c.lease';

/** Makes tasks, each with its first event, and gives the ids of those that are no duplicates. */
const createTasks = (s: string): string => `CREATE FUNCTION ${s}.create_tasks(
  ids uuid[], dedup_keys uuid[], leases uuid[], times timestamptz[], states text[], agents text[],
  skills text[], caller_ids text[], owners text[], context_ids text[], lines text, lease_ms integer
) RETURNS SETOF uuid ${PLANNED_ONCE} AS $$
DECLARE
  bodies text[] := string_to_array(lines, chr(10));
BEGIN
  RETURN QUERY WITH made AS (
    INSERT INTO ${s}.task (id, dedup_key, lease, updated_at, state, agent, skill, caller_id, owner,
      context_id, seq, lease_until, queued_at)
    SELECT n.*, 1,
      CASE WHEN lease IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      CASE WHEN lease IS NULL THEN now() END
    FROM unnest(ids, dedup_keys, leases, times, states, agents, skills, caller_ids, owners,
      context_ids) AS n(id, dedup_key, lease)
    ORDER BY dedup_key
    ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING
    RETURNING id
  )
  INSERT INTO ${s}.event (task_id, seq, kind, body)
  SELECT id, 1, 'opened', bodies[array_position(ids, id)] FROM made
  RETURNING task_id;
END $$`;

/**
 * Applies each change that passes the fence, and gives its place among them. A change's events are
 * the `count` from `first` in `kinds` and `lines`.
 */
const appendEvents = (s: string): string => `CREATE FUNCTION ${s}.append_events(
  ids uuid[], seqs integer[], leases uuid[], holders uuid[], firsts integer[], counts integer[],
  states text[], times timestamptz[], settling boolean[], kinds text[], lines text,
  lease_ms integer, in_transaction boolean
) RETURNS TABLE (place integer, watched boolean, attached boolean) ${PLANNED_ONCE} AS $$
DECLARE
  bodies text[] := string_to_array(lines, chr(10));
BEGIN
  RETURN QUERY WITH changed AS (
    UPDATE ${s}.task t SET
      seq = t.seq + c.count,
      state = coalesce(c.state, t.state),
      updated_at = coalesce(c.at, t.updated_at),
      lease = c.holder,
      lease_until = CASE WHEN c.holder IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      queued_at = CASE WHEN c.holder IS NULL AND NOT c.settles THEN now() END
    FROM unnest(ids, seqs, leases, holders, firsts, counts, states, times, settling)
      WITH ORDINALITY AS c(id, seq, lease, holder, first, count, state, at, settles, place)
    WHERE t.id = ANY(ids) AND t.id = c.id AND ${FENCE}
      AND (in_transaction OR NOT (c.settles AND t.attached))
    RETURNING c.place, c.first, c.first + c.count - 1 AS last, t.id, t.seq - c.count AS base,
      t.watched, t.attached
  ), logged AS (
    INSERT INTO ${s}.event (task_id, seq, kind, body)
    SELECT id, base + n, kind, body
    FROM changed, unnest(kinds[first:last], bodies[first:last]) WITH ORDINALITY AS e(kind, body, n)
  )
  SELECT changed.place::integer, changed.watched, changed.attached FROM changed;
END $$`;

/**
 * Each task that is its owner's, or any for the owner '*', with its place among them and its log as
 * a JSON array. `hidden` lists the kinds of event to leave out, between commas. Among several tasks
 * a large log is null, so that it cannot hold up the others.
 */
const readTasks = (s: string): string => `CREATE FUNCTION ${s}.read_tasks(
  ids uuid[], agents text[], owners text[], hidden text[]
) RETURNS TABLE (place integer, "contextId" text, agent text, skill text, "callerId" text,
  owner text, state text, seq integer, lease uuid, log text) STABLE ${PLANNED_ONCE} AS $$
BEGIN
  FOR n IN 1..cardinality(ids) LOOP
    RETURN QUERY SELECT n, t.context_id, t.agent, t.skill, t.caller_id, t.owner, t.state, t.seq, t.lease,
      CASE WHEN cardinality(ids) = 1 OR t.seq <= 1000 AND 262144 >= (
        SELECT sum(octet_length(e.body)) FROM ${s}.event e WHERE e.task_id = t.id
      ) THEN (
        SELECT '[' || string_agg(e.body, ',' ORDER BY e.seq) || ']' FROM ${s}.event e
        WHERE e.task_id = t.id AND e.kind <> ALL(string_to_array(hidden[n], ','))
      ) END
    FROM ${s}.task t
    WHERE t.id = ids[n] AND (owners[n] = '*' OR t.owner = owners[n] AND t.agent = agents[n]);
  END LOOP;
END $$`;
