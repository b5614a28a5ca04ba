import { checkedTime, nextTurn, PLANNED_ONCE } from './fragments.js';

// The statements of the common path. Each takes any number of tasks, as one JSON array. Entries go
// beside it as lines, which need no escaping.

export const taskFunctions = (s: string): string[] => [insertTasks(s), writeTasks(s)];

/**
 * The change leases a task that has a `concurrency`, with no claim, as a replica without that option
 * does during a deploy. It needs a new turn too, since runs before the queue's head are not counted.
 */
const PASSES_QUEUE = '(c.holder IS NOT NULL AND c.lease IS NULL AND t.concurrency_key IS NOT NULL)';

const FENCE = 't.seq = c.seq AND t.lease IS NOT DISTINCT FROM c.lease';

/** Lines of which most are empty, as an array with nulls for those. With none, the text is null too. */
const splitSparse = (text: string): string => `string_to_array(${text}, chr(10), '')`;

/** Read once for a batch, since a join would cost each of its tasks a look at the table. */
const pausedSkills = (s: string): string =>
  `ARRAY(SELECT agent || '/' || skill FROM ${s}.paused_skill)`;

/**
 * Makes tasks, each with its first event, and gives their ids. It passes over duplicates, which may
 * also be stored under one of their `earlier_keys`, and leased tasks of a paused skill. A replica
 * whose hashes are `unkeyed` gets one null instead, if the store has begun to key them.
 */
const insertTasks = (s: string): string => `CREATE FUNCTION ${s}.insert_tasks_v3(
  ids uuid[], tasks text, body_text text, heads text, leans text, lease_ms integer, unkeyed boolean
) RETURNS SETOF uuid ${PLANNED_ONCE} AS $$
DECLARE
  bodies text[] := string_to_array(body_text, chr(10));
  head_of text[] := ${splitSparse('heads')};
  lean_of text[] := ${splitSparse('leans')};
  paused text[] := ${pausedSkills(s)};
BEGIN
  IF unkeyed THEN
    LOCK ${s}.hash_secret IN ROW SHARE MODE;
    IF EXISTS (SELECT FROM ${s}.hash_secret) THEN
      RETURN NEXT NULL;
      RETURN;
    END IF;
  END IF;
  RETURN QUERY WITH made AS (
    INSERT INTO ${s}.task (id, dedup_key, lease, updated_at, state, agent, skill, caller, owner,
      context_id, tenant, parent_id, concurrency_key, rate_key, key_ids, in_order, seq, run_state,
      lease_expires_at, queued_at, turn)
    SELECT ids[place], dedup_key, lease, ${checkedTime('at')}, state, agent, skill, caller, owner,
      context_id, tenant, parent_id, concurrency_key, rate_key, key_ids, in_order IS TRUE, 1,
      CASE WHEN lease IS NULL THEN 'queued' ELSE 'running' END,
      CASE WHEN lease IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      CASE WHEN lease IS NULL THEN now() END,
      CASE WHEN lease IS NULL THEN ${nextTurn(s, '')} ELSE 0 END
    FROM json_to_recordset(tasks::json) AS n(place integer, dedup_key uuid, lease uuid, at timestamptz,
      state text, agent text, skill text, caller text, owner text, context_id text, tenant text,
      parent_id uuid, concurrency_key text, rate_key text, in_order boolean, key_ids text[], earlier_keys uuid[])
    WHERE (lease IS NULL OR agent || '/' || skill <> ALL(paused))
      AND (earlier_keys IS NULL OR NOT EXISTS (SELECT FROM ${s}.task t WHERE t.dedup_key = ANY(earlier_keys)))
    ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING
    RETURNING id
  )
  INSERT INTO ${s}.event (task_id, seq, kind, body, head, lean)
  SELECT id, 1, 'opened', bodies[place], head_of[place], lean_of[place]
  FROM (SELECT id, array_position(ids, id) AS place FROM made OFFSET 0) placed
  RETURNING task_id;
END $$`;

/** The ids of the listeners that hear of the change at the alias `c`, or null. */
const listenersOf = (s: string): string => `CASE WHEN has_listeners AND c.is_event
        THEN ${s}.listeners_of(t.agent, t.skill, c.state) END`;

/**
 * Changes tasks and appends to their logs. A change's events are the `count` items from `first` in
 * `kinds` and in the other columns of the events.
 *
 * A change is passed over if its task's lease or log is not what it expects, or if it would give a
 * new lease to a paused skill. It is also passed over if more must commit with it than the caller
 * will commit: the follow-ups of a task that has something attached, unless `in_transaction`, and the
 * events for listeners, unless the caller `owes_events`.
 *
 * The result is one row, since most changes have nothing to report. `places` are those of the
 * changes that were applied, and `notes` has an `Applied` for each of them that has more to say.
 * `queued` means that a task which was going to sleep had a post, and is queued instead.
 */
const writeTasks = (s: string): string => `CREATE FUNCTION ${s}.write_tasks_v3(
  ids uuid[], changes text, kinds text[], body_text text, heads text, leans text, tags uuid[],
  lease_ms integer, shift_ms float8, in_transaction boolean, has_posts boolean, gives_leases boolean,
  owes_events boolean
) RETURNS TABLE (places json, notes json, queued boolean)
${PLANNED_ONCE} AS $$
#variable_conflict use_column
DECLARE
  bodies text[] := string_to_array(body_text, chr(10));
  head_of text[] := ${splitSparse('heads')};
  lean_of text[] := ${splitSparse('leans')};
  written uuid[];
  paused text[];
  has_listeners boolean := EXISTS (SELECT FROM ${s}.listener);
BEGIN
  IF gives_leases THEN paused := ${pausedSkills(s)}; END IF;
  WITH changed AS (
    UPDATE ${s}.task t SET
      seq = t.seq + c.count,
      status_seq = coalesce(t.seq + c.status_at, t.status_seq),
      state = coalesce(c.state, t.state),
      updated_at = coalesce(${checkedTime('c.at')}, t.updated_at),
      block_code = CASE WHEN c.status_at IS NULL THEN t.block_code ELSE c.block_code END,
      failure = CASE WHEN c.status_at IS NULL THEN t.failure ELSE c.failure END,
      run_state = c.run_state,
      is_retry = c.is_retry,
      lease = c.holder,
      leased_at = CASE WHEN c.holder IS NOT NULL AND c.lease IS NULL THEN now() ELSE t.leased_at END,
      lease_expires_at = CASE WHEN c.holder IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      queued_at = CASE WHEN c.run_state = 'queued' THEN now() END,
      turn = CASE WHEN c.run_state = 'queued' OR ${PASSES_QUEUE} THEN ${nextTurn(s, 't.', 'c.is_retry')} ELSE t.turn END,
      held_by = NULL, due_at = c.until, topics = c.topics, waits = c.waits,
      undo = nullif(coalesce(c.undo, t.undo), 'none'),
      crashes = CASE c.crashes WHEN 'add' THEN t.crashes + 1 WHEN 'reset' THEN 0 ELSE t.crashes END,
      replay_spans = coalesce(c.replay_spans, t.replay_spans),
      key_ids = CASE WHEN c.key_id IS NULL OR c.key_id = ANY(t.key_ids) THEN t.key_ids ELSE t.key_ids || c.key_id END,
      attached = t.attached OR c.attaches IS TRUE
    FROM json_to_recordset(changes::json) AS c(place integer, seq integer, lease uuid, holder uuid,
      first integer, count integer, status_at integer, state text, at timestamptz, block_code text,
      follows boolean, run_state text, until timestamptz, topics text[], waits text, undo text,
      crashes text, replay_spans integer[], attaches boolean, failure text, is_retry boolean, key_id text,
      is_event boolean)
    WHERE t.id = ids[c.place] AND ${FENCE}
      AND (in_transaction OR c.follows IS NULL OR NOT (t.attached OR c.attaches IS TRUE))
      AND (owes_events OR ${listenersOf(s)} IS NULL)
      AND (c.lease IS NOT NULL OR c.holder IS NULL OR t.agent || '/' || t.skill <> ALL(paused))
    RETURNING c.place, c.first, c.first + c.count - 1 AS last, t.id, t.seq - c.count AS base,
      t.watched, t.attached, t.undo, ${listenersOf(s)} AS listeners,
      CASE WHEN (c.holder IS NULL OR c.follows) AND (t.in_order OR coalesce(t.concurrency_key, t.rate_key) IS NOT NULL)
        THEN array_remove(ARRAY[t.concurrency_key, CASE WHEN c.lease IS NULL THEN t.rate_key END,
          CASE WHEN t.in_order THEN 'task:' || t.id END], NULL) END AS lines_left
  ), logged AS (
    INSERT INTO ${s}.event (task_id, seq, kind, body, head, lean, tag)
    SELECT id, base + n - first + 1, kinds[n], bodies[n], head_of[n], lean_of[n], tags[n]
    FROM (SELECT id, base, first, generate_series(first, last) AS n FROM changed) numbered
  )
  SELECT array_to_json(array_agg(place)), array_agg(id),
    json_agg(json_build_object('place', place, 'watched', watched, 'attached', attached, 'undo', undo,
      'linesLeft', lines_left, 'listeners', listeners))
      FILTER (WHERE watched OR attached OR num_nonnulls(undo, lines_left, listeners) > 0)
  INTO places, written, notes FROM changed;
  IF has_posts THEN queued := ${s}.settle_posts(ids, written, changes, shift_ms); END IF;
  RETURN NEXT;
END $$`;
