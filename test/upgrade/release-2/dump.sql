SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA release_2;

CREATE SCHEMA release_2_app;

CREATE TYPE release_2.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);

CREATE FUNCTION release_2.append_events(ids uuid[], seqs integer[], leases uuid[], holders uuid[], firsts integer[], counts integer[], states text[], times timestamp with time zone[], settling boolean[], kinds text[], lines text, lease_ms integer, in_transaction boolean) RETURNS TABLE(place integer, watched boolean, attached boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  bodies text[] := string_to_array(lines, chr(10));
BEGIN
  IF EXISTS (
    SELECT FROM unnest(ids, firsts, states) AS c(id, first, state), "release_2".task t
    WHERE (c.state = 'TASK_STATE_CANCELED' OR kinds[c.first] IN ('answered', 'retried'))
      AND t.id = c.id AND NOT (t.format = 1 AND NOT EXISTS (SELECT FROM "release_2".receipt r WHERE r.task_id = t.id))
  ) THEN
    RAISE 'The task needs release 2 of nest-a2a.' USING ERRCODE = 'cannot_connect_now';
  END IF;
  RETURN QUERY WITH changed AS (
    UPDATE "release_2".task t SET
      seq = t.seq + c.count,
      state = coalesce(c.state, t.state),
      updated_at = coalesce(c.at, t.updated_at),
      lease = c.holder,
      lease_until = CASE WHEN c.holder IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      queued_at = CASE WHEN c.holder IS NULL AND NOT c.settles THEN now() END,
      status_seq = NULL, due_at = NULL, held_by = NULL, topics = NULL, waits = NULL
    FROM unnest(ids, seqs, leases, holders, firsts, counts, states, times, settling)
      WITH ORDINALITY AS c(id, seq, lease, holder, first, count, state, at, settles, place)
    WHERE t.id = ANY(ids) AND t.id = c.id AND t.format = 1 AND NOT EXISTS (SELECT FROM "release_2".receipt r WHERE r.task_id = t.id)
      AND t.seq = c.seq AND t.lease IS NOT DISTINCT FROM c.lease
      AND (in_transaction OR NOT (c.settles AND t.attached))
    RETURNING c.place, c.first, c.first + c.count - 1 AS last, t.id, t.seq - c.count AS base,
      t.watched, t.attached
  ), logged AS (
    INSERT INTO "release_2".event (task_id, seq, kind, body)
    SELECT id, base + n, kind, body
    FROM changed, unnest(kinds[first:last], bodies[first:last]) WITH ORDINALITY AS e(kind, body, n)
  )
  SELECT changed.place::integer, changed.watched, changed.attached FROM changed;
END $$;

CREATE FUNCTION release_2.claim_tasks(skills text, slots integer, bytes bigint, one_anyway boolean, suspect_at integer, suspects integer, lease_prefix text, lease_ms integer, shift_ms double precision, started_at timestamp with time zone, starting text, resuming text) RETURNS TABLE(id uuid, "contextId" text, agent text, skill text, "callerId" text, owner text, state text, seq integer, "statusSeq" integer, lease uuid, "parentId" uuid, undo text, watched boolean, "isSuspect" boolean, log text)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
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
    SELECT x.*, count(*) OVER () - row_number() OVER () + 1 AS skills_left
    FROM json_to_recordset(skills::json)
      AS x(agent text, skill text, concurrency integer, rate integer, per_ms float8), LATERAL (
      SELECT FROM "release_2".task t WHERE t.agent = x.agent AND t.skill = x.skill AND t.queued_at IS NOT NULL AND t.held_by IS NULL ORDER BY t.turn LIMIT 1
    ) ready
  LOOP
    quota := ceil((slots - cardinality(picked))::numeric / k.skills_left);
    FOR c IN
      SELECT t.id, t.state, t.turn, t.queued_at, t.crashes, t.in_order, t.concurrency_key, t.rate_key,
        t.context_id, t.owner, t.created_at
      FROM "release_2".task t WHERE t.agent = k.agent AND t.skill = k.skill AND t.queued_at IS NOT NULL AND t.held_by IS NULL
      ORDER BY t.turn, t.queued_at
      LIMIT quota + CASE WHEN coalesce(k.concurrency, k.rate) IS NULL THEN 0 ELSE 200 END
      FOR NO KEY UPDATE SKIP LOCKED
    LOOP
      EXIT WHEN quota = 0;
      clock := clock_timestamp() + shift_ms * interval '1 ms';
      -- A task from before its skill had the limit has no key, and counts under the skill's.
      c_key := CASE WHEN k.concurrency IS NOT NULL
        THEN coalesce(c.concurrency_key, 'concurrency:' || k.agent || '/' || k.skill) END;
      r_key := CASE WHEN k.rate IS NOT NULL AND c.state = 'TASK_STATE_SUBMITTED'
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
        PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits "release_2"'));
        holder := (SELECT 'task:' || t.id FROM "release_2".task t
          WHERE t.context_id = c.context_id AND t.owner = c.owner AND t.agent = k.agent
            AND (t.state = 'TASK_STATE_WORKING' OR t.id = ANY(picked)
              OR t.state = 'TASK_STATE_SUBMITTED' AND (t.created_at, t.id) < (c.created_at, c.id))
          ORDER BY t.created_at DESC, t.id DESC LIMIT 1);
      END IF;
      FOREACH line IN ARRAY array_remove(ARRAY[c_key, r_key], NULL) LOOP
        IF NOT rooms ? line THEN
          rooms := rooms || jsonb_build_object(line,
            "release_2".room_under(line, CASE WHEN line = c_key THEN k.concurrency ELSE k.rate END, clock));
        END IF;
        IF holder IS NULL AND ((rooms ->> line)::integer <= 0 OR EXISTS (SELECT FROM "release_2".task t
          WHERE t.held_by = line AND (t.turn, t.queued_at) < (c.turn, c.queued_at))) THEN
          holder := line;
        END IF;
      END LOOP;

      IF holder IS NOT NULL THEN
        UPDATE "release_2".task t SET held_by = holder, format = 2,
          due_at = CASE WHEN holder LIKE 'task:%' THEN clock + least(interval '30 s', greatest(interval '1 s', (now() - t.queued_at) / 10)) ELSE clock + interval '1 hour' END,
          concurrency_key = coalesce(t.concurrency_key, c_key), rate_key = coalesce(t.rate_key, r_key)
        WHERE t.id = c.id;
        -- The room that it leaves unused goes to the next in line.
        advancing := advancing || array_remove(ARRAY[c_key, r_key], NULL);
        IF NOT rooms ? holder THEN rooms := rooms || jsonb_build_object(holder, 0); END IF;
        stopped := coalesce(stopped, 'more');
        CONTINUE;
      END IF;

      size := (SELECT sum(octet_length(e.body)) FROM "release_2".event e WHERE e.task_id = c.id);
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
        INSERT INTO "release_2".rate_start VALUES (r_key, clock_timestamp() + shift_ms * interval '1 ms' + (k.per_ms + least(50, k.per_ms / 20)) * interval '1 ms');
      END IF;
    END LOOP;
    IF quota = 0 THEN stopped := coalesce(stopped, 'more'); END IF;
  END LOOP;

  FOR line, quota IN SELECT r.key, r.value::integer FROM jsonb_each_text(rooms) r LOOP
    IF quota > 0 AND line = ANY(advancing) AND "release_2".move_lines(ARRAY[line], least(quota, slots)) THEN
      stopped := coalesce(stopped, 'more');
    END IF;
    UPDATE "release_2".task t SET due_at = least(t.due_at, coalesce(
      CASE WHEN quota <= 0 THEN (SELECT r.until FROM "release_2".rate_start r
        WHERE r.key = line AND r.until > clock ORDER BY r.until LIMIT 1) END,
      clock + least(interval '30 s', greatest(interval '1 s', (now() - t.queued_at) / 10))))
    WHERE t.id = (SELECT h.id FROM "release_2".task h WHERE h.held_by = line
      ORDER BY h.turn, h.queued_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED);
  END LOOP;

  IF picked <> '{}' THEN
    -- A queued conversation is read as of this event, so its time must follow the checks above.
    INSERT INTO "release_2".event (task_id, at, seq, kind, body)
    SELECT t.id, clock_timestamp(), t.seq + 1, 'claimed',
      CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN starting ELSE resuming END
    FROM "release_2".task t WHERE t.id = ANY(picked);
    RETURN QUERY UPDATE "release_2".task t SET
      seq = t.seq + 1,
      status_seq = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN t.seq + 1 ELSE coalesce(t.status_seq, t.seq) END,
      updated_at = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN started_at ELSE t.updated_at END,
      state = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN 'TASK_STATE_WORKING' ELSE t.state END,
      lease = (lease_prefix || substr(gen_random_uuid()::text, length(lease_prefix) + 1))::uuid,
      lease_until = clock_timestamp() + lease_ms * interval '1 ms',
      concurrency_key = coalesce(picked_keys[array_position(picked, t.id)], t.concurrency_key),
      queued_at = NULL, topics = NULL, waits = NULL
    WHERE t.id = ANY(picked)
    RETURNING t.id, t.context_id, t.agent, t.skill, t.caller_id, t.owner, t.state, t.seq,
  coalesce(t.status_seq, t.seq), t.lease, t.parent_id, t.undo, t.watched, t.crashes >= suspect_at,
      CASE WHEN t.id = ANY(small) THEN
        (SELECT '[' || string_agg(e.body, ',' ORDER BY e.seq) || ']' FROM "release_2".event e WHERE e.task_id = t.id) END;
  END IF;
  IF stopped IS NOT NULL THEN
    log := stopped;
    RETURN NEXT;
  END IF;
END $$;

CREATE FUNCTION release_2.count_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO "release_2".task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state, pg_backend_pid(), sum(n)
  FROM (SELECT owner, agent, state, -1 AS n FROM removed) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $$;

CREATE FUNCTION release_2.count_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO "release_2".task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state, pg_backend_pid(), sum(n)
  FROM (SELECT owner, agent, state, 1 AS n FROM added) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $$;

CREATE FUNCTION release_2.count_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO "release_2".task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state, pg_backend_pid(), sum(n)
  FROM (SELECT owner, agent, state, 1 AS n FROM added UNION ALL SELECT owner, agent, state, -1 AS n FROM removed) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $$;

CREATE FUNCTION release_2.create_queue(queue_name text, options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      tablename varchar := CASE WHEN options->>'partition' = 'true'
                            THEN 'j' || encode(sha224(queue_name::bytea), 'hex')
                            ELSE 'job_common'
                            END;
      queue_created_on timestamptz;
    BEGIN

      WITH q as (
        INSERT INTO release_2.queue (
          name,
          policy,
          retry_limit,
          retry_delay,
          retry_backoff,
          retry_delay_max,
          expire_seconds,
          retention_seconds,
          deletion_seconds,
          warning_queued,
          dead_letter,
          partition,
          table_name,
          heartbeat_seconds,
          notify,
          created_on,
          updated_on
        )
        VALUES (
          queue_name,
          options->>'policy',
          COALESCE((options->>'retryLimit')::int, 2),
          COALESCE((options->>'retryDelay')::int, 0),
          COALESCE((options->>'retryBackoff')::bool, false),
          (options->>'retryDelayMax')::int,
          COALESCE((options->>'expireInSeconds')::int, 900),
          COALESCE((options->>'retentionSeconds')::int, 1209600),
          COALESCE((options->>'deleteAfterSeconds')::int, 604800),
          COALESCE((options->>'warningQueueSize')::int, 0),
          options->>'deadLetter',
          COALESCE((options->>'partition')::bool, false),
          tablename,
          (options->>'heartbeatSeconds')::int,
          COALESCE((options->>'notify')::bool, false),
          release_2.job_now(),
          release_2.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;

      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;

      EXECUTE format('CREATE TABLE release_2.%I (LIKE release_2.job INCLUDING DEFAULTS)', tablename);

      EXECUTE release_2.job_table_format($cmd$ALTER TABLE release_2.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$ALTER TABLE release_2.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES release_2.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$ALTER TABLE release_2.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES release_2.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);

      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i11 ON release_2.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON release_2.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i7 ON release_2.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i9 ON release_2.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i12 ON release_2.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON release_2.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i14 ON release_2.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i15 ON release_2.job (name, created_on)$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i16 ON release_2.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i17 ON release_2.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);

      IF options->>'policy' = 'short' THEN
        EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON release_2.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON release_2.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON release_2.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON release_2.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE release_2.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON release_2.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE release_2.job_table_format($cmd$CREATE INDEX job_i10 ON release_2.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE release_2.job_table_format($cmd$ALTER TABLE release_2.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;

      EXECUTE format('ALTER TABLE release_2.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE release_2.job ATTACH PARTITION release_2.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;

CREATE FUNCTION release_2.create_tasks(ids uuid[], dedup_keys uuid[], leases uuid[], times timestamp with time zone[], states text[], agents text[], skills text[], caller_ids text[], owners text[], context_ids text[], lines text, lease_ms integer) RETURNS SETOF uuid
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  bodies text[] := string_to_array(lines, chr(10));
BEGIN
  RETURN QUERY WITH made AS (
    INSERT INTO "release_2".task (id, dedup_key, lease, updated_at, state, agent, skill, caller_id, owner,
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
  INSERT INTO "release_2".event (task_id, seq, kind, body)
  SELECT id, 1, 'opened', bodies[array_position(ids, id)] FROM made
  RETURNING task_id;
END $$;

CREATE FUNCTION release_2.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM release_2.queue
      WHERE name = queue_name
      INTO v_table, v_partition;

      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS release_2.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM release_2.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM release_2.queue WHERE name = queue_name;
    END;
    $$;

CREATE FUNCTION release_2.delete_task_events() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  DELETE FROM "release_2".event WHERE task_id = OLD.id;
  RETURN NULL;
END $$;

CREATE FUNCTION release_2.find_receipt(of_task uuid, of_lease uuid, of_key uuid, OUT "isHeld" boolean, OUT "isClosed" boolean, OUT result text) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  "isHeld" := (SELECT lease = of_lease FROM "release_2".task WHERE id = of_task) IS TRUE;
  SELECT r.result INTO result FROM "release_2".receipt r WHERE r.task_id = of_task AND r.key = of_key;
  "isClosed" := FOUND AND result IS NULL;
END $$;

CREATE FUNCTION release_2.find_tasks(ids uuid[], agents text[], owners text[], hidden text[], histories integer[], afters integer[], stamps bigint[], uptos integer[], stamp_from integer) RETURNS TABLE(place integer, id uuid, "contextId" text, agent text, skill text, "callerId" text, owner text, state text, seq integer, "statusSeq" integer, lease uuid, "parentId" uuid, undo text, "isDue" boolean, after integer, stamp bigint, log text)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  upto integer;
BEGIN
  FOR n IN 1..cardinality(ids) LOOP
    SELECT n, t.id, t.context_id, t.agent, t.skill, t.caller_id, t.owner, t.state, t.seq,
  coalesce(t.status_seq, t.seq), t.lease, t.parent_id, t.undo, t.queued_at IS NOT NULL OR (t.due_at <= now()) IS TRUE
    INTO place, id, "contextId", agent, skill, "callerId", owner, state, seq, "statusSeq", lease,
      "parentId", undo, "isDue"
    FROM "release_2".task t
    WHERE t.id = ids[n] AND (owners[n] = '*' OR t.owner = owners[n] AND t.agent = agents[n]);
    CONTINUE WHEN NOT FOUND;
    upto := least(seq, uptos[n]);
    after := coalesce(afters[n], 0);
    log := NULL;
    stamp := NULL;
    IF after > 1 THEN
      IF stamps[n] IS DISTINCT FROM (SELECT (extract(epoch FROM e.at) * 1e6)::bigint FROM "release_2".event e WHERE e.task_id = ids[n] AND e.seq = after) THEN after := 0; END IF;
    END IF;
    IF cardinality(ids) = 1 OR upto - after <= 1000 AND 262144 >= (
      SELECT coalesce(sum(octet_length(e.body)), 0) FROM "release_2".event e
      WHERE e.task_id = ids[n] AND e.seq > after AND e.seq <= upto
    ) THEN
      log := "release_2".read_log(id, after, upto, string_to_array(hidden[n], ','),
        CASE WHEN histories[n] IS NOT NULL THEN "release_2".first_shown(id, upto, histories[n]) END, NULL);
      IF after > 0 OR octet_length(log) >= stamp_from THEN stamp := (SELECT (extract(epoch FROM e.at) * 1e6)::bigint FROM "release_2".event e WHERE e.task_id = ids[n] AND e.seq = upto); END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
END $$;

CREATE FUNCTION release_2.first_shown(of_task uuid, upto integer, history integer) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  IF history = 0 THEN RETURN upto + 1; END IF;
  RETURN coalesce((SELECT seq FROM "release_2".event WHERE task_id = of_task AND seq <= upto
    AND (kind = 'suspended' OR kind = 'answered' AND NOT EXISTS (
      SELECT FROM "release_2".event WHERE task_id = of_task AND kind = 'suspended'
        AND substr(body, 1, 80) LIKE '%AUTH_REQUIRED%'))
    ORDER BY seq DESC OFFSET history - 1 LIMIT 1), 0);
END $$;

CREATE FUNCTION release_2.insert_tasks(ids uuid[], tasks text, lines text, lease_ms integer) RETURNS SETOF uuid
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  bodies text[] := string_to_array(lines, chr(10));
BEGIN
  RETURN QUERY WITH made AS (
    INSERT INTO "release_2".task (id, dedup_key, lease, updated_at, state, agent, skill, caller_id, owner,
      context_id, tenant, parent_id, concurrency_key, rate_key, in_order, format, seq, lease_until,
      queued_at, turn)
    SELECT ids[place], dedup_key, lease, at, state, agent, skill, caller_id, owner,
      context_id, tenant, parent_id, concurrency_key, rate_key, in_order IS TRUE, format, 1,
      CASE WHEN lease IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      CASE WHEN lease IS NULL THEN now() END,
      CASE WHEN lease IS NULL THEN "release_2".next_turn(agent, skill, coalesce(nullif(tenant, ''), owner), coalesce(concurrency_key, rate_key)) ELSE 0 END
    FROM json_to_recordset(tasks::json) AS n(place integer, dedup_key uuid, lease uuid, at timestamptz,
      state text, agent text, skill text, caller_id text, owner text, context_id text, tenant text,
      parent_id uuid, concurrency_key text, rate_key text, in_order boolean, format smallint)
    ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING
    RETURNING id
  )
  INSERT INTO "release_2".event (task_id, seq, kind, body)
  SELECT id, 1, 'opened', bodies[array_position(ids, id)] FROM made
  RETURNING task_id;
END $$;

CREATE FUNCTION release_2.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;

CREATE FUNCTION release_2.job_table_format(command text, table_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
      SELECT format(
        regexp_replace(
          regexp_replace(command, '\.job\y', '.%1$I', 'g'),
          '\yjob_i(\d+)', '%1$s_i\1', 'g'
        ),
        table_name
      );
    $_$;

CREATE FUNCTION release_2.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM release_2.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        EXECUTE release_2.job_table_format(command, tbl_name);
        RETURN;
      END IF;

      EXECUTE release_2.job_table_format(command, 'job_common');

      FOR tbl IN SELECT table_name FROM release_2.queue WHERE partition = true
      LOOP
        EXECUTE release_2.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;

CREATE FUNCTION release_2.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM release_2.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        INSERT INTO release_2.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          release_2.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;

      INSERT INTO release_2.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        release_2.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        release_2.job_table_format(command, queue.table_name)
      FROM release_2.queue
      WHERE partition = true;
    END;
    $$;

CREATE FUNCTION release_2.keep_needed_task() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  IF OLD.undo <> 'done'
    OR EXISTS (SELECT FROM "release_2".task WHERE parent_id = OLD.id AND state = ANY('{TASK_STATE_SUBMITTED,TASK_STATE_WORKING,TASK_STATE_INPUT_REQUIRED,TASK_STATE_AUTH_REQUIRED}'))
    OR EXISTS (SELECT FROM "release_2".task WHERE id = OLD.parent_id AND (state = ANY('{TASK_STATE_SUBMITTED,TASK_STATE_WORKING,TASK_STATE_INPUT_REQUIRED,TASK_STATE_AUTH_REQUIRED}')
      OR state = 'TASK_STATE_FAILED' AND coalesce(undo, 'owed') = 'owed'))
  THEN
    RAISE 'Task % owes an undo, or its parent or a child needs it. Delete it through release 2 of nest-a2a.', OLD.id USING ERRCODE = 'cannot_connect_now';
  END IF;
  RETURN OLD;
END $$;

CREATE FUNCTION release_2.move_lines(keys text[], count integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  key text;
  moved boolean := false;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits "release_2"'));
  FOREACH key IN ARRAY keys LOOP
    UPDATE "release_2".task SET held_by = NULL, due_at = NULL WHERE id = ANY(ARRAY(
      SELECT id FROM "release_2".task WHERE held_by = key
      ORDER BY turn, queued_at LIMIT CASE WHEN key NOT LIKE 'task:%' THEN count END
      FOR NO KEY UPDATE SKIP LOCKED));
    moved := moved OR FOUND;
  END LOOP;
  RETURN moved;
END $$;

CREATE FUNCTION release_2.next_turn(of_agent text, of_skill text, lane text, limit_key text) RETURNS bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  RETURN 1 + greatest(0,
    least(
      (SELECT turn FROM "release_2".task WHERE agent = of_agent AND skill = of_skill
        AND queued_at IS NOT NULL AND held_by IS NULL ORDER BY turn LIMIT 1),
      (SELECT turn FROM "release_2".task WHERE held_by = limit_key ORDER BY turn LIMIT 1)),
    (SELECT turn FROM "release_2".task WHERE coalesce(nullif(tenant, ''), owner) = lane AND agent = of_agent AND skill = of_skill
      AND queued_at IS NOT NULL ORDER BY turn DESC LIMIT 1));
END $$;

CREATE FUNCTION release_2.post_signals(ids uuid[], on_topics text[], keys uuid[], bodies text[], max_count integer, max_bytes integer, shift_ms double precision, locking text) RETURNS TABLE(place integer, result text, agent text, skill text)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  task "release_2".task;
  waking uuid[] := '{}';
BEGIN
  -- An open transaction of the app's may have inserted the same key.
  IF locking = 'skip' THEN SET LOCAL lock_timeout = '10ms'; END IF;
  FOR n IN 1..cardinality(ids) LOOP
    IF locking = 'skip' THEN
      SELECT * INTO task FROM "release_2".task t WHERE t.id = ids[n] FOR NO KEY UPDATE SKIP LOCKED;
      CONTINUE WHEN NOT FOUND;
    ELSIF locking = 'wait' THEN SELECT * INTO task FROM "release_2".task t WHERE t.id = ids[n] FOR NO KEY UPDATE;
    ELSE SELECT * INTO task FROM "release_2".task t WHERE t.id = ids[n];
    END IF;
    place := n; agent := task.agent; skill := task.skill; result := NULL;
    IF task.id IS NULL THEN
      result := 'missing';
    ELSIF keys[n] IS NOT NULL THEN
      SELECT 'repeated' INTO result FROM "release_2".inbox WHERE dedup_key = keys[n];
    END IF;
    IF result IS NULL AND task.state <> ALL('{TASK_STATE_SUBMITTED,TASK_STATE_WORKING,TASK_STATE_INPUT_REQUIRED,TASK_STATE_AUTH_REQUIRED}')
      AND NOT (task.state = 'TASK_STATE_FAILED' AND coalesce(task.undo, 'owed') = 'owed') THEN
      result := 'ended';
    END IF;
    IF result IS NULL THEN
      SELECT CASE WHEN count(*) >= max_count THEN 'too many'
        WHEN coalesce(sum(octet_length(body)), 0) + octet_length(bodies[n]) > max_bytes THEN 'too large' END
      INTO result FROM "release_2".inbox WHERE task_id = task.id AND state <> 'taken' AND topic LIKE 'signal:%';
    END IF;
    IF result IS NULL THEN
      INSERT INTO "release_2".inbox (task_id, at, state, topic, dedup_key, body)
      VALUES (task.id, clock_timestamp() + shift_ms * interval '1 ms',
        CASE WHEN locking = 'none' THEN 'new' ELSE 'told' END, on_topics[n], keys[n], bodies[n])
      ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING;
      result := CASE WHEN NOT FOUND THEN 'repeated' WHEN task.lease IS NOT NULL THEN 'running'
        WHEN locking <> 'none' AND task.queued_at IS NULL AND on_topics[n] = ANY(task.topics) THEN 'queued'
        ELSE 'stored' END;
      IF result = 'queued' THEN waking := waking || task.id; END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
  IF waking <> '{}' THEN UPDATE "release_2".task t SET queued_at = now(), due_at = NULL, turn = "release_2".next_turn(t.agent, t.skill, coalesce(nullif(t.tenant, ''), t.owner), coalesce(t.concurrency_key, t.rate_key)) WHERE t.id = ANY(waking); END IF;
END $$;

CREATE FUNCTION release_2.read_log(of_task uuid, after integer, upto integer, hidden text[], shown_from integer, file_mark text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  IF upto - after <= 8 THEN
    RETURN (SELECT coalesce(string_agg(CASE
      WHEN seq < shown_from AND kind IN ('opened', 'answered')
        THEN split_part(substr(body, 1, 200), '}', 1) || '}}'
      WHEN file_mark IS NOT NULL AND octet_length(body) > 4096
        THEN regexp_replace(body, '"raw":"[[:alnum:]+/=_-]{64,}"', '"raw":"' || file_mark || '"', 'g')
      ELSE body END, ',' ORDER BY seq), '') FROM "release_2".event
    WHERE task_id = of_task AND seq > after AND seq <= upto AND kind <> ALL(hidden));
  END IF;
  RETURN (WITH measured AS (
    SELECT seq, kind, body, CASE WHEN kind <> 'artifact' THEN NULL
      WHEN body LIKE '%"}]},"append":true}' THEN 19
      WHEN body LIKE '%"}]},"append":true,"lastChunk":true}' THEN 36 END AS tail
    FROM "release_2".event
    WHERE task_id = of_task AND seq > after AND seq <= upto AND kind <> ALL(hidden) ORDER BY seq
  ), placed AS (
    SELECT *, CASE WHEN tail > 0 THEN strpos(body, '"parts":[{"text":"') + 18 END AS start,
      max(seq) FILTER (WHERE tail IS NULL AND kind NOT IN ('step', 'progress', 'used'))
        OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) AS stretch
    FROM measured
  ), merged AS (
    SELECT max(seq) AS seq, sum(octet_length(body)) AS stored,
      left(body, start - 1) COLLATE "C" || string_agg(left(substr(body, start), -tail), '' ORDER BY seq) || '"}]},"append":true'
        || CASE WHEN max(seq) = max(seq) FILTER (WHERE tail > 19) THEN ',"lastChunk":true' ELSE '' END AS entry
    FROM placed WHERE tail > 0 GROUP BY stretch, left(body, start - 1) COLLATE "C"
  )
  SELECT coalesce(string_agg(entry, ',' ORDER BY seq), '') FROM (
    SELECT seq, CASE
      WHEN seq < shown_from AND kind IN ('opened', 'answered')
        THEN split_part(substr(body, 1, 200), '}', 1) || '}}'
      WHEN file_mark IS NOT NULL AND octet_length(body) > 4096
        THEN regexp_replace(body, '"raw":"[[:alnum:]+/=_-]{64,}"', '"raw":"' || file_mark || '"', 'g')
      ELSE body END COLLATE "C" AS entry FROM placed WHERE tail IS NULL
    UNION ALL
    SELECT seq, entry || ',"mergedBytes":' || stored - octet_length(entry) - 1 || '}' FROM merged
  ) entries);
END $$;

CREATE FUNCTION release_2.read_tasks(ids uuid[], agents text[], owners text[], hidden text[]) RETURNS TABLE(place integer, "contextId" text, agent text, skill text, "callerId" text, owner text, state text, seq integer, lease uuid, log text)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  FOR n IN 1..cardinality(ids) LOOP
    RETURN QUERY SELECT n, t.context_id, t.agent, t.skill, t.caller_id, t.owner, t.state, t.seq, t.lease,
      CASE WHEN cardinality(ids) = 1 OR t.seq <= 1000 AND 262144 >= (
        SELECT sum(octet_length(e.body)) FROM "release_2".event e WHERE e.task_id = t.id
      ) THEN (
        SELECT '[' || string_agg(e.body, ',' ORDER BY e.seq) || ']' FROM "release_2".event e
        WHERE e.task_id = t.id AND e.kind <> ALL(string_to_array(hidden[n], ','))
      ) END
    FROM "release_2".task t
    WHERE t.id = ids[n] AND (owners[n] = '*' OR t.owner = owners[n] AND t.agent = agents[n]);
  END LOOP;
END $$;

CREATE FUNCTION release_2.room_under(of_key text, most integer, clock timestamp with time zone) RETURNS integer
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits "release_2"'));
  IF of_key LIKE 'rate:%' THEN
    RETURN most - (SELECT count(*) FROM "release_2".rate_start WHERE key = of_key AND until > clock);
  END IF;
  RETURN most - (SELECT count(*) FROM "release_2".task WHERE concurrency_key = of_key AND lease IS NOT NULL);
END $$;

CREATE FUNCTION release_2.settle_posts(ids uuid[], written uuid[], changes text, shift_ms double precision) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  c record;
  queued boolean := false;
BEGIN
  FOR c IN SELECT ids[place] AS id, x.* FROM json_to_recordset(changes::json)
    AS x(place integer, taken bigint[], passed bigint[], notifies uuid, topics text[])
    WHERE ids[place] = ANY(written)
  LOOP
    IF c.passed IS NOT NULL THEN
      UPDATE "release_2".inbox SET state = 'passed' WHERE task_id = c.id AND id = ANY(c.passed);
    END IF;
    IF c.taken IS NOT NULL THEN
      WITH dropped AS (
        DELETE FROM "release_2".inbox WHERE task_id = c.id AND id = ANY(c.taken) AND dedup_key IS NULL
      )
      UPDATE "release_2".inbox SET state = 'taken', body = ''
      WHERE task_id = c.id AND id = ANY(c.taken) AND dedup_key IS NOT NULL;
    END IF;
    IF c.notifies IS NOT NULL THEN
      INSERT INTO "release_2".inbox (task_id, at, topic, body)
      SELECT t.id, clock_timestamp() + shift_ms * interval '1 ms', 'child:' || c.id, 'null'
      FROM "release_2".task t WHERE t.id = c.notifies FOR KEY SHARE;
    END IF;
    IF c.topics IS NOT NULL AND EXISTS (
      SELECT FROM "release_2".inbox WHERE task_id = c.id AND state IN ('new', 'told') AND topic = ANY(c.topics)
    ) THEN
      UPDATE "release_2".task t SET queued_at = now(), due_at = NULL, turn = "release_2".next_turn(t.agent, t.skill, coalesce(nullif(t.tenant, ''), t.owner), coalesce(t.concurrency_key, t.rate_key)) WHERE t.id = c.id;
      queued := true;
    END IF;
  END LOOP;
  RETURN queued;
END $$;

CREATE FUNCTION release_2.wake_tasks(skills text, shift_ms double precision, OUT "hasMore" boolean, OUT "isReady" boolean, OUT "dueInMs" double precision, OUT "nowMs" double precision) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  clock timestamptz := clock_timestamp() + shift_ms * interval '1 ms';
  posted uuid[] := ARRAY(SELECT task_id FROM "release_2".inbox WHERE state = 'new' LIMIT 2000);
  locked uuid[];
BEGIN
  "hasMore" := false;
  IF posted <> '{}' THEN
    locked := ARRAY(SELECT id FROM "release_2".task WHERE id = ANY(posted) FOR NO KEY UPDATE SKIP LOCKED);
    "hasMore" := cardinality(posted) = 2000 OR NOT locked @> posted;
    WITH told AS (
      UPDATE "release_2".inbox SET state = 'told' WHERE task_id = ANY(locked) AND state = 'new'
      RETURNING task_id, topic
    )
    UPDATE "release_2".task t SET due_at = least(t.due_at, clock + CASE WHEN p.of_children THEN (
      SELECT count(*) * interval '2 ms' FROM (
        SELECT FROM "release_2".task c WHERE c.parent_id = t.id AND c.state = ANY('{TASK_STATE_SUBMITTED,TASK_STATE_WORKING,TASK_STATE_INPUT_REQUIRED,TASK_STATE_AUTH_REQUIRED}') LIMIT 750
      ) open
    ) ELSE interval '0' END)
    FROM (
      SELECT task_id, array_agg(topic) AS topics, bool_and(topic LIKE 'child:%') AS of_children
      FROM told GROUP BY task_id
    ) p
    WHERE t.id = ANY(locked) AND t.id = p.task_id AND t.lease IS NULL AND t.queued_at IS NULL AND t.topics && p.topics COLLATE "default";
  END IF;

  locked := ARRAY(SELECT id FROM "release_2".task WHERE due_at <= clock
    ORDER BY due_at LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED);
  IF locked <> '{}' THEN
    UPDATE "release_2".task t SET due_at = NULL, held_by = NULL, queued_at = coalesce(t.queued_at, now()),
      turn = CASE WHEN t.queued_at IS NULL THEN "release_2".next_turn(t.agent, t.skill, coalesce(nullif(t.tenant, ''), t.owner), coalesce(t.concurrency_key, t.rate_key)) ELSE t.turn END
    WHERE t.id = ANY(locked);
  END IF;

  "isReady" := EXISTS (
    SELECT FROM json_to_recordset(skills::json) AS k(agent text, skill text), LATERAL (
      SELECT FROM "release_2".task t WHERE t.agent = k.agent AND t.skill = k.skill
        AND t.queued_at IS NOT NULL AND t.held_by IS NULL ORDER BY t.turn LIMIT 1
    ) ready);
  "nowMs" := extract(epoch FROM clock_timestamp()) * 1000;
  "dueInMs" := (SELECT extract(epoch FROM due_at) * 1000 - "nowMs" - shift_ms FROM "release_2".task
    WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1);
END $$;

CREATE FUNCTION release_2.write_tasks(ids uuid[], changes text, kinds text[], lines text, lease_ms integer, shift_ms double precision, in_transaction boolean, has_posts boolean) RETURNS TABLE(place integer, watched boolean, attached boolean, undo text, "linesLeft" text[])
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
  bodies text[] := string_to_array(lines, chr(10));
  written uuid[] := '{}';
  one record;
BEGIN
  FOR one IN WITH changed AS (
    UPDATE "release_2".task t SET
      seq = t.seq + c.count,
      status_seq = coalesce(t.seq + c.status_at, t.status_seq, t.seq),
      state = coalesce(c.state, t.state),
      updated_at = coalesce(c.at, t.updated_at),
      lease = c.holder,
      lease_until = CASE WHEN c.holder IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      queued_at = CASE WHEN c.queues THEN now() END,
      turn = CASE WHEN c.queues THEN "release_2".next_turn(t.agent, t.skill, coalesce(nullif(t.tenant, ''), t.owner), coalesce(t.concurrency_key, t.rate_key)) ELSE t.turn END,
      held_by = NULL, due_at = c.until, topics = c.topics, waits = c.waits,
      undo = nullif(coalesce(c.undo, t.undo), 'none'),
      crashes = CASE WHEN c.crashed THEN t.crashes + 1
        WHEN c.holder IS NULL AND c.queues IS NULL THEN 0 ELSE t.crashes END,
      format = greatest(t.format, c.format),
      attached = t.attached OR c.attaches IS TRUE
    FROM json_to_recordset(changes::json) AS c(place integer, seq integer, lease uuid, holder uuid,
      first integer, count integer, status_at integer, state text, at timestamptz, follows boolean,
      queues boolean, until timestamptz, topics text[], waits text, undo text, crashed boolean,
      format smallint, attaches boolean)
    WHERE t.id = ids[c.place] AND t.seq = c.seq AND t.lease IS NOT DISTINCT FROM c.lease
      AND (in_transaction OR c.follows IS NULL OR NOT (t.attached OR c.attaches IS TRUE))
    RETURNING c.place, c.first, c.first + c.count - 1 AS last, t.id, t.seq - c.count AS base,
      t.watched, t.attached, t.undo,
      CASE WHEN (c.holder IS NULL OR c.follows) AND (t.in_order OR coalesce(t.concurrency_key, t.rate_key) IS NOT NULL)
        THEN array_remove(ARRAY[t.concurrency_key, CASE WHEN c.lease IS NULL THEN t.rate_key END,
          CASE WHEN t.in_order THEN 'task:' || t.id END], NULL) END AS lines_left
  ), logged AS (
    INSERT INTO "release_2".event (task_id, seq, kind, body)
    SELECT id, base + n, kind, body
    FROM changed, unnest(kinds[first:last], bodies[first:last]) WITH ORDINALITY AS e(kind, body, n)
  ) SELECT * FROM changed LOOP
    place := one.place; watched := one.watched; attached := one.attached; undo := one.undo;
    "linesLeft" := one.lines_left;
    written := written || one.id;
    RETURN NEXT;
  END LOOP;
  IF has_posts AND "release_2".settle_posts(ids, written, changes, shift_ms) THEN
    place := 0;
    RETURN NEXT;
  END IF;
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE release_2.approval (
    id uuid NOT NULL,
    task_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    closed_at timestamp with time zone,
    state text DEFAULT 'open'::text NOT NULL COLLATE pg_catalog."C",
    keys uuid[] NOT NULL,
    name text NOT NULL,
    policy text NOT NULL,
    content text NOT NULL,
    votes text DEFAULT '[]'::text NOT NULL
);

CREATE TABLE release_2.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    task_id uuid,
    details text NOT NULL
);

CREATE SEQUENCE release_2.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE release_2.audit_id_seq OWNED BY release_2.audit.id;

CREATE TABLE release_2.bam (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    queue text,
    table_name text NOT NULL,
    command text NOT NULL,
    error text,
    created_on timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone
);

CREATE TABLE release_2.credential (
    task_id uuid NOT NULL,
    suspension_id uuid NOT NULL,
    sealed text NOT NULL
);

CREATE TABLE release_2.delivery (
    id uuid NOT NULL,
    task_id uuid NOT NULL,
    config_id text NOT NULL,
    seq integer NOT NULL,
    task_state text NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    attempted_at timestamp with time zone
);

CREATE TABLE release_2.event (
    task_id uuid NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    seq integer NOT NULL,
    kind text NOT NULL,
    body text NOT NULL
);

CREATE TABLE release_2.inbox (
    task_id uuid NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    state text DEFAULT 'new'::text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    dedup_key uuid,
    body text NOT NULL
);

CREATE SEQUENCE release_2.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE release_2.inbox_id_seq OWNED BY release_2.inbox.id;

CREATE TABLE release_2.instance (
    id uuid NOT NULL,
    name text,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    node_version text NOT NULL,
    application_name text,
    heartbeat_seconds integer NOT NULL,
    supervise boolean NOT NULL,
    schedule boolean NOT NULL,
    migrate boolean NOT NULL,
    persist_queue_stats boolean NOT NULL,
    persist_warnings boolean NOT NULL,
    pool_max integer,
    pool_total integer,
    pool_idle integer,
    pool_waiting integer,
    workers jsonb DEFAULT '[]'::jsonb NOT NULL,
    metrics jsonb,
    config jsonb DEFAULT '{}'::jsonb NOT NULL,
    crash_restarts integer DEFAULT 0 NOT NULL,
    crash_restarts_since timestamp with time zone,
    started_on timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat_on timestamp with time zone DEFAULT now() NOT NULL,
    stopped_on timestamp with time zone
);

CREATE TABLE release_2.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state release_2.job_state DEFAULT 'created'::release_2.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean
)
PARTITION BY LIST (name);

CREATE TABLE release_2.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state release_2.job_state DEFAULT 'created'::release_2.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean,
    CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK ((NOT ((policy = 'key_strict_fifo'::text) AND (singleton_key IS NULL))))
);

CREATE TABLE release_2.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);

CREATE TABLE release_2.label (
    task_id uuid NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE release_2.migration (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);

CREATE SEQUENCE release_2.migration_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE release_2.migration_id_seq OWNED BY release_2.migration.id;

CREATE TABLE release_2.push_config (
    task_id uuid NOT NULL,
    id text NOT NULL,
    "position" bigint NOT NULL,
    version text NOT NULL,
    url text NOT NULL,
    sealed text NOT NULL
);

CREATE SEQUENCE release_2.push_config_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE release_2.push_config_position_seq OWNED BY release_2.push_config."position";

CREATE TABLE release_2.queue (
    name text NOT NULL,
    policy text NOT NULL,
    retry_limit integer NOT NULL,
    retry_delay integer NOT NULL,
    retry_backoff boolean NOT NULL,
    retry_delay_max integer,
    expire_seconds integer NOT NULL,
    retention_seconds integer NOT NULL,
    deletion_seconds integer NOT NULL,
    dead_letter text,
    partition boolean NOT NULL,
    table_name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    blocked_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    warning_queued integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    retained_count integer,
    retained_on timestamp with time zone,
    created_delta integer DEFAULT 0 NOT NULL,
    completed_delta integer DEFAULT 0 NOT NULL,
    failed_delta integer DEFAULT 0 NOT NULL,
    delta_on timestamp with time zone,
    delta_seconds integer,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    ready_history integer[] DEFAULT '{}'::integer[] NOT NULL,
    heartbeat_seconds integer,
    notify boolean DEFAULT false NOT NULL,
    paused_on timestamp with time zone,
    singletons_active text[],
    monitor_claim_on timestamp with time zone,
    monitor_on timestamp with time zone,
    maintain_on timestamp with time zone,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_check CHECK ((dead_letter IS DISTINCT FROM name))
);

CREATE TABLE release_2.queue_stats (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (captured_on);

CREATE TABLE release_2.queue_stats_20261230 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE release_2.queue_stats_20261231 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE release_2.rate_start (
    key text NOT NULL COLLATE pg_catalog."C",
    until timestamp with time zone NOT NULL
);

CREATE TABLE release_2.receipt (
    task_id uuid NOT NULL,
    key uuid NOT NULL,
    result text
);

CREATE TABLE release_2.replica (
    id uuid NOT NULL,
    alive_until timestamp with time zone NOT NULL,
    skills text[] NOT NULL
);

CREATE TABLE release_2.schedule (
    name text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    kind text DEFAULT 'cron'::text NOT NULL,
    cron text NOT NULL,
    timezone text DEFAULT 'UTC'::text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    last_job_id uuid,
    sent_on timestamp with time zone,
    CONSTRAINT schedule_kind_check CHECK ((kind = ANY (ARRAY['cron'::text, 'rrule'::text])))
);

CREATE TABLE release_2.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE release_2.task (
    id uuid NOT NULL,
    dedup_key uuid,
    lease uuid,
    lease_until timestamp with time zone,
    queued_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    seq integer NOT NULL,
    watched boolean DEFAULT false NOT NULL,
    attached boolean DEFAULT false NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    caller_id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    context_id text NOT NULL COLLATE pg_catalog."C",
    format smallint DEFAULT 1 NOT NULL,
    crashes smallint DEFAULT 0 NOT NULL,
    status_seq integer,
    turn bigint DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    parent_id uuid,
    in_order boolean DEFAULT false NOT NULL,
    tenant text DEFAULT ''::text COLLATE pg_catalog."C",
    concurrency_key text COLLATE pg_catalog."C",
    rate_key text COLLATE pg_catalog."C",
    held_by text COLLATE pg_catalog."C",
    undo text COLLATE pg_catalog."C",
    topics text[],
    waits text
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE TABLE release_2.task_count (
    owner text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    slot integer NOT NULL,
    n bigint NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE release_2.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);

CREATE TABLE release_2.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE release_2_app.ledger (
    id integer NOT NULL,
    task uuid,
    note text
);

CREATE SEQUENCE release_2_app.ledger_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE release_2_app.ledger_id_seq OWNED BY release_2_app.ledger.id;

ALTER TABLE ONLY release_2.job ATTACH PARTITION release_2.job_common DEFAULT;

ALTER TABLE ONLY release_2.queue_stats ATTACH PARTITION release_2.queue_stats_20261230 FOR VALUES FROM ('2026-12-30 00:00:00+00') TO ('2026-12-31 00:00:00+00');

ALTER TABLE ONLY release_2.queue_stats ATTACH PARTITION release_2.queue_stats_20261231 FOR VALUES FROM ('2026-12-31 00:00:00+00') TO ('2027-01-01 00:00:00+00');

ALTER TABLE ONLY release_2.audit ALTER COLUMN id SET DEFAULT nextval('release_2.audit_id_seq'::regclass);

ALTER TABLE ONLY release_2.inbox ALTER COLUMN id SET DEFAULT nextval('release_2.inbox_id_seq'::regclass);

ALTER TABLE ONLY release_2.migration ALTER COLUMN id SET DEFAULT nextval('release_2.migration_id_seq'::regclass);

ALTER TABLE ONLY release_2.push_config ALTER COLUMN "position" SET DEFAULT nextval('release_2.push_config_position_seq'::regclass);

ALTER TABLE ONLY release_2_app.ledger ALTER COLUMN id SET DEFAULT nextval('release_2_app.ledger_id_seq'::regclass);

INSERT INTO release_2.approval VALUES ('01a2c43f-8fd8-7000-8e36-6d1a7cfc147f', '01a2c43f-8fd3-7000-93af-23338ae98105', '2026-12-30 00:00:29.656+00', NULL, NULL, 'open', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":2,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[{"by":{"id":"maria","scopes":["approve"],"claims":{"tid":"acme"}},"approved":true,"reason":"Checked.","at":"2026-12-30T00:00:29.874Z"}]');
INSERT INTO release_2.approval VALUES ('01a2c43f-9159-7000-812c-e6d774ef2c28', '01a2c43f-9150-7000-a181-b4b3585cb833', '2026-12-30 00:00:30.041+00', NULL, NULL, 'open', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19,28afc246-c475-880d-8f6c-17fa9caffcc8}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0},{"scopes":[],"ids":["cfo"],"tenant":"acme","afterMs":1800000}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-91a4-7000-8974-80ac182ecfbe', '01a2c43f-919e-7000-a94b-df274403a063', '2026-12-30 00:00:30.116+00', '2026-12-30 00:30:30.116+00', NULL, 'open', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-9203-7000-96cc-4e8344d08c8f', '01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:30.211+00', '2026-12-30 00:00:31.211+00', '2026-12-30 00:00:31.275451+00', 'expired', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-96ce-7000-8430-d783b1f5444d', '01a2c43f-96bc-7000-9d1e-93fc23f183cf', '2026-12-30 00:00:31.438+00', NULL, '2026-12-30 00:00:31.569632+00', 'ended', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-9771-7000-9c38-2167a3126d87', '01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.602+00', NULL, '2026-12-30 00:00:31.694339+00', 'approved', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":2,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[{"by":{"id":"operator","scopes":["admin"],"claims":{}},"approved":true,"override":true,"at":"2026-12-30T00:00:31.693Z"}]');
INSERT INTO release_2.approval VALUES ('01a2c43f-9836-7000-9f8f-0be4971f6856', '01a2c43f-982b-7000-8fdc-cae89f82486b', '2026-12-30 00:00:31.798+00', NULL, NULL, 'open', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"@approvers"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Approve running \"guarded\"?","payload":{"skill":"guarded","input":"go"}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-9894-7000-a885-973448f298f9', '01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:31.892+00', NULL, '2026-12-30 00:00:32.018289+00', 'declined', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"@approvers"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Approve running \"guarded\"?","payload":{"skill":"guarded","input":"go"}}', '[{"by":{"id":"omar","scopes":["approve"],"claims":{"tid":"acme"}},"approved":false,"reason":"Checked.","at":"2026-12-30T00:00:32.015Z"}]');
INSERT INTO release_2.approval VALUES ('01a2c43f-9e87-7000-b16f-323cc342c292', '01a2c43f-9e28-7000-acc6-791668370ea1', '2026-12-30 00:00:33.415+00', NULL, NULL, 'open', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"@approvers"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Approve running \"guarded\"?","payload":{"skill":"guarded","input":"go"}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-a0d4-7000-a3f2-7d7508c4bf66', '01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.004+00', NULL, '2026-12-30 00:00:34.245561+00', 'withdrawn', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":1,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{}}', '[]');
INSERT INTO release_2.approval VALUES ('01a2c43f-90ce-7000-aa33-d7b4a8b49404', '01a2c43f-90c8-7000-87d6-36b06b47fe43', '2026-12-30 00:00:29.902+00', NULL, '2026-12-30 00:00:55.261581+00', 'approved', '{cebe8fc7-29fa-82eb-8d4d-3711a5456e19}', '"sign-off"', '{"requester":{"id":"ada","tenant":"acme"},"allowRequester":false,"count":2,"audiences":[{"scopes":["approve"],"ids":[],"tenant":"acme","afterMs":0}]}', '{"prompt":"Pay 100?","payload":{"amount":100}}', '[{"by":{"id":"maria","scopes":["approve"],"claims":{"tid":"acme"}},"approved":true,"reason":"Checked.","at":"2026-12-30T00:00:30.021Z"},{"by":{"id":"omar","scopes":["approve"],"claims":{"tid":"acme"}},"approved":true,"reason":"Checked.","at":"2026-12-30T00:00:55.260Z"}]');

INSERT INTO release_2.audit VALUES (1, '2026-12-30 00:00:24.091464+00', 'operator', 'task.retry', '01a2c43f-79a2-7000-ab05-8d80387433bd', '{"agent":"shop","skill":"fails","callerId":"ada"}');
INSERT INTO release_2.audit VALUES (2, '2026-12-30 00:00:26.277354+00', 'operator', 'task.signal', '01a2c43f-8244-7000-8e22-8f089451c501', '{"agent":"office","skill":"collects","callerId":"ada","topic":"parcel"}');
INSERT INTO release_2.audit VALUES (3, '2026-12-30 00:00:26.505969+00', 'operator', 'task.signal', '01a2c43f-8331-7000-82b8-bd3138fb27b1', '{"agent":"office","skill":"collects","callerId":"ada","topic":"parcel"}');
INSERT INTO release_2.audit VALUES (4, '2026-12-30 00:00:26.654286+00', 'operator', 'task.signal', '01a2c43f-8244-7000-8e22-8f089451c501', '{"agent":"office","skill":"collects","callerId":"ada","topic":"parcel"}');
INSERT INTO release_2.audit VALUES (5, '2026-12-30 00:00:26.800557+00', 'operator', 'task.signal', '01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', '{"agent":"office","skill":"collects","callerId":"ada","topic":"parcel"}');
INSERT INTO release_2.audit VALUES (6, '2026-12-30 00:00:27.509253+00', 'operator', 'task.signal', '01a2c43f-871e-7000-bc9f-3fa41932b280', '{"agent":"office","skill":"races","callerId":"ada","topic":"paid"}');
INSERT INTO release_2.audit VALUES (7, '2026-12-30 00:00:27.81515+00', 'operator', 'task.signal', '01a2c43f-8828-7000-a0b9-a9f8ea74c827', '{"agent":"office","skill":"races","callerId":"ada","topic":"paid"}');
INSERT INTO release_2.audit VALUES (8, '2026-12-30 00:00:28.462507+00', 'operator', 'task.answer', '01a2c43f-8a5f-7000-9252-66cce0396b40', '{"agent":"office","skill":"patches","callerId":"ada","question":"size","suspensionId":"9f674c6c-1ff0-4461-8bc3-8d1c077dd2af"}');
INSERT INTO release_2.audit VALUES (9, '2026-12-30 00:00:29.232803+00', 'operator', 'task.signal', '01a2c43f-8dd1-7000-8675-34364622e2ef', '{"agent":"office","skill":"tallies","callerId":"ada","topic":"nudge"}');
INSERT INTO release_2.audit VALUES (10, '2026-12-30 00:00:29.448265+00', 'operator', 'task.signal', '01a2c43f-8e8a-7000-8893-2ef7d284f05f', '{"agent":"office","skill":"tallies","callerId":"ada","topic":"nudge"}');
INSERT INTO release_2.audit VALUES (11, '2026-12-30 00:00:29.632236+00', 'operator', 'task.delete', '01a2c43f-8f6d-7000-a588-78cc25640511', '{"agent":"shop","skill":"plain","callerId":"ada"}');
INSERT INTO release_2.audit VALUES (12, '2026-12-30 00:00:29.86176+00', 'maria', 'approval.vote', '01a2c43f-8fd3-7000-93af-23338ae98105', '{"approvalId":"01a2c43f-8fd8-7000-8e36-6d1a7cfc147f","name":"sign-off","approved":true,"reason":"Checked.","state":"open","tenant":"acme"}');
INSERT INTO release_2.audit VALUES (13, '2026-12-30 00:00:30.017942+00', 'maria', 'approval.vote', '01a2c43f-90c8-7000-87d6-36b06b47fe43', '{"approvalId":"01a2c43f-90ce-7000-aa33-d7b4a8b49404","name":"sign-off","approved":true,"reason":"Checked.","state":"open","tenant":"acme"}');
INSERT INTO release_2.audit VALUES (14, '2026-12-30 00:00:31.68947+00', 'operator', 'approval.override', '01a2c43f-976c-7000-8ca8-ac540a63d973', '{"approvalId":"01a2c43f-9771-7000-9c38-2167a3126d87","name":"sign-off","approved":true,"state":"approved"}');
INSERT INTO release_2.audit VALUES (15, '2026-12-30 00:00:31.995976+00', 'omar', 'approval.vote', '01a2c43f-9885-7000-a0d7-f1801ea6dc95', '{"approvalId":"01a2c43f-9894-7000-a885-973448f298f9","name":"@approvers","approved":false,"reason":"Checked.","state":"declined","tenant":"acme"}');
INSERT INTO release_2.audit VALUES (16, '2026-12-30 00:00:34.175832+00', 'operator', 'task.signal', '01a2c43f-a0cc-7000-b97d-136994980b38', '{"agent":"office","skill":"outruns","callerId":"ada","topic":"stop"}');
INSERT INTO release_2.audit VALUES (17, '2026-12-30 00:00:37.285943+00', 'operator', 'task.undo', '01a2c43f-abeb-7000-863f-69e2aba69f9b', '{"agent":"ledger","skill":"books","callerId":"ada"}');
INSERT INTO release_2.audit VALUES (18, '2026-12-30 00:00:46.301531+00', 'operator', 'task.signal', '01a2c43f-a53d-7000-b278-603ad3c08c96', '{"agent":"office","skill":"orders","callerId":"ada","topic":"stop"}');
INSERT INTO release_2.audit VALUES (19, '2026-12-30 00:00:55.179542+00', 'operator', 'task.signal', '01a2c43f-86d9-7000-8066-90765ec99968', '{"agent":"office","skill":"races","callerId":"ada","topic":"paid"}');
INSERT INTO release_2.audit VALUES (20, '2026-12-30 00:00:55.257355+00', 'omar', 'approval.vote', '01a2c43f-90c8-7000-87d6-36b06b47fe43', '{"approvalId":"01a2c43f-90ce-7000-aa33-d7b4a8b49404","name":"sign-off","approved":true,"reason":"Checked.","state":"approved","tenant":"acme"}');
INSERT INTO release_2.audit VALUES (21, '2026-12-30 00:00:55.327602+00', 'operator', 'task.cancel', '01a2c43f-a09c-7000-bed9-1b359dba5613', '{"agent":"office","skill":"sleeps","callerId":"ada"}');

INSERT INTO release_2.credential VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', 'c8d7ff85-4b4c-47d2-93fb-3fc583b4084a', '{"role":"ROLE_USER","parts":[{"text":"clear key"}],"messageId":"20f2232c-d843-4ef2-95b4-a5e8a19d5ffc","taskId":"01a2c43f-3ef6-7000-9686-989471e5ddac","contextId":"01a2c43f-3ef6-7001-89e4-7d66ca844c41"}');
INSERT INTO release_2.credential VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '7a477a55-56c1-4831-aadf-84de012ee0d8', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIiwia2lkIjoiNVBIb01QYWYifQ..MEH3VOjjwHNh6OKS.xMg5PpDyzParFdVh_If0ABUu-fxsV3JDQF0LQHrKto7jd1HMymHIfZWvVN6DFkT49Y8l1iqWdpFXAMa1bqzL_vB3MSqWNqS6nBmvUyobd-t8vAVQeL0hNdbkG6fzZ0CMcG1zL8mvW3gqLDnGvL3ceqCsmy7XxnGxljqCCSHOVeFTuVRooc1Rvc_Fg9iYZCUtTRTK558lmhZzzVhk_6kJGg1X4U7f1q7jhJhdPMUBtRFSByn0sSM7sSPc6KB-tkKPB8h4KCfeNSODIQ.16DjkRj92N3mKUHzzjw0MA');
INSERT INTO release_2.credential VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', 'c8f2f703-0129-4640-95ca-ac152e5f2b3b', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIiwia2lkIjoiNVBIb01QYWYifQ..xO8ovqkDyvL9JEee.6LJfd2vEgiIVqfqSxHcUFnDLbtCorUSd3nKjh8KGNgT5-RFe76sKouX4brH_vLZeT7P3FI7rcHuCru-6uicOYpNxsA-GkOc_p75AeaYXAkVpONwZlYlvGLf4_J-LGruuD36ZVbpaOBzgXOhQ_3hyTBnVIEt30l2r5OvJw4gtE2k_FTT6YvOkMu8JEanwh3LWpyjNmS2gVYuljPj6q-Thqh8sNnWYZ6npeFWWrFd-s6figbmPj3KqO2paxL_mv7PIF7K1dBvNCA.sDrgPIMAbYs1_RWVqxD7hQ');

INSERT INTO release_2.delivery VALUES ('01a2c43f-404c-7000-a891-f6231d65bf22', '01a2c43f-3ef6-7000-9686-989471e5ddac', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 2, 'TASK_STATE_AUTH_REQUIRED', 'delivered', 1, NULL, '2026-12-30 00:00:09.137962+00', '2026-12-30 00:00:09.137962+00', '2026-12-30 00:00:09.797946+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-42a6-7000-8683-c66184dfe3b7', '01a2c43f-3ef6-7000-9686-989471e5ddac', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 5, 'TASK_STATE_INPUT_REQUIRED', 'delivered', 1, NULL, '2026-12-30 00:00:09.889944+00', '2026-12-30 00:00:09.889944+00', '2026-12-30 00:00:10.1292+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-4406-7000-a0c0-ad7c92060780', '01a2c43f-3ef6-7000-9686-989471e5ddac', '01a2c43f-3ef6-7000-9686-989471e5ddac', 5, 'TASK_STATE_INPUT_REQUIRED', 'delivered', 1, NULL, '2026-12-30 00:00:10.093943+00', '2026-12-30 00:00:10.093943+00', '2026-12-30 00:00:10.465962+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-4684-7000-85bd-a4764a72898a', '01a2c43f-458d-7000-833f-f0063c8820c8', '4e5c705a-71a4-8e5d-8618-da6d5c06c272', 4, 'TASK_STATE_COMPLETED', 'dead', 1, 'HTTP 503', '2026-12-30 00:00:10.85589+00', '2026-12-30 00:00:10.85589+00', '2026-12-30 00:00:11.14996+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-6ee9-7000-bbb0-9df7e2ddde17', '01a2c43f-6e47-7000-954d-9a8024fa8ab6', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 2, 'TASK_STATE_AUTH_REQUIRED', 'delivered', 1, NULL, '2026-12-30 00:00:21.190197+00', '2026-12-30 00:00:21.190197+00', '2026-12-30 00:00:21.428689+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-6fd2-7000-bed7-f8c74c20e6a5', '01a2c43f-6e47-7000-954d-9a8024fa8ab6', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 5, 'TASK_STATE_INPUT_REQUIRED', 'delivered', 1, NULL, '2026-12-30 00:00:21.445649+00', '2026-12-30 00:00:21.445649+00', '2026-12-30 00:00:21.551092+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-704b-7000-92c6-a5c7b6c215fa', '01a2c43f-6e47-7000-954d-9a8024fa8ab6', '01a2c43f-6e47-7000-954d-9a8024fa8ab6', 5, 'TASK_STATE_INPUT_REQUIRED', 'delivered', 1, NULL, '2026-12-30 00:00:21.540971+00', '2026-12-30 00:00:21.540971+00', '2026-12-30 00:00:21.635178+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-7219-7000-82ca-8f86db115204', '01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 4, 'TASK_STATE_COMPLETED', 'delivered', 1, NULL, '2026-12-30 00:00:22.029945+00', '2026-12-30 00:00:22.029945+00', '2026-12-30 00:00:22.132937+00');
INSERT INTO release_2.delivery VALUES ('01a2c43f-731e-7000-8a31-eb3337d023a9', '01a2c43f-72b7-7000-83da-c5c4070f15b0', '4e5c705a-71a4-8e5d-8618-da6d5c06c272', 4, 'TASK_STATE_COMPLETED', 'pending', 5, 'HTTP 503', '2026-12-30 00:00:22.289965+00', '2026-12-30 00:00:22.289965+00', '2026-12-30 00:00:38.510981+00');

INSERT INTO release_2.event VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '2026-12-30 00:00:08.953944+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:08.951Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"8cdcd6cb-b4a0-4808-97d0-3c28c3f02532","taskId":"01a2c43f-3ef6-7000-9686-989471e5ddac","contextId":"01a2c43f-3ef6-7001-89e4-7d66ca844c41"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"signsIn"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '2026-12-30 00:00:09.137962+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"3ca84507-a0f8-4489-8098-fd8b28a3cf94","role":"ROLE_AGENT","parts":[{"text":"Key?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"c8d7ff85-4b4c-47d2-93fb-3fc583b4084a"}}],"taskId":"01a2c43f-3ef6-7000-9686-989471e5ddac","contextId":"01a2c43f-3ef6-7001-89e4-7d66ca844c41"},"timestamp":"2026-12-30T00:00:09.079Z"},"suspension":{"id":"c8d7ff85-4b4c-47d2-93fb-3fc583b4084a","name":"key"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '2026-12-30 00:00:09.457946+00', 3, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:09.447Z"},"name":"key","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"115cd273-b19c-8bd3-8ebd-65fa50987434"}');
INSERT INTO release_2.event VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '2026-12-30 00:00:09.889944+00', 4, 'accepted', '{"kind":"accepted","name":"key"}');
INSERT INTO release_2.event VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '2026-12-30 00:00:09.889944+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"c8c61d9b-210c-4942-a2a5-98a1bf496cc3","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"6683f265-03e1-4fb5-be19-c53a65946827"}}],"taskId":"01a2c43f-3ef6-7000-9686-989471e5ddac","contextId":"01a2c43f-3ef6-7001-89e4-7d66ca844c41"},"timestamp":"2026-12-30T00:00:09.871Z"},"suspension":{"id":"6683f265-03e1-4fb5-be19-c53a65946827","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-458d-7000-833f-f0063c8820c8', '2026-12-30 00:00:10.677649+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:10.674Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"ac550a9e-01d6-4ff5-b0f0-c5928ae40364","taskId":"01a2c43f-458d-7000-833f-f0063c8820c8","contextId":"01a2c43f-458d-7001-822f-b4234df3b72d"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"plain"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-458d-7000-833f-f0063c8820c8', '2026-12-30 00:00:10.797941+00', 2, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-458d-7000-833f-f0063c8820c8', '2026-12-30 00:00:10.85589+00', 3, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"c0ab597f-fd98-458b-a23e-a2ec3aef2368","parts":[{"data":{"did":["only:old"],"text":"go"}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-458d-7000-833f-f0063c8820c8', '2026-12-30 00:00:10.85589+00', 4, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:10.830Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-47cd-7000-bb49-fc3ce4386f65', '2026-12-30 00:00:11.220079+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:11.213Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"fa369c58-6598-4d38-925d-74f5a064b2a6","taskId":"01a2c43f-47cd-7000-bb49-fc3ce4386f65","contextId":"01a2c43f-47cd-7001-add7-7b8b551a85e7"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"patches"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-47cd-7000-bb49-fc3ce4386f65', '2026-12-30 00:00:11.247755+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-47cd-7000-bb49-fc3ce4386f65', '2026-12-30 00:00:11.269441+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"9c82eab8-b5fa-46c3-8e60-a11552b8f4b3","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"285500a3-b8b2-4633-b02e-b532666e863d"}}],"taskId":"01a2c43f-47cd-7000-bb49-fc3ce4386f65","contextId":"01a2c43f-47cd-7001-add7-7b8b551a85e7"},"timestamp":"2026-12-30T00:00:11.265Z"},"suspension":{"id":"285500a3-b8b2-4633-b02e-b532666e863d","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:11.347693+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:11.340Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"5847da4a-11f6-4a01-bc9d-b884c6fa2473","taskId":"01a2c43f-484c-7000-9468-ec962572da9e","contextId":"01a2c43f-484c-7001-a100-2114cd518602"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"patches"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:11.363699+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:11.378491+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"65f506e8-1a25-40e6-9a85-cd4eb9e07899","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"38c8d2b2-6efc-4406-ae1d-0235a0b9386f"}}],"taskId":"01a2c43f-484c-7000-9468-ec962572da9e","contextId":"01a2c43f-484c-7001-a100-2114cd518602"},"timestamp":"2026-12-30T00:00:11.372Z"},"suspension":{"id":"38c8d2b2-6efc-4406-ae1d-0235a0b9386f","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '2026-12-30 00:00:11.421961+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:11.421Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"b608b577-346e-4cbe-9e8e-c7e12dc3cf2d","taskId":"01a2c43f-489c-7000-9509-6577cb0b4177","contextId":"01a2c43f-489d-7000-a096-68fa4c6617a5"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"recovers"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '2026-12-30 00:00:11.450506+00', 2, 'step', '{"kind":"step","name":"a","tries":1,"value":"a:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '2026-12-30 00:00:11.496665+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:11.492Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"1e6bdd11-eeb8-44c5-b521-a49db8f6d252","taskId":"01a2c43f-48e4-7000-8653-a3a2c1dcab69","contextId":"01a2c43f-48e4-7001-9f64-e8fd95630b71"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"fragile"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '2026-12-30 00:00:11.528947+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '2026-12-30 00:00:11.539868+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', '2026-12-30 00:00:11.559769+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:11.553Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"68c632dd-1b34-4195-aaba-7974fd81cdf1","taskId":"01a2c43f-4921-7000-b3ff-137c33985043","contextId":"01a2c43f-4921-7001-a821-927e4b91f09d"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"fragile"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', '2026-12-30 00:00:11.58683+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', '2026-12-30 00:00:11.607197+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '2026-12-30 00:00:20.756476+00', 3, 'interrupted', '{"kind":"interrupted","cause":"crash"}');
INSERT INTO release_2.event VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '2026-12-30 00:00:20.756476+00', 4, 'interrupted', '{"kind":"interrupted","cause":"crash"}');
INSERT INTO release_2.event VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', '2026-12-30 00:00:20.756476+00', 4, 'interrupted', '{"kind":"interrupted","cause":"crash"}');
INSERT INTO release_2.event VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '2026-12-30 00:00:20.86552+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '2026-12-30 00:00:20.865543+00', 5, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', '2026-12-30 00:00:20.865549+00', 5, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', '2026-12-30 00:00:24.230451+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', '2026-12-30 00:00:26.34344+00', 3, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '2026-12-30 00:00:20.90437+00', 6, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"8adcde94-e439-4725-85af-cea1e0f980e2","role":"ROLE_AGENT","parts":[{"text":"The run was interrupted by a crash or a shutdown, and this skill is not run again (onCrash: ''fail'')."}],"taskId":"01a2c43f-48e4-7000-8653-a3a2c1dcab69","contextId":"01a2c43f-48e4-7001-9f64-e8fd95630b71"},"timestamp":"2026-12-30T00:00:20.887Z"},"error":{"name":"TaskFailedError","message":"The run was interrupted by a crash or a shutdown, and this skill is not run again (onCrash: ''fail'').","code":"INTERRUPTED"},"forget":[]}');
INSERT INTO release_2.event VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', '2026-12-30 00:00:20.90437+00', 6, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"8e2cf7f6-ea56-4d49-be83-4eaf7448e2f4","role":"ROLE_AGENT","parts":[{"text":"The run was interrupted by a crash or a shutdown, and this skill is not run again (onCrash: ''fail'')."}],"taskId":"01a2c43f-4921-7000-b3ff-137c33985043","contextId":"01a2c43f-4921-7001-a821-927e4b91f09d"},"timestamp":"2026-12-30T00:00:20.895Z"},"error":{"name":"TaskFailedError","message":"The run was interrupted by a crash or a shutdown, and this skill is not run again (onCrash: ''fail'').","code":"INTERRUPTED"},"forget":[]}');
INSERT INTO release_2.event VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '2026-12-30 00:00:20.936773+00', 5, 'step', '{"kind":"step","name":"b","tries":1,"value":"b:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '2026-12-30 00:00:20.959453+00', 6, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"80418217-24c1-4357-b328-0c12787160c6","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"84554e59-f95c-49c7-9733-1dcbe6a3c75b"}}],"taskId":"01a2c43f-489c-7000-9509-6577cb0b4177","contextId":"01a2c43f-489d-7000-a096-68fa4c6617a5"},"timestamp":"2026-12-30T00:00:20.958Z"},"suspension":{"id":"84554e59-f95c-49c7-9733-1dcbe6a3c75b","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '2026-12-30 00:00:21.065945+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:21.063Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"3286fcd0-5363-41c4-be71-67fdb06bf5df","taskId":"01a2c43f-6e47-7000-954d-9a8024fa8ab6","contextId":"01a2c43f-6e47-7001-ac32-64120a0c53cd"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"signsIn"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '2026-12-30 00:00:21.445649+00', 4, 'accepted', '{"kind":"accepted","name":"key"}');
INSERT INTO release_2.event VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '2026-12-30 00:00:21.445649+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"57de3732-5beb-41fa-9e7c-e50899393b57","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"4bef0a20-7ff9-47dc-8ded-fa655a34aac0"}}],"taskId":"01a2c43f-6e47-7000-954d-9a8024fa8ab6","contextId":"01a2c43f-6e47-7001-ac32-64120a0c53cd"},"timestamp":"2026-12-30T00:00:21.434Z"},"suspension":{"id":"4bef0a20-7ff9-47dc-8ded-fa655a34aac0","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', '2026-12-30 00:00:25.787961+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.777Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"970eacf3-a5a2-4c88-b48e-291cbbdafed4","taskId":"01a2c43f-80b1-7000-8215-8e2b3e892ad8","contextId":"01a2c43f-80b1-7001-9945-125ec941c661"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"streams"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', '2026-12-30 00:00:25.823822+00', 5, 'artifact', '{"kind":"artifact","key":"stream:body","artifact":{"artifactId":"0a22c2e4-9de0-40e3-b3fa-f9b386d9d2af","name":"body","parts":[{"text":"one "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', '2026-12-30 00:00:25.823822+00', 6, 'artifact', '{"kind":"artifact","key":"stream:body","artifact":{"artifactId":"0a22c2e4-9de0-40e3-b3fa-f9b386d9d2af","parts":[{"text":"two "}]},"append":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-8158-7000-a7e0-6995a14144f7', '2026-12-30 00:00:26.037987+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', '2026-12-30 00:00:26.587451+00', 3, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', '2026-12-30 00:00:26.599203+00', 4, 'resolved', '{"kind":"resolved","name":"first","value":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', '2026-12-30 00:00:26.605957+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"7e22b0bb-e5df-4e02-b70b-2cdeb36eb1b1","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"23208e30-3155-483f-b68e-fb4544f19106"}}],"taskId":"01a2c43f-8331-7000-82b8-bd3138fb27b1","contextId":"01a2c43f-8331-7001-9bd5-79cf98e7d204"},"timestamp":"2026-12-30T00:00:26.602Z"},"suspension":{"id":"23208e30-3155-483f-b68e-fb4544f19106","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', '2026-12-30 00:00:26.709531+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:26.708Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"e7be9991-2c56-4a84-befe-bf2ff37097ae","taskId":"01a2c43f-844d-7000-a3e7-6fc9f3c32ac4","contextId":"01a2c43f-844d-7001-b193-a23f8e2e994b"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"collects"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-853a-7000-8fb0-b229de389bb6', '2026-12-30 00:00:26.960323+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"first","kind":"signal","topic":"signal:parcel","until":"2026-12-30T00:30:26.958Z","details":{"topic":"parcel"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.601979+00', 8, 'step', '{"kind":"step","name":"file","tries":1,"value":"file:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.608522+00', 9, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"dd185050-84f6-4e40-991a-3957151bf5f2","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"ab08178b-b4af-436d-8995-bfdde31f674c"}}],"taskId":"01a2c43f-871e-7000-bc9f-3fa41932b280","contextId":"01a2c43f-871e-7001-a7b1-f2a872c82a70"},"timestamp":"2026-12-30T00:00:27.606Z"},"suspension":{"id":"ab08178b-b4af-436d-8995-bfdde31f674c","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.692591+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.688Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":50}}],"messageId":"122462ec-212e-458c-8409-ba78707a5c99","taskId":"01a2c43f-8828-7000-a0b9-a9f8ea74c827","contextId":"01a2c43f-8828-7001-8938-de636ff1bc03"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"races"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.705943+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"paid","kind":"signal","topic":"signal:paid","details":{"topic":"paid"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.705943+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"grace","kind":"timer","until":"2026-12-30T00:00:27.746Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.754628+00', 4, 'resolved', '{"kind":"resolved","name":"grace"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.279499+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.286385+00', 3, 'patched', '{"kind":"patched","name":"check","value":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.292371+00', 4, 'step', '{"kind":"step","name":"check","tries":1,"value":"check:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.322422+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"22f68532-4e77-42c2-985b-095831e5b937","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"9f674c6c-1ff0-4461-8bc3-8d1c077dd2af"}}],"taskId":"01a2c43f-8a5f-7000-9252-66cce0396b40","contextId":"01a2c43f-8a5f-7001-8e13-9632a196349a"},"timestamp":"2026-12-30T00:00:28.321Z"},"suspension":{"id":"9f674c6c-1ff0-4461-8bc3-8d1c077dd2af","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '2026-12-30 00:00:21.190197+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"c9dcf974-1b04-4137-8c21-fcf58f14fe2d","role":"ROLE_AGENT","parts":[{"text":"Key?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"7a477a55-56c1-4831-aadf-84de012ee0d8"}}],"taskId":"01a2c43f-6e47-7000-954d-9a8024fa8ab6","contextId":"01a2c43f-6e47-7001-ac32-64120a0c53cd"},"timestamp":"2026-12-30T00:00:21.176Z"},"suspension":{"id":"7a477a55-56c1-4831-aadf-84de012ee0d8","name":"key"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '2026-12-30 00:00:21.372003+00', 3, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:21.371Z"},"name":"key","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"f26d9acd-480f-84ad-87c8-786aabf55e2a"}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:21.744978+00', 4, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:21.744Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"dd90a023-677f-8077-8412-081dbc6e0192","message":{"role":"ROLE_USER","parts":[{"text":"large"}],"messageId":"ac318a23-49dc-4b64-9d99-c2fb43c99851","taskId":"01a2c43f-484c-7000-9468-ec962572da9e","contextId":"01a2c43f-484c-7001-a100-2114cd518602"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:21.764958+00', 5, 'patched', '{"kind":"patched","name":"check","value":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:21.764958+00', 6, 'accepted', '{"kind":"accepted","name":"size"}');
INSERT INTO release_2.event VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', '2026-12-30 00:00:21.764958+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"ddb4ccdf-9733-4a27-898e-4de177065d30","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"f17574b8-2533-43bb-966a-b12a6093cdba"}}],"taskId":"01a2c43f-484c-7000-9468-ec962572da9e","contextId":"01a2c43f-484c-7001-a100-2114cd518602"},"timestamp":"2026-12-30T00:00:21.764Z"},"suspension":{"id":"f17574b8-2533-43bb-966a-b12a6093cdba","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7147-7000-9bb1-d5b066109aaf', '2026-12-30 00:00:21.831957+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:21.831Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"09bca82b-a9f5-4296-8222-0a5284ea3bd9","taskId":"01a2c43f-7147-7000-9bb1-d5b066109aaf","contextId":"01a2c43f-7147-7001-951c-30c5bd22bfe9"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"patches"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7147-7000-9bb1-d5b066109aaf', '2026-12-30 00:00:21.860238+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7147-7000-9bb1-d5b066109aaf', '2026-12-30 00:00:21.868074+00', 3, 'patched', '{"kind":"patched","name":"check","value":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-7147-7000-9bb1-d5b066109aaf', '2026-12-30 00:00:21.874749+00', 4, 'step', '{"kind":"step","name":"check","tries":1,"value":"check:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7147-7000-9bb1-d5b066109aaf', '2026-12-30 00:00:21.881961+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"e0a3bcea-8626-4ff7-b829-128bb3c15d3d","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"009a1940-f9a0-49b4-9b09-1079793c9104"}}],"taskId":"01a2c43f-7147-7000-9bb1-d5b066109aaf","contextId":"01a2c43f-7147-7001-951c-30c5bd22bfe9"},"timestamp":"2026-12-30T00:00:21.876Z"},"suspension":{"id":"009a1940-f9a0-49b4-9b09-1079793c9104","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', '2026-12-30 00:00:21.96197+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:21.959Z"},"message":{"role":"ROLE_USER","parts":[{"text":"Grüße, 你好 \u0000 \\"}],"messageId":"23309a41-8c0b-43d2-84f1-d43bec39d321","taskId":"01a2c43f-71c7-7000-b5b1-ada73fd9e6b6","contextId":"01a2c43f-71c7-7001-b2c3-44296c9dd274"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"plain"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', '2026-12-30 00:00:22.008189+00', 2, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', '2026-12-30 00:00:22.029945+00', 3, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"d9f79a6c-d970-48c0-9bc9-e79cfa54acbc","parts":[{"data":{"did":["only:old"],"text":"Grüße, 你好 \u0000 \\"}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', '2026-12-30 00:00:22.029945+00', 4, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:22.020Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-72b7-7000-83da-c5c4070f15b0', '2026-12-30 00:00:22.201948+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:22.200Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"ab99266d-2b6e-41e9-a55f-9b2ca30a2dc4","taskId":"01a2c43f-72b7-7000-83da-c5c4070f15b0","contextId":"01a2c43f-72b7-7001-b7b5-a3f47e7bbe51"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"plain"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-72b7-7000-83da-c5c4070f15b0', '2026-12-30 00:00:22.269968+00', 2, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-72b7-7000-83da-c5c4070f15b0', '2026-12-30 00:00:22.289965+00', 3, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"f02de7ba-376f-4796-8858-613053a9d53a","parts":[{"data":{"did":["only:old"],"text":"go"}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-72b7-7000-83da-c5c4070f15b0', '2026-12-30 00:00:22.289965+00', 4, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:22.277Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-73a9-7000-8dce-3d2d757d59e6', '2026-12-30 00:00:22.451872+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:22.441Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"4c34b979-d182-43ba-8254-a503171d27d2","taskId":"01a2c43f-73a9-7000-8dce-3d2d757d59e6","contextId":"01a2c43f-73a9-7001-a2a9-db3ec9b71620"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"refuses"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-73a9-7000-8dce-3d2d757d59e6', '2026-12-30 00:00:22.477968+00', 2, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_REJECTED","message":{"messageId":"f75218f4-ab4f-4ae5-b02d-a1f2cb41540a","role":"ROLE_AGENT","parts":[{"text":"Not sold here."}],"taskId":"01a2c43f-73a9-7000-8dce-3d2d757d59e6","contextId":"01a2c43f-73a9-7001-a2a9-db3ec9b71620"},"timestamp":"2026-12-30T00:00:22.464Z"},"error":{"name":"TaskRejectedError","message":"Not sold here.","kind":"rejected","stack":"TaskRejectedError: Not sold here.\n    at ShopAgent.refuses (file:///app/dist/test/upgrade/support/shop.agent.js:26:15)\n    at ShopAgent.refuses (file:///app/dist/src/lib/wrap-method.js:7:29)"},"forget":[]}');
INSERT INTO release_2.event VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '2026-12-30 00:00:22.533984+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:22.521Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"d4e80561-3244-493a-9805-f274ceec399e","taskId":"01a2c43f-73f8-7000-894d-070505349e47","contextId":"01a2c43f-73f8-7001-83b4-171317ee38ab"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"reports"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '2026-12-30 00:00:22.559295+00', 2, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"77424569-68cb-4722-82f3-b7fa4e0aaf9c","role":"ROLE_AGENT","parts":[{"text":"Looking."}],"taskId":"01a2c43f-73f8-7000-894d-070505349e47","contextId":"01a2c43f-73f8-7001-83b4-171317ee38ab"},"timestamp":"2026-12-30T00:00:22.552Z"},"key":"ed50a332-c128-8821-805b-0773cfaf3342#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '2026-12-30 00:00:22.585953+00', 3, 'step', '{"kind":"step","name":"draft","tries":1,"value":"draft:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '2026-12-30 00:00:22.600441+00', 4, 'artifact', '{"kind":"artifact","key":"3e49e24c-278f-8dfb-810e-bebb7bb9cd1f#1","artifact":{"artifactId":"3eed0591-2796-4b28-8698-0a68ac5a09a1","parts":[{"text":"draft:old"}],"name":"draft"},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-8158-7000-a7e0-6995a14144f7', '2026-12-30 00:00:26.121983+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"nap","kind":"timer","until":"2027-01-29T00:00:26.066Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '2026-12-30 00:00:22.603768+00', 5, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"4a1b3feb-5a27-449e-bc2d-3434c11e8f4b","role":"ROLE_AGENT","parts":[{"text":"Found."}],"taskId":"01a2c43f-73f8-7000-894d-070505349e47","contextId":"01a2c43f-73f8-7001-83b4-171317ee38ab"},"timestamp":"2026-12-30T00:00:22.602Z"},"key":"0998ed58-39e9-8778-8e15-117c2b780531#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '2026-12-30 00:00:22.607859+00', 6, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"3526906a-22f6-4a25-84d6-7dad52c8a62c","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"146eddca-0813-4bdf-8efc-700c6b4235bd"}}],"taskId":"01a2c43f-73f8-7000-894d-070505349e47","contextId":"01a2c43f-73f8-7001-83b4-171317ee38ab"},"timestamp":"2026-12-30T00:00:22.606Z"},"suspension":{"id":"146eddca-0813-4bdf-8efc-700c6b4235bd","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.677986+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:22.677Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"4f97ee53-d579-4328-9e07-a5dd59a60ef4","taskId":"01a2c43f-7495-7000-9e90-c0321f10765c","contextId":"01a2c43f-7495-7001-ba7e-c5a6fd61322f"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"asks"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.833539+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.875925+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"3f8d3433-b908-4387-a4de-1e3c038bcf39","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"f2bb3f27-ce40-4b28-8399-5db23d0084c5"}}],"taskId":"01a2c43f-7495-7000-9e90-c0321f10765c","contextId":"01a2c43f-7495-7001-ba7e-c5a6fd61322f"},"timestamp":"2026-12-30T00:00:22.859Z"},"suspension":{"id":"f2bb3f27-ce40-4b28-8399-5db23d0084c5","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '2026-12-30 00:00:23.76234+00', 5, 'expired', '{"kind":"expired","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.756Z"},"name":"quick"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7937-7000-ae6e-f6ae36ff2530', '2026-12-30 00:00:23.865315+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.863Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"failures":9}}],"messageId":"3119de25-e387-4d74-a5bb-7d9f2992c621","taskId":"01a2c43f-7937-7000-ae6e-f6ae36ff2530","contextId":"01a2c43f-7937-7001-8e76-13476d4626f0"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"fails"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7937-7000-ae6e-f6ae36ff2530', '2026-12-30 00:00:23.88601+00', 2, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7937-7000-ae6e-f6ae36ff2530', '2026-12-30 00:00:23.891854+00', 3, 'step', '{"kind":"step","name":"charge","tries":1,"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at file:///app/dist/test/upgrade/support/shop.agent.js:78:23\n    at perform (file:///app/dist/test/upgrade/support/world.js:29:21)"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7937-7000-ae6e-f6ae36ff2530', '2026-12-30 00:00:23.908792+00', 4, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"7e7f66f3-21dc-4898-9b1b-57ce365ac70e","role":"ROLE_AGENT","parts":[{"text":"The agent failed with an internal error."}],"taskId":"01a2c43f-7937-7000-ae6e-f6ae36ff2530","contextId":"01a2c43f-7937-7001-8e76-13476d4626f0"},"timestamp":"2026-12-30T00:00:23.906Z"},"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at file:///app/dist/test/upgrade/support/shop.agent.js:78:23\n    at perform (file:///app/dist/test/upgrade/support/world.js:29:21)"},"forget":["charge"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:23.971377+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.970Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"failures":1}}],"messageId":"22dfa9d4-ae5a-4b0f-92e1-059764a000c2","taskId":"01a2c43f-79a2-7000-ab05-8d80387433bd","contextId":"01a2c43f-79a2-7001-a716-4f96e065da66"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"fails"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:23.988829+00', 2, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:24.002701+00', 3, 'step', '{"kind":"step","name":"charge","tries":1,"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at file:///app/dist/test/upgrade/support/shop.agent.js:78:23\n    at perform (file:///app/dist/test/upgrade/support/world.js:29:21)"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:24.011271+00', 4, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"b3828f9d-1a69-424b-b27a-0720a7a7ab59","role":"ROLE_AGENT","parts":[{"text":"The agent failed with an internal error."}],"taskId":"01a2c43f-79a2-7000-ab05-8d80387433bd","contextId":"01a2c43f-79a2-7001-a716-4f96e065da66"},"timestamp":"2026-12-30T00:00:24.010Z"},"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at file:///app/dist/test/upgrade/support/shop.agent.js:78:23\n    at perform (file:///app/dist/test/upgrade/support/world.js:29:21)"},"forget":["charge"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:24.091464+00', 5, 'retried', '{"kind":"retried","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:24.090Z"},"forget":["charge"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:24.162818+00', 6, 'step', '{"kind":"step","name":"charge","tries":1,"value":"charge:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '2026-12-30 00:00:24.169223+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"0c54c3d0-5a50-41f3-9817-7f4f8c237c7a","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"e9bbd64d-0012-4d09-941d-c31fa55683ec"}}],"taskId":"01a2c43f-79a2-7000-ab05-8d80387433bd","contextId":"01a2c43f-79a2-7001-a716-4f96e065da66"},"timestamp":"2026-12-30T00:00:24.167Z"},"suspension":{"id":"e9bbd64d-0012-4d09-941d-c31fa55683ec","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', '2026-12-30 00:00:24.201881+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:24.201Z"},"message":{"role":"ROLE_USER","parts":[{"text":"asks"}],"messageId":"da84cd52-747a-4173-af14-c145fbabbd98","taskId":"01a2c43f-7a89-7000-8f86-bba84e937513","contextId":"01a2c43f-7a89-7001-bf43-10827d92064f"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"delegates"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.678159+00', 8, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fb0-7000-94f3-65ecef8d8516', '2026-12-30 00:00:33.729957+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.712Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"child":{"to":"shop/streams","stream":true}}}],"messageId":"94403730-2a5a-45de-ad56-9c394cfafcd3","taskId":"01a2c43f-9fb0-7000-94f3-65ecef8d8516","contextId":"01a2c43f-9fb0-7001-80d9-e88d4a103d14"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"leads"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fb0-7000-94f3-65ecef8d8516', '2026-12-30 00:00:33.768663+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"child","kind":"child","topic":"child:01a2c43f-9fe6-7000-95ea-f44ba0075b7b","details":{"taskId":"01a2c43f-9fe6-7000-95ea-f44ba0075b7b"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.193952+00', 12, 'undone', '{"kind":"undone","name":"book","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.200854+00', 13, 'undone', '{"kind":"undone","name":"hold","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.973745+00', 4, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:22.970Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"646b2ae3-2c80-85ca-811b-bbdc414c0eb2","message":{"role":"ROLE_USER","parts":[{"text":"large"}],"messageId":"e3442c23-3a34-44b5-9f0d-962be35ee4e2","taskId":"01a2c43f-7495-7000-9e90-c0321f10765c","contextId":"01a2c43f-7495-7001-ba7e-c5a6fd61322f"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.992206+00', 5, 'accepted', '{"kind":"accepted","name":"size"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.992206+00', 6, 'step', '{"kind":"step","name":"reserve","tries":1,"value":"reserve:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '2026-12-30 00:00:22.99557+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"e6bf272c-d7ff-48ff-8b1d-1c6335791825","role":"ROLE_AGENT","parts":[{"text":"Colour?"},{"data":{"suspendPayload":{"size":"large"},"resumeSchema":{},"suspensionId":"ca4b67f0-44f0-4a2b-9f57-792d9c023045"}}],"taskId":"01a2c43f-7495-7000-9e90-c0321f10765c","contextId":"01a2c43f-7495-7001-ba7e-c5a6fd61322f"},"timestamp":"2026-12-30T00:00:22.994Z"},"suspension":{"id":"ca4b67f0-44f0-4a2b-9f57-792d9c023045","name":"colour"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.072415+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.053Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"ecdab4ca-5305-4b03-a002-20f879ae6d61","taskId":"01a2c43f-760d-7000-9139-6b73f0353e69","contextId":"01a2c43f-760d-7001-85e5-9795a7c38f23"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"asks"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.083832+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.101953+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"95cfa2b7-362c-46b4-ba12-6c18e7c4810d","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"571ce99f-dda0-4cb2-97fd-1a9b7716dcc6"}}],"taskId":"01a2c43f-760d-7000-9139-6b73f0353e69","contextId":"01a2c43f-760d-7001-85e5-9795a7c38f23"},"timestamp":"2026-12-30T00:00:23.099Z"},"suspension":{"id":"571ce99f-dda0-4cb2-97fd-1a9b7716dcc6","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.145979+00', 4, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.145Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"95f8c299-3b87-8875-8c1a-5818fa070d7d","message":{"role":"ROLE_USER","parts":[{"text":"large"}],"messageId":"08b4e414-cc2c-4788-a7ee-783e7d89f99f","taskId":"01a2c43f-760d-7000-9139-6b73f0353e69","contextId":"01a2c43f-760d-7001-85e5-9795a7c38f23"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.161961+00', 5, 'accepted', '{"kind":"accepted","name":"size"}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.161961+00', 6, 'step', '{"kind":"step","name":"reserve","tries":1,"value":"reserve:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:23.193957+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"8fa627a6-a641-444c-b739-f045c58a0846","role":"ROLE_AGENT","parts":[{"text":"Colour?"},{"data":{"suspendPayload":{"size":"large"},"resumeSchema":{},"suspensionId":"caae7d2f-f37d-4644-a3e9-965556e68ceb"}}],"taskId":"01a2c43f-760d-7000-9139-6b73f0353e69","contextId":"01a2c43f-760d-7001-85e5-9795a7c38f23"},"timestamp":"2026-12-30T00:00:23.191Z"},"suspension":{"id":"caae7d2f-f37d-4644-a3e9-965556e68ceb","name":"colour"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-76f3-7000-88a2-99def73b3379', '2026-12-30 00:00:23.285109+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.284Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"85a38079-c2a4-4d4b-9498-1aed2af38b0e","taskId":"01a2c43f-76f3-7000-88a2-99def73b3379","contextId":"01a2c43f-76f3-7001-80a2-0aa8ac8dc53b"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"signsIn"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-76f3-7000-88a2-99def73b3379', '2026-12-30 00:00:23.292935+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"4adf95f3-e3d3-4bd5-a8d7-027f09175f53","role":"ROLE_AGENT","parts":[{"text":"Key?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"c2320cb8-abb2-47e5-921f-bd14a5d0a59e"}}],"taskId":"01a2c43f-76f3-7000-88a2-99def73b3379","contextId":"01a2c43f-76f3-7001-80a2-0aa8ac8dc53b"},"timestamp":"2026-12-30T00:00:23.292Z"},"suspension":{"id":"c2320cb8-abb2-47e5-921f-bd14a5d0a59e","name":"key"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', '2026-12-30 00:00:23.349971+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.346Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"949208d0-a317-4caa-be17-c024f93f9c5e","taskId":"01a2c43f-7732-7000-8057-b8ed95fe0a36","contextId":"01a2c43f-7732-7001-a863-8553e129f0b3"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"signsIn"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', '2026-12-30 00:00:23.356864+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"5a1ab30d-0254-4076-bff1-f030920981c6","role":"ROLE_AGENT","parts":[{"text":"Key?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"c8f2f703-0129-4640-95ca-ac152e5f2b3b"}}],"taskId":"01a2c43f-7732-7000-8057-b8ed95fe0a36","contextId":"01a2c43f-7732-7001-a863-8553e129f0b3"},"timestamp":"2026-12-30T00:00:23.356Z"},"suspension":{"id":"c8f2f703-0129-4640-95ca-ac152e5f2b3b","name":"key"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', '2026-12-30 00:00:23.421963+00', 3, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.418Z"},"name":"key","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"793428ab-c5bd-83af-807c-2eb4c532a38c"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', '2026-12-30 00:00:23.462716+00', 4, 'accepted', '{"kind":"accepted","name":"key"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', '2026-12-30 00:00:23.462716+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"20fb98f0-c423-4206-9b64-8729f64fee3b","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"a590833c-3ec5-4d59-b5be-3d7e9399ef03"}}],"taskId":"01a2c43f-7732-7000-8057-b8ed95fe0a36","contextId":"01a2c43f-7732-7001-a863-8553e129f0b3"},"timestamp":"2026-12-30T00:00:23.454Z"},"suspension":{"id":"a590833c-3ec5-4d59-b5be-3d7e9399ef03","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-77db-7000-a5c0-b582530be1c8', '2026-12-30 00:00:23.51693+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.516Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"expiresInMs":1800000,"catches":true}}],"messageId":"a9765c9f-9b9b-4d4a-96b3-369f7de95df7","taskId":"01a2c43f-77db-7000-a5c0-b582530be1c8","contextId":"01a2c43f-77db-7001-b112-ff7d27328789"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"expires"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-77db-7000-a5c0-b582530be1c8', '2026-12-30 00:00:23.529954+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-77db-7000-a5c0-b582530be1c8', '2026-12-30 00:00:23.535878+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"1b7a7a41-8d36-451d-88d7-7e5b5a11087d","role":"ROLE_AGENT","parts":[{"text":"Quick?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"cf24f3a1-a526-493e-8cca-390e8bbcc225"}}],"taskId":"01a2c43f-77db-7000-a5c0-b582530be1c8","contextId":"01a2c43f-77db-7001-b112-ff7d27328789"},"timestamp":"2026-12-30T00:00:23.535Z"},"suspension":{"id":"cf24f3a1-a526-493e-8cca-390e8bbcc225","name":"quick","expiresAt":"2026-12-30T00:30:23.535Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '2026-12-30 00:00:23.701056+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.285943+00', 14, 'undoing', '{"kind":"undoing"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7811-7000-9cf3-11751ba7dfd0', '2026-12-30 00:00:23.581962+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.569Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"expiresInMs":2592000000}}],"messageId":"166fe047-f720-4f54-b75e-42d1d059bac8","taskId":"01a2c43f-7811-7000-9cf3-11751ba7dfd0","contextId":"01a2c43f-7811-7001-89c7-cf947f77b276"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"expires"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7811-7000-9cf3-11751ba7dfd0', '2026-12-30 00:00:23.586769+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7811-7000-9cf3-11751ba7dfd0', '2026-12-30 00:00:23.594224+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"5b5c014b-c531-405c-a7f3-ff31bbf2222a","role":"ROLE_AGENT","parts":[{"text":"Quick?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"d4a54b1e-7065-4957-8a28-02ded741de2c"}}],"taskId":"01a2c43f-7811-7000-9cf3-11751ba7dfd0","contextId":"01a2c43f-7811-7001-89c7-cf947f77b276"},"timestamp":"2026-12-30T00:00:23.588Z"},"suspension":{"id":"d4a54b1e-7065-4957-8a28-02ded741de2c","name":"quick","expiresAt":"2027-01-29T00:00:23.588Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '2026-12-30 00:00:23.631714+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:23.627Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"expiresInMs":1}}],"messageId":"84ccb742-4098-4909-ade2-51643c8603e2","taskId":"01a2c43f-784b-7000-a269-ab003eceeff2","contextId":"01a2c43f-784b-7001-a413-851fe494b5c6"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"expires"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '2026-12-30 00:00:23.645965+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '2026-12-30 00:00:23.661008+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"e2de9894-1d49-41b7-afe8-8ab08ab418ba","role":"ROLE_AGENT","parts":[{"text":"Quick?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"4597f0f9-da12-45bb-8f75-f308b4de6aef"}}],"taskId":"01a2c43f-784b-7000-a269-ab003eceeff2","contextId":"01a2c43f-784b-7001-a413-851fe494b5c6"},"timestamp":"2026-12-30T00:00:23.648Z"},"suspension":{"id":"4597f0f9-da12-45bb-8f75-f308b4de6aef","name":"quick","expiresAt":"2026-12-30T00:00:23.649Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '2026-12-30 00:00:23.78595+00', 6, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"9736600b-607f-4afc-880e-a1cb2819c3e5","role":"ROLE_AGENT","parts":[{"text":"The question \"quick\" expired with no answer."}],"taskId":"01a2c43f-784b-7000-a269-ab003eceeff2","contextId":"01a2c43f-784b-7001-a413-851fe494b5c6"},"timestamp":"2026-12-30T00:00:23.778Z"},"error":{"name":"SuspensionExpiredError","message":"The question \"quick\" expired with no answer.","kind":"failed","stack":"SuspensionExpiredError: The question \"quick\" expired with no answer.\n    at fromStoredError (file:///app/dist/src/engine/stored-error.js:32:11)\n    at Waits.next (file:///app/dist/src/engine/waits/waits.js:88:49)"},"forget":["quick"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', '2026-12-30 00:00:24.825973+00', 6, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"f39fdc3f-92a3-47a9-bdc8-6316c8bb292d","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"2f81a3cb-2e6f-4c79-a684-926ff752c563"}}],"taskId":"01a2c43f-7a89-7000-8f86-bba84e937513","contextId":"01a2c43f-7a89-7001-bf43-10827d92064f"},"timestamp":"2026-12-30T00:00:24.666Z"},"suspension":{"id":"2f81a3cb-2e6f-4c79-a684-926ff752c563","name":"order:question:1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:25.283237+00', 6, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"4e5df460-5048-4433-9ef9-85103e402e6a","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"088b4489-d1a7-4a5b-9c65-2637ab45368c"}}],"taskId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0","contextId":"01a2c43f-7e2d-7001-9d50-6b483eab7178"},"timestamp":"2026-12-30T00:00:25.239Z"},"suspension":{"id":"088b4489-d1a7-4a5b-9c65-2637ab45368c","name":"order:question:1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7f66-7000-afef-bd160b26c4ed', '2026-12-30 00:00:25.453956+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.446Z"},"message":{"role":"ROLE_USER","parts":[{"text":"hangs"}],"messageId":"d38a3725-4fe3-451c-b0aa-6b0639cafe93","taskId":"01a2c43f-7f66-7000-afef-bd160b26c4ed","contextId":"01a2c43f-7f66-7001-8838-a90d0f3860ee"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"delegates"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7f66-7000-afef-bd160b26c4ed', '2026-12-30 00:00:25.474427+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7fbe-7000-a937-b1ace939607d', '2026-12-30 00:00:25.539508+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.535Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"3874a3ff-ea68-8895-842a-8b971740b64f","contextId":"01a2c43f-7f66-7000-afef-bd160b26c4ed","metadata":{"skillId":"hangs"},"taskId":"01a2c43f-7fbe-7000-a937-b1ace939607d"},"caller":{"id":"ada","scopes":[],"claims":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7f66-7000-afef-bd160b26c4ed', '2026-12-30 00:00:25.561985+00', 3, 'delegated', '{"kind":"delegated","name":"order","remote":"shop","handle":{"taskId":"01a2c43f-7fbe-7000-a937-b1ace939607d","contextId":"01a2c43f-7f66-7000-afef-bd160b26c4ed"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7fbe-7000-a937-b1ace939607d', '2026-12-30 00:00:25.561985+00', 2, 'step', '{"kind":"step","name":"a","tries":1,"value":"a:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-804d-7000-8bdc-af1ce1c016b3', '2026-12-30 00:00:25.677754+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.677Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"8dbf8491-f5f6-48e5-9023-33167c11b79a","taskId":"01a2c43f-804d-7000-8bdc-af1ce1c016b3","contextId":"01a2c43f-804d-7001-86db-95d05f7e0e1b"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"hangs"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-804d-7000-8bdc-af1ce1c016b3', '2026-12-30 00:00:25.725964+00', 2, 'step', '{"kind":"step","name":"a","tries":1,"value":"a:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', '2026-12-30 00:00:25.804049+00', 2, 'artifact', '{"kind":"artifact","key":"stream:title","artifact":{"artifactId":"26a892d9-30cc-4f5c-9eb0-85e28a1437fb","name":"title","parts":[{"text":"Title "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', '2026-12-30 00:00:25.804049+00', 3, 'artifact', '{"kind":"artifact","key":"stream:title","artifact":{"artifactId":"26a892d9-30cc-4f5c-9eb0-85e28a1437fb","parts":[{"text":"old"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', '2026-12-30 00:00:25.804049+00', 4, 'step', '{"kind":"step","name":"title","tries":1,"streamed":"stream:title"}');
INSERT INTO release_2.event VALUES ('01a2c43f-810d-7000-a606-94d8ce01cc6b', '2026-12-30 00:00:25.875794+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.869Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":1800000}}],"messageId":"224b5c78-66d3-40f6-ba07-e11eefc0c1a1","taskId":"01a2c43f-810d-7000-a606-94d8ce01cc6b","contextId":"01a2c43f-810d-7001-90e3-d278ae998678"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"sleeps"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-810d-7000-a606-94d8ce01cc6b', '2026-12-30 00:00:25.891246+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-810d-7000-a606-94d8ce01cc6b', '2026-12-30 00:00:25.895686+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"nap","kind":"timer","until":"2026-12-30T00:30:25.894Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8158-7000-a7e0-6995a14144f7', '2026-12-30 00:00:25.946616+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.944Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":2592000000}}],"messageId":"35d7a48d-ebcb-4c0e-a050-15bfa2bf54b7","taskId":"01a2c43f-8158-7000-a7e0-6995a14144f7","contextId":"01a2c43f-8158-7001-9199-92207ff49c3c"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"sleeps"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7b96-7000-9061-4ddfabddfa5d', '2026-12-30 00:00:24.47161+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:24.470Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"28d38c67-8b14-8645-8b3e-a3a19a67a753","contextId":"01a2c43f-7a89-7000-8f86-bba84e937513","metadata":{"skillId":"asks"},"taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d"},"caller":{"id":"ada","scopes":[],"claims":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', '2026-12-30 00:00:24.529338+00', 3, 'delegated', '{"kind":"delegated","name":"order","remote":"shop","handle":{"taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d","contextId":"01a2c43f-7a89-7000-8f86-bba84e937513"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7b96-7000-9061-4ddfabddfa5d', '2026-12-30 00:00:24.529338+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7b96-7000-9061-4ddfabddfa5d', '2026-12-30 00:00:24.539549+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"2a266dc6-5517-444f-bcae-7ff7ed1fb26d","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"c9143965-f95b-4a0a-97a8-9ddefb65cfb3"}}],"taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d","contextId":"01a2c43f-7a89-7000-8f86-bba84e937513"},"timestamp":"2026-12-30T00:00:24.536Z"},"suspension":{"id":"c9143965-f95b-4a0a-97a8-9ddefb65cfb3","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', '2026-12-30 00:00:24.584347+00', 4, 'step', '{"kind":"step","name":"order","tries":1,"value":{"finishReason":"suspended","text":"Size?","artifacts":[],"statusText":"Size?","task":{"id":"01a2c43f-7b96-7000-9061-4ddfabddfa5d","contextId":"01a2c43f-7a89-7000-8f86-bba84e937513","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"2a266dc6-5517-444f-bcae-7ff7ed1fb26d","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"c9143965-f95b-4a0a-97a8-9ddefb65cfb3"}}],"contextId":"01a2c43f-7a89-7000-8f86-bba84e937513","taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d"},"timestamp":"2026-12-30T00:00:24.536Z"}},"runId":"6a2c8343-8c92-43c8-a3d0-d3781d0f1bdb","handle":{"taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d","contextId":"01a2c43f-7a89-7000-8f86-bba84e937513","suspensionId":"c9143965-f95b-4a0a-97a8-9ddefb65cfb3"},"prompt":"Size?","suspendPayload":{},"resumeSchema":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', '2026-12-30 00:00:24.59888+00', 5, 'waiting', '{"kind":"waiting","wait":{"name":"order:moved:1","kind":"remote","topic":"remote:43f6d1a2-1e75-81ed-8f2e-63795360791a","details":{"remote":"shop","taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:25.133962+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.133Z"},"message":{"role":"ROLE_USER","parts":[{"text":"asks"}],"messageId":"77c815d6-955e-4b33-93c5-0ef882365331","taskId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0","contextId":"01a2c43f-7e2d-7001-9d50-6b483eab7178"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"delegates"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:25.155277+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e5b-7000-adbe-552b6d21b1ee', '2026-12-30 00:00:25.180562+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:25.180Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"b86c188e-8858-865d-8f77-0c18f406fa3a","contextId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0","metadata":{"skillId":"asks"},"taskId":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee"},"caller":{"id":"ada","scopes":[],"claims":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:25.197912+00', 3, 'delegated', '{"kind":"delegated","name":"order","remote":"shop","handle":{"taskId":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee","contextId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e5b-7000-adbe-552b6d21b1ee', '2026-12-30 00:00:25.197912+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e5b-7000-adbe-552b6d21b1ee', '2026-12-30 00:00:25.203457+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"fa66643c-59ca-41fe-b8de-8bacf52770d2","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"4ba7e35e-5ce0-410d-9a8a-dc389333ee7a"}}],"taskId":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee","contextId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0"},"timestamp":"2026-12-30T00:00:25.202Z"},"suspension":{"id":"4ba7e35e-5ce0-410d-9a8a-dc389333ee7a","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:25.213336+00', 4, 'step', '{"kind":"step","name":"order","tries":1,"value":{"finishReason":"suspended","text":"Size?","artifacts":[],"statusText":"Size?","task":{"id":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee","contextId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"fa66643c-59ca-41fe-b8de-8bacf52770d2","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"4ba7e35e-5ce0-410d-9a8a-dc389333ee7a"}}],"contextId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0","taskId":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee"},"timestamp":"2026-12-30T00:00:25.202Z"}},"runId":"457ec6f9-acfa-4c40-a61f-2d0658a0e277","handle":{"taskId":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee","contextId":"01a2c43f-7e2d-7000-99de-2abe3c8feea0","suspensionId":"4ba7e35e-5ce0-410d-9a8a-dc389333ee7a"},"prompt":"Size?","suspendPayload":{},"resumeSchema":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:25.221962+00', 5, 'waiting', '{"kind":"waiting","wait":{"name":"order:moved:1","kind":"remote","topic":"remote:43f6d1a2-1e75-81ed-8f2e-63795360791a","details":{"remote":"shop","taskId":"01a2c43f-7e5b-7000-adbe-552b6d21b1ee"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', '2026-12-30 00:00:26.719265+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"first","kind":"signal","topic":"signal:parcel","details":{"topic":"parcel"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', '2026-12-30 00:00:26.844046+00', 3, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', '2026-12-30 00:00:26.869964+00', 4, 'passed', '{"kind":"passed","name":"first","post":"4","reason":"Invalid input: expected number, received string"}');
INSERT INTO release_2.event VALUES ('01a2c43f-853a-7000-8fb0-b229de389bb6', '2026-12-30 00:00:26.939072+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:26.938Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"expiresInMs":1800000}}],"messageId":"f427bc55-5b69-4f80-879d-89fc8078152a","taskId":"01a2c43f-853a-7000-8fb0-b229de389bb6","contextId":"01a2c43f-853a-7001-bdd2-90db09772f87"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"collects"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8598-7000-b31c-4a43e9552ffa', '2026-12-30 00:00:27.035379+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.032Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":2592000000}}],"messageId":"05bad8c0-8f3c-478c-8dd3-2fe6e16d0251","taskId":"01a2c43f-8598-7000-b31c-4a43e9552ffa","contextId":"01a2c43f-8598-7001-adf3-157f9caf58ad"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"races"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8598-7000-b31c-4a43e9552ffa', '2026-12-30 00:00:27.229425+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"paid","kind":"signal","topic":"signal:paid","details":{"topic":"paid"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8598-7000-b31c-4a43e9552ffa', '2026-12-30 00:00:27.229425+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"grace","kind":"timer","until":"2027-01-29T00:00:27.184Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-869c-7000-b210-49f04337eccd', '2026-12-30 00:00:27.293951+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.292Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":1800000}}],"messageId":"1e828be0-ec0b-4b45-90b8-3142ae91aea3","taskId":"01a2c43f-869c-7000-b210-49f04337eccd","contextId":"01a2c43f-869c-7001-9772-8f463a5d4d10"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"races"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.299448+00', 15, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', '2026-12-30 00:00:26.181286+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:26.180Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"8ebe7faf-afb0-4532-b1cb-572cb1c4fa76","taskId":"01a2c43f-8244-7000-8e22-8f089451c501","contextId":"01a2c43f-8244-7001-aeac-289a40fbbc82"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"collects"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', '2026-12-30 00:00:26.188624+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"first","kind":"signal","topic":"signal:parcel","details":{"topic":"parcel"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-869c-7000-b210-49f04337eccd', '2026-12-30 00:00:27.305966+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"paid","kind":"signal","topic":"signal:paid","details":{"topic":"paid"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-869c-7000-b210-49f04337eccd', '2026-12-30 00:00:27.305966+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"grace","kind":"timer","until":"2026-12-30T00:30:27.299Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.423191+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.422Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":1800000}}],"messageId":"ef352ba8-b016-474a-a963-7e4aab3fd4bc","taskId":"01a2c43f-871e-7000-bc9f-3fa41932b280","contextId":"01a2c43f-871e-7001-a7b1-f2a872c82a70"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"races"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.441017+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"paid","kind":"signal","topic":"signal:paid","details":{"topic":"paid"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.441017+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"grace","kind":"timer","until":"2026-12-30T00:30:27.437Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.767767+00', 8, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"e7a15905-ea68-4a2b-8d6e-9aa9da7b81b1","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"6320cd45-a425-4a2a-80e8-02ad4258cd1e"}}],"taskId":"01a2c43f-8828-7000-a0b9-a9f8ea74c827","contextId":"01a2c43f-8828-7001-8938-de636ff1bc03"},"timestamp":"2026-12-30T00:00:27.766Z"},"suspension":{"id":"6320cd45-a425-4a2a-80e8-02ad4258cd1e","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-89cc-7000-ac72-586a680ecae7', '2026-12-30 00:00:28.11456+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:28.108Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"efa0c4f3-1dc6-467f-82c9-f334da880139","taskId":"01a2c43f-89cc-7000-ac72-586a680ecae7","contextId":"01a2c43f-89cc-7001-bf99-c22dde2584c1"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"picks"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.61944+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:28.608Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"c2677c3b-0ce5-4cb2-88f5-5d7d65bb36bd","metadata":{"from":"mail"},"taskId":"01a2c43f-8bc0-7000-8b00-35da31ff02c0","contextId":"01a2c43f-8bc0-7001-a86d-f62f0df0dc49"},"caller":{"id":"maria","scopes":["approve"],"claims":{"tid":"acme"}},"scopes":["approve"],"metadata":{"skillId":"remembers"},"acceptedOutputModes":["application/json"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.663516+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"0a01b7c3-015f-41e4-8ff6-addc7705f09a","role":"ROLE_AGENT","parts":[{"text":"Approve running \"remembers\"?"},{"data":{"suspendPayload":{"skill":"remembers","input":"go"},"resumeSchema":{"properties":{"approved":{"type":"boolean"},"reason":{"type":"string"}},"type":"object","required":["approved"]},"suspensionId":"fc3a4774-4868-4394-98d6-732d3c35145b"}}],"taskId":"01a2c43f-8bc0-7000-8b00-35da31ff02c0","contextId":"01a2c43f-8bc0-7001-a86d-f62f0df0dc49"},"timestamp":"2026-12-30T00:00:28.653Z"},"suspension":{"id":"fc3a4774-4868-4394-98d6-732d3c35145b","name":"@approval","approverScopes":["approve"]}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.74498+00', 4, 'accepted', '{"kind":"accepted","name":"@approval"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.74498+00', 5, 'step', '{"kind":"step","name":"find","tries":1,"error":{"name":"NotFoundException","message":"No such order.","kind":"http","status":404,"stack":"NotFoundException: No such order.\n    at missing (file:///app/dist/test/upgrade/release-2/office.agent.js:77:46)\n    at perform (file:///app/dist/test/upgrade/support/world.js:29:21)"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.795426+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"a6051d02-12de-43f6-ab7a-77b45d4a490c","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"9546429a-88fe-4e6d-bd07-719696d7d404"}}],"taskId":"01a2c43f-8bc0-7000-8b00-35da31ff02c0","contextId":"01a2c43f-8bc0-7001-a86d-f62f0df0dc49"},"timestamp":"2026-12-30T00:00:28.777Z"},"suspension":{"id":"9546429a-88fe-4e6d-bd07-719696d7d404","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8cdf-7000-873f-523ef51250ad', '2026-12-30 00:00:28.896772+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:28.896Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"dcc5d0a5-3aed-45c2-a4e2-9ef35d4f5402","taskId":"01a2c43f-8cdf-7000-873f-523ef51250ad","contextId":"01a2c43f-8cdf-7001-b7c1-16e09f468902"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"nests"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8cdf-7000-873f-523ef51250ad', '2026-12-30 00:00:28.91703+00', 2, 'step', '{"kind":"step","name":"box","tries":1,"value":"box:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8cdf-7000-873f-523ef51250ad', '2026-12-30 00:00:28.928126+00', 3, 'step', '{"kind":"step","name":"pack","tries":1,"value":"pack:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8cdf-7000-873f-523ef51250ad', '2026-12-30 00:00:28.948769+00', 4, 'step', '{"kind":"step","name":"weigh","tries":1,"value":"weigh:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8cdf-7000-873f-523ef51250ad', '2026-12-30 00:00:28.95552+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"b11f9f85-f5ac-4479-884e-304e4b47ac74","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"15af6e39-b705-448b-981d-4ec75c5c693f"}}],"taskId":"01a2c43f-8cdf-7000-873f-523ef51250ad","contextId":"01a2c43f-8cdf-7001-b7c1-16e09f468902"},"timestamp":"2026-12-30T00:00:28.950Z"},"suspension":{"id":"15af6e39-b705-448b-981d-4ec75c5c693f","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8d62-7000-8bd4-c583072b8c81', '2026-12-30 00:00:29.029959+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:29.026Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"d1315217-4f62-4b7e-b64a-27e5b49b2b66","taskId":"01a2c43f-8d62-7000-8bd4-c583072b8c81","contextId":"01a2c43f-8d62-7001-bfc9-ae76110c386f"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"fallsBack"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8d62-7000-8bd4-c583072b8c81', '2026-12-30 00:00:29.068612+00', 2, 'step', '{"kind":"step","name":"card","tries":1,"error":{"name":"Error","message":"Declined.","stack":"Error: Declined.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/office.agent.js:66:52"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8d62-7000-8bd4-c583072b8c81', '2026-12-30 00:00:29.096269+00', 3, 'step', '{"kind":"step","name":"wire","tries":1,"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/office.agent.js:67:52"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:31.908796+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"@approvers","kind":"approval","topic":"approval:01a2c43f-9894-7000-a885-973448f298f9","details":{"approvalId":"01a2c43f-9894-7000-a885-973448f298f9","openedAt":"2026-12-30T00:00:31.892Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', '2026-12-30 00:00:26.377979+00', 4, 'resolved', '{"kind":"resolved","name":"first","value":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', '2026-12-30 00:00:26.393996+00', 5, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"4ac9f77e-eebf-4c6e-bbbf-970ab056eb84","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"eb4b4647-eb45-4edc-9721-dbfdfbd1b461"}}],"taskId":"01a2c43f-8244-7000-8e22-8f089451c501","contextId":"01a2c43f-8244-7001-aeac-289a40fbbc82"},"timestamp":"2026-12-30T00:00:26.385Z"},"suspension":{"id":"eb4b4647-eb45-4edc-9721-dbfdfbd1b461","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', '2026-12-30 00:00:26.423987+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:26.417Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"f048fb7a-fae8-4451-aca0-ee333807b17a","taskId":"01a2c43f-8331-7000-82b8-bd3138fb27b1","contextId":"01a2c43f-8331-7001-9bd5-79cf98e7d204"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"collects"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', '2026-12-30 00:00:26.428166+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"first","kind":"signal","topic":"signal:parcel","details":{"topic":"parcel"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-86d9-7000-8066-90765ec99968', '2026-12-30 00:00:27.353953+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.353Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":1800000}}],"messageId":"f70c275d-12c2-466c-aa67-4db2a7f2fcf4","taskId":"01a2c43f-86d9-7000-8066-90765ec99968","contextId":"01a2c43f-86d9-7001-a890-b294a6fc2058"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"races"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-86d9-7000-8066-90765ec99968', '2026-12-30 00:00:27.371548+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"paid","kind":"signal","topic":"signal:paid","details":{"topic":"paid"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-86d9-7000-8066-90765ec99968', '2026-12-30 00:00:27.371548+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"grace","kind":"timer","until":"2026-12-30T00:30:27.370Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.552503+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8d62-7000-8bd4-c583072b8c81', '2026-12-30 00:00:29.118348+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"49085d2f-d7a9-45f9-ad6e-342548c36caf","role":"ROLE_AGENT","parts":[{"text":"The agent failed with an internal error."}],"taskId":"01a2c43f-8d62-7000-8bd4-c583072b8c81","contextId":"01a2c43f-8d62-7001-bfc9-ae76110c386f"},"timestamp":"2026-12-30T00:00:29.116Z"},"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/office.agent.js:67:52"},"forget":["wire","transfer"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.13794+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:29.137Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"78a8b2f0-9977-4153-aeaa-5d9842f881f6","taskId":"01a2c43f-8dd1-7000-8675-34364622e2ef","contextId":"01a2c43f-8dd1-7001-88d4-7b51000e905b"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"tallies"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.141814+00', 2, 'labeled', '{"kind":"labeled","key":"1f40acff-b798-879f-83e6-f5a68ee50e0e#1","labels":[["invoice","R-1"],["year","2026"]]}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.162255+00', 3, 'used', '{"kind":"used","name":"count","usage":{"model":"abacus","inputTokens":7,"outputTokens":3}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.162255+00', 4, 'step', '{"kind":"step","name":"count","tries":1,"value":"count:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.175324+00', 5, 'artifact', '{"kind":"artifact","key":"abd4a46a-57d5-81db-8aaa-2762a154b0c0#1","artifact":{"artifactId":"c001e62e-d2c6-4242-803c-ed7cafbfd8ab","parts":[{"raw":"AP8=","mediaType":"image/png"}],"name":"scan"},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.177545+00', 6, 'waiting', '{"kind":"waiting","wait":{"name":"nudge","kind":"signal","topic":"signal:nudge","details":{"topic":"nudge"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.401952+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"69983d6e-a3b7-4fd0-bfb1-fe9f02ef539e","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"46701a1e-19c3-4378-9929-c8839e0389c7"}}],"taskId":"01a2c43f-8e8a-7000-8893-2ef7d284f05f","contextId":"01a2c43f-8e8a-7001-aea3-3bf3c694c23e"},"timestamp":"2026-12-30T00:00:29.394Z"},"suspension":{"id":"46701a1e-19c3-4378-9929-c8839e0389c7","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.469647+00', 8, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:31.222688+00', 5, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:31.280425+00', 6, 'resolved', '{"kind":"resolved","name":"sign-off","error":{"name":"SuspensionExpiredError","kind":"failed","message":"The approval \"sign-off\" expired with no decision."},"status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:31.277Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:31.286881+00', 7, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"97f7f9a7-1036-48b8-bbac-37d8d5b38f93","role":"ROLE_AGENT","parts":[{"text":"The approval \"sign-off\" expired with no decision."}],"taskId":"01a2c43f-91ff-7000-8b8a-73b9bada5b82","contextId":"01a2c43f-91ff-7001-840a-fd16549d86bb"},"timestamp":"2026-12-30T00:00:31.282Z"},"error":{"name":"SuspensionExpiredError","message":"The approval \"sign-off\" expired with no decision.","kind":"failed","stack":"SuspensionExpiredError: The approval \"sign-off\" expired with no decision.\n    at fromStoredError (file:///app/dist/src/engine/stored-error.js:32:11)\n    at Waits.next (file:///app/dist/src/engine/waits/waits.js:88:49)"},"forget":["sign-off"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-96bc-7000-9d1e-93fc23f183cf', '2026-12-30 00:00:31.556166+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:31.558Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.599816+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:31.596Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"count":2}}],"messageId":"01e49990-0e0a-438d-9407-fd88bb42e5e4","taskId":"01a2c43f-976c-7000-8ca8-ac540a63d973","contextId":"01a2c43f-976c-7001-ad9c-5a06bb545a31"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.603438+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-9771-7000-9c38-2167a3126d87","details":{"approvalId":"01a2c43f-9771-7000-9c38-2167a3126d87","openedAt":"2026-12-30T00:00:31.602Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.635513+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:a3126d87","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.640086+00', 4, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"f625d74e-380d-400e-b3d5-85c212560416","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-9771-7000-9c38-2167a3126d87"}}],"taskId":"01a2c43f-976c-7000-8ca8-ac540a63d973","contextId":"01a2c43f-976c-7001-ad9c-5a06bb545a31","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:31.637Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.722015+00', 5, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.57687+00', 5, 'resolved', '{"kind":"resolved","name":"paid","value":100}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.583299+00', 6, 'withdrawn', '{"kind":"withdrawn","name":"grace"}');
INSERT INTO release_2.event VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '2026-12-30 00:00:27.583299+00', 7, 'raced', '{"kind":"raced","name":"paid-or-late","key":"paid"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.757367+00', 5, 'withdrawn', '{"kind":"withdrawn","name":"paid"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.757367+00', 6, 'raced', '{"kind":"raced","name":"paid-or-late","key":"late"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '2026-12-30 00:00:27.762177+00', 7, 'step', '{"kind":"step","name":"file","tries":1,"value":"file:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-88df-7000-9f30-bdc00d41a69c', '2026-12-30 00:00:27.872002+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.871Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"92208844-92cc-40a2-92ae-52fbbaac6324","taskId":"01a2c43f-88df-7000-9f30-bdc00d41a69c","contextId":"01a2c43f-88df-7001-912a-af6c0cfebbff"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"picks"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-88df-7000-9f30-bdc00d41a69c', '2026-12-30 00:00:27.909941+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"b43c227b-38c5-4699-a911-a7562e523a56","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"99127e8e-255d-4f82-aae7-6597edb99c18"}}],"taskId":"01a2c43f-88df-7000-9f30-bdc00d41a69c","contextId":"01a2c43f-88df-7001-912a-af6c0cfebbff"},"timestamp":"2026-12-30T00:00:27.895Z"},"suspension":{"id":"99127e8e-255d-4f82-aae7-6597edb99c18","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-88df-7000-9f30-bdc00d41a69c', '2026-12-30 00:00:27.979704+00', 3, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:27.978Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"258ca28d-4e9d-84ff-8bc8-3048270ead1e","message":{"role":"ROLE_USER","parts":[{"text":"huge"}],"messageId":"4867a1fe-65d9-434e-b0e3-bff41536058b","taskId":"01a2c43f-88df-7000-9f30-bdc00d41a69c","contextId":"01a2c43f-88df-7001-912a-af6c0cfebbff"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-88df-7000-9f30-bdc00d41a69c', '2026-12-30 00:00:28.009092+00', 4, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"1567d9fc-a71a-42a6-900e-7e53daba604d","role":"ROLE_AGENT","parts":[{"text":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"99127e8e-255d-4f82-aae7-6597edb99c18"}}],"taskId":"01a2c43f-88df-7000-9f30-bdc00d41a69c","contextId":"01a2c43f-88df-7001-912a-af6c0cfebbff"},"timestamp":"2026-12-30T00:00:28.007Z"},"suspension":{"id":"99127e8e-255d-4f82-aae7-6597edb99c18","name":"size","refusal":"Invalid option: expected one of \"small\"|\"large\""}}');
INSERT INTO release_2.event VALUES ('01a2c43f-89cc-7000-ac72-586a680ecae7', '2026-12-30 00:00:28.151603+00', 2, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"e717b212-b55f-4052-ab32-89d16579e428","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"24427d6c-52e0-47d6-858c-aeb20792cbfd"}}],"taskId":"01a2c43f-89cc-7000-ac72-586a680ecae7","contextId":"01a2c43f-89cc-7001-bf99-c22dde2584c1"},"timestamp":"2026-12-30T00:00:28.148Z"},"suspension":{"id":"24427d6c-52e0-47d6-858c-aeb20792cbfd","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.255823+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:28.255Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"c82b923f-eb25-4a68-a8c5-98f61b4bfccd","taskId":"01a2c43f-8a5f-7000-9252-66cce0396b40","contextId":"01a2c43f-8a5f-7001-8e13-9632a196349a"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"patches"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.34968+00', 2, 'labeled', '{"kind":"labeled","key":"1f40acff-b798-879f-83e6-f5a68ee50e0e#1","labels":[["invoice","R-1"],["year","2026"]]}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.373981+00', 3, 'used', '{"kind":"used","name":"count","usage":{"model":"abacus","inputTokens":7,"outputTokens":3}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.373981+00', 4, 'step', '{"kind":"step","name":"count","tries":1,"value":"count:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.381943+00', 5, 'artifact', '{"kind":"artifact","key":"abd4a46a-57d5-81db-8aaa-2762a154b0c0#1","artifact":{"artifactId":"b1f836cf-bb2f-45aa-a82e-8d532d9cd1da","parts":[{"raw":"AP8=","mediaType":"image/png"}],"name":"scan"},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.389938+00', 6, 'waiting', '{"kind":"waiting","wait":{"name":"nudge","kind":"signal","topic":"signal:nudge","details":{"topic":"nudge"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.502319+00', 10, 'progress', '{"kind":"progress","key":"3c6634e5-a26a-81c4-8a1a-bacc03e52dea#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', '2026-12-30 00:00:32.414633+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"9cc11fe0-38e2-4469-9b9d-4fb3263e3ca1","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"}}],"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31"},"timestamp":"2026-12-30T00:00:32.411Z"},"suspension":{"id":"25efed83-3c27-429e-8a61-0d874f492611","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.496877+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.727217+00', 8, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.891825+00', 9, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.888Z"},"name":"child:question:1","by":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"dedupKey":"ce5deed5-1b05-8088-8de2-e16905511a31","message":{"role":"ROLE_USER","parts":[{"text":"huge"}],"messageId":"f09ab5be-7989-4966-a2b8-eeaefebfbc43","taskId":"01a2c43f-9a29-7000-9be4-e2ae7b4bb00b","contextId":"01a2c43f-9a29-7001-9584-d5106790cab8"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:33.065998+00', 15, 'unused', '{"kind":"unused","name":"child:question:1","reason":"Invalid option: expected one of \"small\"|\"large\"","refused":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e28-7000-acc6-791668370ea1', '2026-12-30 00:00:33.418771+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"@approvers","kind":"approval","topic":"approval:01a2c43f-9e87-7000-b16f-323cc342c292","details":{"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292","openedAt":"2026-12-30T00:00:33.415Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e28-7000-acc6-791668370ea1', '2026-12-30 00:00:33.459269+00', 4, 'paused', '{"kind":"paused","name":"@approvers","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"0e9823c1-0cc0-4aac-b6a2-ef259266d045","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Approve running \"guarded\"?"},{"data":{"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292"}}],"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1","contextId":"01a2c43f-9e28-7001-ad28-c3429149558b","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:33.448Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.014656+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-a0d4-7000-a3f2-7d7508c4bf66","details":{"approvalId":"01a2c43f-a0d4-7000-a3f2-7d7508c4bf66","openedAt":"2026-12-30T00:00:34.004Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.535223+00', 9, 'step', '{"kind":"step","name":"onStepFinish","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.462507+00', 6, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:28.461Z"},"name":"size","by":{"id":"operator","scopes":["admin"],"claims":{}},"message":{"messageId":"f4c9bac2-97d6-4d5b-bfa5-24ca6e2cb360","role":"ROLE_USER","parts":[{"text":"small"}],"metadata":{"suspensionId":"9f674c6c-1ff0-4461-8bc3-8d1c077dd2af"},"taskId":"01a2c43f-8a5f-7000-9252-66cce0396b40","contextId":"01a2c43f-8a5f-7001-8e13-9632a196349a"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.521349+00', 7, 'accepted', '{"kind":"accepted","name":"size"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', '2026-12-30 00:00:28.521349+00', 8, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"31274fef-d26d-4695-8bc6-18ca9873afb4","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"d8e9720c-f9a0-42d5-9e7b-6ed2db0288e0"}}],"taskId":"01a2c43f-8a5f-7000-9252-66cce0396b40","contextId":"01a2c43f-8a5f-7001-8e13-9632a196349a"},"timestamp":"2026-12-30T00:00:28.520Z"},"suspension":{"id":"d8e9720c-f9a0-42d5-9e7b-6ed2db0288e0","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.727884+00', 3, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:28.727Z"},"name":"@approval","by":{"id":"maria","scopes":["approve"],"claims":{"tid":"acme"}},"dedupKey":"1f7536c0-1412-8f81-83c0-b5e4c56901b2","message":{"role":"ROLE_USER","parts":[{"text":"yes"}],"messageId":"4987d6cd-65a0-4ef2-a922-769f222d2001","taskId":"01a2c43f-8bc0-7000-8b00-35da31ff02c0","contextId":"01a2c43f-8bc0-7001-a86d-f62f0df0dc49"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2026-12-30 00:00:28.765972+00', 6, 'step', '{"kind":"step","name":"call","tries":2,"value":"call:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-96bc-7000-9d1e-93fc23f183cf', '2026-12-30 00:00:31.423797+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:31.420Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"count":1}}],"messageId":"9ff2fa7c-de37-4ea2-901c-50738276846c","taskId":"01a2c43f-96bc-7000-9d1e-93fc23f183cf","contextId":"01a2c43f-96bc-7001-95b2-0860aa3ed7dc"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-96bc-7000-9d1e-93fc23f183cf', '2026-12-30 00:00:31.440249+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-96ce-7000-8430-d783b1f5444d","details":{"approvalId":"01a2c43f-96ce-7000-8430-d783b1f5444d","openedAt":"2026-12-30T00:00:31.438Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-96bc-7000-9d1e-93fc23f183cf', '2026-12-30 00:00:31.466817+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:b1f5444d","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-96bc-7000-9d1e-93fc23f183cf', '2026-12-30 00:00:31.477212+00', 4, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"adaa8c6a-c31f-44cf-87cc-5c1636cf20a4","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-96ce-7000-8430-d783b1f5444d"}}],"taskId":"01a2c43f-96bc-7000-9d1e-93fc23f183cf","contextId":"01a2c43f-96bc-7001-95b2-0860aa3ed7dc","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:31.471Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-982b-7000-8fdc-cae89f82486b', '2026-12-30 00:00:31.81809+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"@approvers","kind":"approval","topic":"approval:01a2c43f-9836-7000-9f8f-0be4971f6856","details":{"approvalId":"01a2c43f-9836-7000-9f8f-0be4971f6856","openedAt":"2026-12-30T00:00:31.798Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-982b-7000-8fdc-cae89f82486b', '2026-12-30 00:00:31.836671+00', 3, 'paused', '{"kind":"paused","name":"@approvers","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"5d148a87-7e22-45c2-b1d8-c1f0425418e4","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Approve running \"guarded\"?"},{"data":{"approvalId":"01a2c43f-9836-7000-9f8f-0be4971f6856"}}],"taskId":"01a2c43f-982b-7000-8fdc-cae89f82486b","contextId":"01a2c43f-982b-7001-a7dc-471a48feaef6","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:31.827Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:31.878475+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:31.877Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"e11b3624-682a-4d9b-90dd-9ae8d69f6717","taskId":"01a2c43f-9885-7000-a0d7-f1801ea6dc95","contextId":"01a2c43f-9885-7001-bfc7-5d1449dfe42b"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"guarded"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.206332+00', 6, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.236143+00', 7, 'resolved', '{"kind":"resolved","name":"done","value":{"finishReason":"stop","text":"","data":{"did":["only:old"],"text":"go"},"artifacts":[{"artifactId":"55559433-f8d3-4693-97e2-6820ef9e59fc","parts":[{"data":{"did":["only:old"],"text":"go"}}]}],"task":{"id":"01a2c43f-9984-7000-b856-d8d0544269a1","contextId":"01a2c43f-9984-7001-949d-67008bb31819","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:32.163Z"}},"runId":"01a2c43f-9984-7000-b856-d8d0544269a1","handle":{"taskId":"01a2c43f-9984-7000-b856-d8d0544269a1","contextId":"01a2c43f-9984-7001-949d-67008bb31819"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.304732+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.297Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"child":{"to":"office/picks"}}}],"messageId":"7bc44d0c-238b-41aa-8e9b-3a8032f7d8d3","taskId":"01a2c43f-9a29-7000-9be4-e2ae7b4bb00b","contextId":"01a2c43f-9a29-7001-9584-d5106790cab8"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"leads"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.308535+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.518041+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.586546+00', 5, 'resolved', '{"kind":"resolved","name":"child","value":{"finishReason":"suspended","text":"Waiting for approval: Approve running \"guarded\"?","artifacts":[],"statusText":"Waiting for approval: Approve running \"guarded\"?","task":{"id":"01a2c43f-9e28-7000-acc6-791668370ea1","contextId":"01a2c43f-9e28-7001-ad28-c3429149558b","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"0e9823c1-0cc0-4aac-b6a2-ef259266d045","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Approve running \"guarded\"?"},{"data":{"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292"}}],"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1","contextId":"01a2c43f-9e28-7001-ad28-c3429149558b","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:33.448Z"}},"runId":"01a2c43f-9e28-7000-acc6-791668370ea1","handle":{"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1","contextId":"01a2c43f-9e28-7001-ad28-c3429149558b","approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292"},"prompt":"Waiting for approval: Approve running \"guarded\"?","suspendPayload":{"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292"},"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.595617+00', 6, 'waiting', '{"kind":"waiting","wait":{"name":"child:moved:1","kind":"child","topic":"child:01a2c43f-9e28-7000-acc6-791668370ea1","details":{"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.595617+00', 7, 'paused', '{"kind":"paused","name":"child:moved:1","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"e1ab7345-78e3-4bc3-bbc8-555bff1d5977","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Approve running \"guarded\"?"},{"data":{"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292"}}],"taskId":"01a2c43f-9e03-7000-a8da-8fcc44e364f1","contextId":"01a2c43f-9e03-7001-a531-8bb68138ca52","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:33.595Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8d62-7000-8bd4-c583072b8c81', '2026-12-30 00:00:29.102535+00', 4, 'step', '{"kind":"step","name":"transfer","tries":1,"error":{"name":"Error","message":"The bank is closed.","stack":"Error: The bank is closed.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/office.agent.js:67:52"},"causes":["wire"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.189424+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"4a077428-1023-4467-ace4-8250a73a9171","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"e712e477-3379-4c81-801a-214b14f729b4"}}],"taskId":"01a2c43f-8dd1-7000-8675-34364622e2ef","contextId":"01a2c43f-8dd1-7001-88d4-7b51000e905b"},"timestamp":"2026-12-30T00:00:29.186Z"},"suspension":{"id":"e712e477-3379-4c81-801a-214b14f729b4","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.256382+00', 8, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.285426+00', 9, 'resolved', '{"kind":"resolved","name":"nudge","value":null}');
INSERT INTO release_2.event VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', '2026-12-30 00:00:29.29342+00', 10, 'progress', '{"kind":"progress","key":"3c6634e5-a26a-81c4-8a1a-bacc03e52dea#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.329714+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:29.322Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"74a7db06-91cd-4b86-b63e-de4bb0677075","taskId":"01a2c43f-8e8a-7000-8893-2ef7d284f05f","contextId":"01a2c43f-8e8a-7001-aea3-3bf3c694c23e"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"globex"}},"metadata":{"skillId":"tallies"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '2026-12-30 00:00:29.491209+00', 9, 'resolved', '{"kind":"resolved","name":"nudge","value":null}');
INSERT INTO release_2.event VALUES ('01a2c43f-8fd3-7000-93af-23338ae98105', '2026-12-30 00:00:29.65242+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:29.652Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"count":2}}],"messageId":"84ccc438-394d-450a-8087-190e07eff494","taskId":"01a2c43f-8fd3-7000-93af-23338ae98105","contextId":"01a2c43f-8fd3-7001-b552-3f4ecd59b78a"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8fd3-7000-93af-23338ae98105', '2026-12-30 00:00:29.664192+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-8fd8-7000-8e36-6d1a7cfc147f","details":{"approvalId":"01a2c43f-8fd8-7000-8e36-6d1a7cfc147f","openedAt":"2026-12-30T00:00:29.656Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-8fd3-7000-93af-23338ae98105', '2026-12-30 00:00:29.688555+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:7cfc147f","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-8fd3-7000-93af-23338ae98105', '2026-12-30 00:00:29.693625+00', 4, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"ff82fd6e-2f27-4b3b-8129-2753d23996c9","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-8fd8-7000-8e36-6d1a7cfc147f"}}],"taskId":"01a2c43f-8fd3-7000-93af-23338ae98105","contextId":"01a2c43f-8fd3-7001-b552-3f4ecd59b78a","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:29.689Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-90c8-7000-87d6-36b06b47fe43', '2026-12-30 00:00:29.897295+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:29.896Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"count":2}}],"messageId":"a939e1da-2226-4328-b7e6-2f2042fcd159","taskId":"01a2c43f-90c8-7000-87d6-36b06b47fe43","contextId":"01a2c43f-90c8-7001-a63f-62578d05ca0a"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-90c8-7000-87d6-36b06b47fe43', '2026-12-30 00:00:29.903079+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-90ce-7000-aa33-d7b4a8b49404","details":{"approvalId":"01a2c43f-90ce-7000-aa33-d7b4a8b49404","openedAt":"2026-12-30T00:00:29.902Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-90c8-7000-87d6-36b06b47fe43', '2026-12-30 00:00:29.920912+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:a8b49404","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-90c8-7000-87d6-36b06b47fe43', '2026-12-30 00:00:29.926044+00', 4, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"7fb9612a-0d45-4384-89fe-b12fed79c627","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-90ce-7000-aa33-d7b4a8b49404"}}],"taskId":"01a2c43f-90c8-7000-87d6-36b06b47fe43","contextId":"01a2c43f-90c8-7001-a63f-62578d05ca0a","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:29.924Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9150-7000-a181-b4b3585cb833', '2026-12-30 00:00:30.03253+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:30.032Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"remindAfterMs":[1740000],"escalate":{"afterMs":1800000,"approvers":{"ids":["cfo"]}}}}],"messageId":"cb3a2459-c090-466e-b86a-d6643ac0bb2b","taskId":"01a2c43f-9150-7000-a181-b4b3585cb833","contextId":"01a2c43f-9150-7001-9dc8-04f41cd70e9f"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9150-7000-a181-b4b3585cb833', '2026-12-30 00:00:30.045972+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-9159-7000-812c-e6d774ef2c28","details":{"approvalId":"01a2c43f-9159-7000-812c-e6d774ef2c28","openedAt":"2026-12-30T00:00:30.041Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9150-7000-a181-b4b3585cb833', '2026-12-30 00:00:30.064404+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:74ef2c28","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-9150-7000-a181-b4b3585cb833', '2026-12-30 00:00:30.070296+00', 4, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off:@until:reminder:1740000:74ef2c28","kind":"timer","until":"2026-12-30T00:29:30.041Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9150-7000-a181-b4b3585cb833', '2026-12-30 00:00:30.070296+00', 5, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"0309cd6f-dc0c-477c-a2d2-317164d94701","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-9159-7000-812c-e6d774ef2c28"}}],"taskId":"01a2c43f-9150-7000-a181-b4b3585cb833","contextId":"01a2c43f-9150-7001-9dc8-04f41cd70e9f","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:30.065Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-919e-7000-a94b-df274403a063', '2026-12-30 00:00:30.113983+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:30.110Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"expiresInMs":1800000}}],"messageId":"6631b693-6fcc-4531-b245-d3c410c3f1a8","taskId":"01a2c43f-919e-7000-a94b-df274403a063","contextId":"01a2c43f-919e-7001-b9dd-7be1932e9172"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-919e-7000-a94b-df274403a063', '2026-12-30 00:00:30.132401+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-91a4-7000-8974-80ac182ecfbe","until":"2026-12-30T00:30:30.116Z","details":{"approvalId":"01a2c43f-91a4-7000-8974-80ac182ecfbe","openedAt":"2026-12-30T00:00:30.116Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-919e-7000-a94b-df274403a063', '2026-12-30 00:00:30.149595+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:182ecfbe","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fb0-7000-94f3-65ecef8d8516', '2026-12-30 00:00:33.751677+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.014656+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"stop","kind":"signal","topic":"signal:stop","details":{"topic":"stop"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.014656+00', 4, 'waiting', '{"kind":"waiting","wait":{"name":"child","kind":"child","topic":"child:01a2c43f-a0d5-7000-b400-20463f13838a","details":{"taskId":"01a2c43f-a0d5-7000-b400-20463f13838a"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.511345+00', 8, 'step', '{"kind":"step","name":"tool:lookup:call_0","tries":1,"value":"lookup:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-919e-7000-a94b-df274403a063', '2026-12-30 00:00:30.155315+00', 4, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"eda10a8c-0f5a-4faa-91bd-109d1355c189","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-91a4-7000-8974-80ac182ecfbe"}}],"taskId":"01a2c43f-919e-7000-a94b-df274403a063","contextId":"01a2c43f-919e-7001-b9dd-7be1932e9172","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:30.153Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:30.208594+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:30.208Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"expiresInMs":1000}}],"messageId":"6c1e011e-2708-4503-bcb1-8a77a9ae9dec","taskId":"01a2c43f-91ff-7000-8b8a-73b9bada5b82","contextId":"01a2c43f-91ff-7001-840a-fd16549d86bb"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"approves"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:30.21855+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"sign-off","kind":"approval","topic":"approval:01a2c43f-9203-7000-96cc-4e8344d08c8f","until":"2026-12-30T00:00:31.211Z","details":{"approvalId":"01a2c43f-9203-7000-96cc-4e8344d08c8f","openedAt":"2026-12-30T00:00:30.211Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:30.246924+00', 3, 'step', '{"kind":"step","name":"sign-off:notify:opened:44d08c8f","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '2026-12-30 00:00:30.25036+00', 4, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"d60a6f21-4b3c-4e7b-8d97-561b4b66f0f2","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-9203-7000-96cc-4e8344d08c8f"}}],"taskId":"01a2c43f-91ff-7000-8b8a-73b9bada5b82","contextId":"01a2c43f-91ff-7001-840a-fd16549d86bb","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:30.248Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7002-b76c-7372ce8ab296', '2026-12-30 00:00:32.181802+00', 4, 'waiting', '{"kind":"waiting","wait":{"name":"nap","kind":"timer","until":"2026-12-30T00:30:32.164Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.969626+00', 13, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', '2026-12-30 00:00:33.013959+00', 6, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"ca5ea625-4cd9-4430-9326-ddf0baf80cbe","role":"ROLE_AGENT","parts":[{"text":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"}}],"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31"},"timestamp":"2026-12-30T00:00:32.996Z"},"suspension":{"id":"25efed83-3c27-429e-8a61-0d874f492611","name":"size","refusal":"Invalid option: expected one of \"small\"|\"large\""}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:33.047253+00', 14, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:33.101687+00', 17, 'waiting', '{"kind":"waiting","wait":{"name":"child:moved:2","kind":"child","topic":"child:01a2c43f-9a57-7000-8395-b0c55deac707","details":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:33.101687+00', 18, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"df9b8ec3-2bda-486e-9c11-49047b816c76","role":"ROLE_AGENT","parts":[{"text":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"272715ff-f4c0-4268-adda-d7c348455ab7"}}],"taskId":"01a2c43f-9a29-7000-9be4-e2ae7b4bb00b","contextId":"01a2c43f-9a29-7001-9584-d5106790cab8"},"timestamp":"2026-12-30T00:00:33.086Z"},"suspension":{"id":"272715ff-f4c0-4268-adda-d7c348455ab7","name":"child:question:2"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:33.179061+00', 19, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.283722+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.283Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"child":{"to":"office/guarded"}}}],"messageId":"31f1c11e-96ae-4b56-9c45-35bc09574aef","taskId":"01a2c43f-9e03-7000-a8da-8fcc44e364f1","contextId":"01a2c43f-9e03-7001-a531-8bb68138ca52"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"leads"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.300214+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '2026-12-30 00:00:33.378086+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"child","kind":"child","topic":"child:01a2c43f-9e28-7000-acc6-791668370ea1","details":{"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e28-7000-acc6-791668370ea1', '2026-12-30 00:00:33.378086+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:33.393Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"3de227f6-5108-4ccb-821e-08887d966b7b","metadata":{"skillId":"guarded"},"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1","contextId":"01a2c43f-9e28-7001-ad28-c3429149558b"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-9e03-7000-a8da-8fcc44e364f1","name":"child","rootId":"01a2c43f-9e03-7000-a8da-8fcc44e364f1","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9e28-7000-acc6-791668370ea1', '2026-12-30 00:00:33.405836+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.403Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.808103+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:38.801Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"707d09df-7946-43e3-9dd3-89df1d6b7448","taskId":"01a2c43f-b391-7000-9c39-00853a4d3c60","contextId":"01a2c43f-b391-7001-92dd-3282be1ef5cc"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"consults"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.059434+00', 9, 'resolved', '{"kind":"resolved","name":"agent:lookup:call_0","value":{"finishReason":"stop","text":"","data":{"did":["only:old"],"text":"A-1"},"artifacts":[{"artifactId":"38a1d154-0a60-47b3-8ac1-e08b31065d26","parts":[{"data":{"did":["only:old"],"text":"A-1"}}]}],"task":{"id":"01a2c43f-b3f8-7000-87d7-d3c2be84672c","contextId":"01a2c43f-b3f8-7001-b01d-d9bd1987ebf5","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:38.951Z"}},"runId":"01a2c43f-b3f8-7000-87d7-d3c2be84672c","handle":{"taskId":"01a2c43f-b3f8-7000-87d7-d3c2be84672c","contextId":"01a2c43f-b3f8-7001-b01d-d9bd1987ebf5"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.090282+00', 10, 'artifact', '{"kind":"artifact","key":"reply:model:2","artifact":{"artifactId":"c5a9a3e0-d2cc-4275-ba44-92cc2ad89775","name":"reply","parts":[{"text":"refund? "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.090282+00', 11, 'artifact', '{"kind":"artifact","key":"reply:model:2","artifact":{"artifactId":"c5a9a3e0-d2cc-4275-ba44-92cc2ad89775","parts":[{"text":"(old)"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.090282+00', 12, 'used', '{"kind":"used","name":"model:2","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a09c-7000-bed9-1b359dba5613', '2026-12-30 00:00:55.327602+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:55.328Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.737046+00', 6, 'resolved', '{"kind":"resolved","name":"sign-off","value":{"approved":true,"votes":[{"by":{"id":"operator","scopes":["admin"],"claims":{}},"approved":true,"override":true,"at":"2026-12-30T00:00:31.693Z"}]},"summary":{"approved":true,"by":["operator"]},"status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:31.735Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.741211+00', 7, 'step', '{"kind":"step","name":"pay","tries":1,"value":"pay:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '2026-12-30 00:00:31.749075+00', 8, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"7d435c76-2b28-424d-b15d-ce9f6fd02f7b","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"775c2062-8037-4ec2-b75b-1ecaabe52d53"}}],"taskId":"01a2c43f-976c-7000-8ca8-ac540a63d973","contextId":"01a2c43f-976c-7001-ad9c-5a06bb545a31"},"timestamp":"2026-12-30T00:00:31.746Z"},"suspension":{"id":"775c2062-8037-4ec2-b75b-1ecaabe52d53","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-982b-7000-8fdc-cae89f82486b', '2026-12-30 00:00:31.790147+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:31.787Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"28aa048f-25fe-4d26-818a-11769fffaff4","taskId":"01a2c43f-982b-7000-8fdc-cae89f82486b","contextId":"01a2c43f-982b-7001-a7dc-471a48feaef6"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"guarded"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.609473+00', 5, 'resolved', '{"kind":"resolved","name":"child","value":{"finishReason":"suspended","text":"Size?","artifacts":[],"statusText":"Size?","task":{"id":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"9cc11fe0-38e2-4469-9b9d-4fb3263e3ca1","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"}}],"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31"},"timestamp":"2026-12-30T00:00:32.411Z"}},"runId":"01a2c43f-9a57-7000-8395-b0c55deac707","handle":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31","suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"},"prompt":"Size?","suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"asks":{"topic":"answer:9cc11fe0-38e2-4469-9b9d-4fb3263e3ca1"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.623964+00', 6, 'waiting', '{"kind":"waiting","wait":{"name":"child:moved:1","kind":"child","topic":"child:01a2c43f-9a57-7000-8395-b0c55deac707","details":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.623964+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"d3451085-8208-4000-8236-ee0ac597b518","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"f4d20db9-f0c0-4e22-a47e-6a020b9f89ed"}}],"taskId":"01a2c43f-9a29-7000-9be4-e2ae7b4bb00b","contextId":"01a2c43f-9a29-7001-9584-d5106790cab8"},"timestamp":"2026-12-30T00:00:32.621Z"},"suspension":{"id":"f4d20db9-f0c0-4e22-a47e-6a020b9f89ed","name":"child:question:1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', '2026-12-30 00:00:32.975413+00', 5, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.971Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"postedAs":"37bf81c8-c4e2-80c6-86a9-afc2b06a0b02","message":{"role":"ROLE_USER","parts":[{"text":"huge"}],"messageId":"f09ab5be-7989-4966-a2b8-eeaefebfbc43","taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31","metadata":{"suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fb0-7000-94f3-65ecef8d8516', '2026-12-30 00:00:33.863889+00', 4, 'artifact', '{"kind":"artifact","key":"delegate:child","artifact":{"artifactId":"9001bb5c-966a-41a8-bb6c-96a604060a8d","name":"child","parts":[{"text":"Title old\none two "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.452327+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:34.451Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"a81f4f18-1351-4598-921c-97ed99d596ff","taskId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3","contextId":"01a2c43f-a293-7001-8397-73fdd733eca5"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"orders"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a2a8-7000-9385-9291228d6bb5', '2026-12-30 00:00:34.479577+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:34.472Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"9e9410e4-e04d-8396-85dc-9fdef9d9b211","contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3","metadata":{"skillId":"asks"},"taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5"},"caller":{"id":"ada","scopes":[],"claims":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.508469+00', 5, 'waiting', '{"kind":"waiting","wait":{"name":"order","kind":"remote","topic":"remote:3a3119cb-8111-887b-8d38-30b295da05d0","details":{"remote":"shop","taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.563569+00', 6, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.573027+00', 7, 'resolved', '{"kind":"resolved","name":"order","value":{"finishReason":"suspended","text":"Size?","artifacts":[],"statusText":"Size?","task":{"id":"01a2c43f-a2a8-7000-9385-9291228d6bb5","contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"90119c6b-7278-4a9d-8451-f579f630e1d8","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"a6200449-b7b6-41a1-a353-ff5f00e3c6d5"}}],"contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3","taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5"},"timestamp":"2026-12-30T00:00:34.503Z"}},"runId":"a9d38e47-8684-4271-a68f-1949ee38a377","handle":{"taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5","contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3","suspensionId":"a6200449-b7b6-41a1-a353-ff5f00e3c6d5"},"prompt":"Size?","suspendPayload":{},"resumeSchema":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.575775+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"order:moved:1","kind":"remote","topic":"remote:43f6d1a2-1e75-81ed-8f2e-63795360791a","details":{"remote":"shop","taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.575775+00', 9, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"686dfc9d-ca20-48a4-bdce-b93959230eb3","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"bb1c7ab1-10c8-4d61-bda4-5e5eb78b32b8"}}],"taskId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3","contextId":"01a2c43f-a293-7001-8397-73fdd733eca5"},"timestamp":"2026-12-30T00:00:34.575Z"},"suspension":{"id":"bb1c7ab1-10c8-4d61-bda4-5e5eb78b32b8","name":"order:question:1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.715771+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:34.715Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"2fbe472f-6bde-4045-8c2a-7e467b45254a","taskId":"01a2c43f-a39b-7000-a28f-cf881773fbf0","contextId":"01a2c43f-a39b-7001-8ef3-cfa919d045e0"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"orders"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:31.934274+00', 3, 'paused', '{"kind":"paused","name":"@approvers","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"577dfd63-b95b-448c-8ecd-89c8e838e1cf","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Approve running \"guarded\"?"},{"data":{"approvalId":"01a2c43f-9894-7000-a885-973448f298f9"}}],"taskId":"01a2c43f-9885-7000-a0d7-f1801ea6dc95","contextId":"01a2c43f-9885-7001-bfc7-5d1449dfe42b","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:31.906Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:32.044805+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:32.05195+00', 5, 'resolved', '{"kind":"resolved","name":"@approvers","value":{"approved":false,"votes":[{"by":{"id":"omar","scopes":["approve"],"claims":{"tid":"acme"}},"approved":false,"reason":"Checked.","at":"2026-12-30T00:00:32.015Z"}]},"summary":{"approved":false,"by":["omar"]},"status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.051Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '2026-12-30 00:00:32.058413+00', 6, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_REJECTED","message":{"messageId":"59d94eef-c01a-40e1-8e81-b232e2c2bca1","role":"ROLE_AGENT","parts":[{"text":"Approval was denied: Checked."}],"taskId":"01a2c43f-9885-7000-a0d7-f1801ea6dc95","contextId":"01a2c43f-9885-7001-bfc7-5d1449dfe42b"},"timestamp":"2026-12-30T00:00:32.054Z"},"error":{"name":"TaskRejectedError","message":"Approval was denied: Checked.","kind":"rejected","stack":"TaskRejectedError: Approval was denied: Checked.\n    at askApproval (file:///app/dist/src/engine/require-approval.js:43:11)\n    at async file:///app/dist/src/engine/invoke.js:22:13"},"forget":[]}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.1242+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.123Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"done":{"to":"shop/plain"},"asleep":{"to":"office/sleeps","input":{"ms":1800000}},"cut":{"to":"shop/hangs"}}}],"messageId":"c54638f4-735a-437a-a9c9-23b3f58f2d3b","taskId":"01a2c43f-997b-7000-b290-09342e2eb700","contextId":"01a2c43f-997b-7001-b1eb-92c527f6c06b"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"leads"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.127911+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.133017+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"done","kind":"child","topic":"child:01a2c43f-9984-7000-b856-d8d0544269a1","details":{"taskId":"01a2c43f-9984-7000-b856-d8d0544269a1"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.133017+00', 4, 'waiting', '{"kind":"waiting","wait":{"name":"asleep","kind":"child","topic":"child:01a2c43f-9984-7002-b76c-7372ce8ab296","details":{"taskId":"01a2c43f-9984-7002-b76c-7372ce8ab296"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', '2026-12-30 00:00:32.133017+00', 5, 'waiting', '{"kind":"waiting","wait":{"name":"cut","kind":"child","topic":"child:01a2c43f-9984-7004-bdbd-b9b1a814b252","details":{"taskId":"01a2c43f-9984-7004-bdbd-b9b1a814b252"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7000-b856-d8d0544269a1', '2026-12-30 00:00:32.133017+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:32.137Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"9387474b-f84b-4b9d-ab28-370ecad63648","metadata":{"skillId":"plain"},"taskId":"01a2c43f-9984-7000-b856-d8d0544269a1","contextId":"01a2c43f-9984-7001-949d-67008bb31819"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-997b-7000-b290-09342e2eb700","name":"done","rootId":"01a2c43f-997b-7000-b290-09342e2eb700","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7002-b76c-7372ce8ab296', '2026-12-30 00:00:32.133017+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:32.137Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":1800000}}],"messageId":"684d269a-9315-460f-8e32-c9235ddc5d15","metadata":{"skillId":"sleeps"},"taskId":"01a2c43f-9984-7002-b76c-7372ce8ab296","contextId":"01a2c43f-9984-7003-9db7-3787f0f9c700"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-997b-7000-b290-09342e2eb700","name":"asleep","rootId":"01a2c43f-997b-7000-b290-09342e2eb700","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7004-bdbd-b9b1a814b252', '2026-12-30 00:00:32.133017+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:32.137Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"20f950fb-eeef-4979-903a-a9659ca4d0b2","metadata":{"skillId":"hangs"},"taskId":"01a2c43f-9984-7004-bdbd-b9b1a814b252","contextId":"01a2c43f-9984-7005-b6fc-80bb23b9ea1a"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-997b-7000-b290-09342e2eb700","name":"cut","rootId":"01a2c43f-997b-7000-b290-09342e2eb700","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7000-b856-d8d0544269a1', '2026-12-30 00:00:32.150279+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.144Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7002-b76c-7372ce8ab296', '2026-12-30 00:00:32.150307+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.144Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7004-bdbd-b9b1a814b252', '2026-12-30 00:00:32.150902+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.144Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7000-b856-d8d0544269a1', '2026-12-30 00:00:32.160905+00', 3, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7002-b76c-7372ce8ab296', '2026-12-30 00:00:32.160905+00', 3, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7004-bdbd-b9b1a814b252', '2026-12-30 00:00:32.160905+00', 3, 'step', '{"kind":"step","name":"a","tries":1,"value":"a:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7000-b856-d8d0544269a1', '2026-12-30 00:00:32.166707+00', 4, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"55559433-f8d3-4693-97e2-6820ef9e59fc","parts":[{"data":{"did":["only:old"],"text":"go"}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-9984-7000-b856-d8d0544269a1', '2026-12-30 00:00:32.166707+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:32.163Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.348633+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"child","kind":"child","topic":"child:01a2c43f-9a57-7000-8395-b0c55deac707","details":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', '2026-12-30 00:00:32.348633+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:32.369Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"3f1d9432-4608-4c37-8425-a287bb0a7ad2","metadata":{"skillId":"picks"},"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-9a29-7000-9be4-e2ae7b4bb00b","name":"child","rootId":"01a2c43f-9a29-7000-9be4-e2ae7b4bb00b","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', '2026-12-30 00:00:32.392009+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:32.384Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.921958+00', 10, 'withdrawn', '{"kind":"withdrawn","name":"child:moved:1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.921958+00', 11, 'raced', '{"kind":"raced","name":"child:asking:1","key":"answer"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:32.92746+00', 12, 'waiting', '{"kind":"waiting","wait":{"name":"child:answer:1","kind":"child","topic":"child:01a2c43f-9a57-7000-8395-b0c55deac707","details":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', '2026-12-30 00:00:32.955023+00', 4, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '2026-12-30 00:00:33.065998+00', 16, 'resolved', '{"kind":"resolved","name":"child:answer:1","value":{"finishReason":"suspended","text":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?","artifacts":[],"statusText":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?","task":{"id":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"ca5ea625-4cd9-4430-9326-ddf0baf80cbe","role":"ROLE_AGENT","parts":[{"text":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?"},{"data":{"suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"}}],"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31"},"timestamp":"2026-12-30T00:00:32.996Z"}},"runId":"01a2c43f-9a57-7000-8395-b0c55deac707","handle":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707","contextId":"01a2c43f-9a57-7001-b924-5a9b72dafe31","suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"},"prompt":"That answer was not accepted: Invalid option: expected one of \"small\"|\"large\". Size?","suspendPayload":{},"resumeSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","enum":["small","large"]},"asks":{"topic":"answer:ca5ea625-4cd9-4430-9326-ddf0baf80cbe"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.805318+00', 6, 'artifact', '{"kind":"artifact","key":"stream:body","artifact":{"artifactId":"0ce8c010-c3bb-4c7d-a810-f6819d5166c6","name":"body","parts":[{"text":"one "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.805318+00', 7, 'artifact', '{"kind":"artifact","key":"stream:body","artifact":{"artifactId":"0ce8c010-c3bb-4c7d-a810-f6819d5166c6","parts":[{"text":"two "}]},"append":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-a093-7000-97a3-9cad9c580dfa', '2026-12-30 00:00:33.939974+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.939Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"child":{"to":"office/sleeps","input":{"ms":2592000000}}}}],"messageId":"32196b96-87d7-4779-ade2-a0ddeacbae01","taskId":"01a2c43f-a093-7000-97a3-9cad9c580dfa","contextId":"01a2c43f-a093-7001-8bb0-268fe54ffa31"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"leads"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a093-7000-97a3-9cad9c580dfa', '2026-12-30 00:00:33.944541+00', 2, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a093-7000-97a3-9cad9c580dfa', '2026-12-30 00:00:33.953956+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"child","kind":"child","topic":"child:01a2c43f-a09c-7000-bed9-1b359dba5613","details":{"taskId":"01a2c43f-a09c-7000-bed9-1b359dba5613"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a09c-7000-bed9-1b359dba5613', '2026-12-30 00:00:33.953956+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:33.958Z"},"message":{"role":"ROLE_USER","parts":[{"data":{"ms":2592000000}}],"messageId":"75a0121f-fba8-494f-846b-49046f4def8d","metadata":{"skillId":"sleeps"},"taskId":"01a2c43f-a09c-7000-bed9-1b359dba5613","contextId":"01a2c43f-a09c-7001-941c-0e5f271b79e7"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-a093-7000-97a3-9cad9c580dfa","name":"child","rootId":"01a2c43f-a093-7000-97a3-9cad9c580dfa","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a09c-7000-bed9-1b359dba5613', '2026-12-30 00:00:33.968118+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.962Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.077054+00', 5, 'paused', '{"kind":"paused","name":"sign-off","status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"messageId":"36dfb40f-dcfa-4e6d-a2ed-24f36b83a920","role":"ROLE_AGENT","parts":[{"text":"Waiting for approval: Pay 100?"},{"data":{"approvalId":"01a2c43f-a0d4-7000-a3f2-7d7508c4bf66"}}],"taskId":"01a2c43f-a0cc-7000-b97d-136994980b38","contextId":"01a2c43f-a0cc-7001-a3d8-d5d49779f930","extensions":["urn:nest-a2a:approval:v1"]},"timestamp":"2026-12-30T00:00:34.048Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.201222+00', 6, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.22359+00', 7, 'resolved', '{"kind":"resolved","name":"stop","value":null}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.241555+00', 8, 'withdrawn', '{"kind":"withdrawn","name":"sign-off","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:34.229Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.241555+00', 9, 'withdrawn', '{"kind":"withdrawn","name":"child"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.241555+00', 10, 'raced', '{"kind":"raced","name":"first","key":"stopped"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0d5-7000-b400-20463f13838a', '2026-12-30 00:00:34.241555+00', 4, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:34.252Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.479375+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"stop","kind":"signal","topic":"signal:stop","details":{"topic":"stop"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.496104+00', 3, 'delegated', '{"kind":"delegated","name":"order","remote":"shop","handle":{"taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5","contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a2a8-7000-9385-9291228d6bb5', '2026-12-30 00:00:34.496104+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '2026-12-30 00:00:34.50446+00', 4, 'step', '{"kind":"step","name":"order:sent","tries":1,"value":{"handle":{"taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5","contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a2a8-7000-9385-9291228d6bb5', '2026-12-30 00:00:34.50446+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"90119c6b-7278-4a9d-8451-f579f630e1d8","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"a6200449-b7b6-41a1-a353-ff5f00e3c6d5"}}],"taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5","contextId":"01a2c43f-a293-7000-b8af-8cb1a3ba4af3"},"timestamp":"2026-12-30T00:00:34.503Z"},"suspension":{"id":"a6200449-b7b6-41a1-a353-ff5f00e3c6d5","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.926336+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.929607+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.935323+00', 4, 'owed', '{"kind":"owed","name":"book"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.954486+00', 5, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.958292+00', 6, 'owed', '{"kind":"owed","name":"ship"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.963877+00', 7, 'step', '{"kind":"step","name":"ship","tries":1,"value":"ship:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.967363+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"checked","kind":"signal","topic":"signal:checked","details":{"topic":"checked"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.675694+00', 9, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:36.687Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.742759+00', 10, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.748188+00', 11, 'undone', '{"kind":"undone","name":"ship","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.827386+00', 12, 'undone', '{"kind":"undone","name":"book","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.933947+00', 6, 'owed', '{"kind":"owed","name":"ship"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.997142+00', 9, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:37.007Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.01717+00', 10, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.768663+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:33.780Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"fb5217da-5f3c-499e-ba18-b3d698027712","metadata":{"skillId":"streams"},"taskId":"01a2c43f-9fe6-7000-95ea-f44ba0075b7b","contextId":"01a2c43f-9fe6-7001-bfb5-efd2730b602c"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-9fb0-7000-94f3-65ecef8d8516","name":"child","rootId":"01a2c43f-9fb0-7000-94f3-65ecef8d8516","depth":1,"streams":true}}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.791802+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.789Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.795313+00', 3, 'artifact', '{"kind":"artifact","key":"stream:title","artifact":{"artifactId":"cfeebbfa-d180-4c14-ab08-25232e2c4679","name":"title","parts":[{"text":"Title "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.795313+00', 4, 'artifact', '{"kind":"artifact","key":"stream:title","artifact":{"artifactId":"cfeebbfa-d180-4c14-ab08-25232e2c4679","parts":[{"text":"old"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', '2026-12-30 00:00:33.795313+00', 5, 'step', '{"kind":"step","name":"title","tries":1,"streamed":"stream:title"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a09c-7000-bed9-1b359dba5613', '2026-12-30 00:00:33.971976+00', 3, 'step', '{"kind":"step","name":"before","tries":1,"value":"before:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a09c-7000-bed9-1b359dba5613', '2026-12-30 00:00:33.979162+00', 4, 'waiting', '{"kind":"waiting","wait":{"name":"nap","kind":"timer","until":"2027-01-29T00:00:33.978Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:33.996503+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:33.996Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"6459509f-e56f-40d9-92ba-bed69d1f8724","taskId":"01a2c43f-a0cc-7000-b97d-136994980b38","contextId":"01a2c43f-a0cc-7001-a3d8-d5d49779f930"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"outruns"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', '2026-12-30 00:00:34.266475+00', 11, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"3c7764af-0244-47e0-9005-da7b3d9be0b7","role":"ROLE_AGENT","parts":[{"text":"Sure?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"b44fd040-bee8-4a06-9815-16124a68b010"}}],"taskId":"01a2c43f-a0cc-7000-b97d-136994980b38","contextId":"01a2c43f-a0cc-7001-a3d8-d5d49779f930"},"timestamp":"2026-12-30T00:00:34.262Z"},"suspension":{"id":"b44fd040-bee8-4a06-9815-16124a68b010","name":"sure"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.775839+00', 3, 'delegated', '{"kind":"delegated","name":"order","remote":"shop","handle":{"taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:34.775839+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.800046+00', 5, 'waiting', '{"kind":"waiting","wait":{"name":"order","kind":"remote","topic":"remote:3a3119cb-8111-887b-8d38-30b295da05d0","details":{"remote":"shop","taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.444687+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:35.443Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"c8c34b61-3ebe-43b3-908e-684508652388","taskId":"01a2c43f-a673-7000-bfbf-56a47dd1d7f6","contextId":"01a2c43f-a673-7001-89a6-841c04f20a94"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"books"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.844079+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:36.843Z"},"message":{"role":"ROLE_USER","parts":[{"text":"fails"}],"messageId":"8abe6960-9b8b-4c71-b77e-6cc943fc6b83","taskId":"01a2c43f-abeb-7000-863f-69e2aba69f9b","contextId":"01a2c43f-abeb-7001-b361-2b8fff6d7c4a"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"books"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.861973+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.873954+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.87795+00', 4, 'owed', '{"kind":"owed","name":"book"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.93591+00', 7, 'step', '{"kind":"step","name":"ship","tries":1,"value":"ship:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.943482+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"checked","kind":"signal","topic":"signal:checked","details":{"topic":"checked"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.499632+00', 7, 'step', '{"kind":"step","name":"tool:lookup:call_0/lookup","tries":1,"value":"lookup:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.689952+00', 14, 'step', '{"kind":"step","name":"tool:refund:call_0.2:input","tries":1,"value":{"message":"A-1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.880809+00', 2, 'artifact', '{"kind":"artifact","key":"reply:model:1","artifact":{"artifactId":"5f4f53d3-b9c0-4967-aa41-4a2427eee6f2","name":"reply","parts":[{"text":"lookup? "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.880809+00', 3, 'artifact', '{"kind":"artifact","key":"reply:model:1","artifact":{"artifactId":"5f4f53d3-b9c0-4967-aa41-4a2427eee6f2","parts":[{"text":"(old)"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.880809+00', 4, 'used', '{"kind":"used","name":"model:1","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.880809+00', 5, 'step', '{"kind":"step","name":"model:1","tries":1,"value":[{"type":"stream-start","warnings":[]},{"type":"response-metadata","id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"},{"type":"text-start","id":"txt-0"},{"type":"text-delta","id":"txt-0","delta":"lookup? (old)"},{"type":"text-end","id":"txt-0"},{"type":"tool-call","toolCallId":"call_0","toolName":"lookup","input":"{\"message\":\"A-1\"}"},{"type":"finish","finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}}}]}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.89891+00', 6, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"5abec22d-b207-43da-ae48-554ff8d855f8","role":"ROLE_AGENT","parts":[{"text":"Running \"lookup\"."}],"taskId":"01a2c43f-b391-7000-9c39-00853a4d3c60","contextId":"01a2c43f-b391-7001-92dd-3282be1ef5cc"},"timestamp":"2026-12-30T00:00:38.898Z"},"key":"8994e277-902e-86e0-8a84-89c31009e96b#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.904962+00', 7, 'waiting', '{"kind":"waiting","wait":{"name":"agent:lookup:call_0","kind":"child","topic":"child:01a2c43f-b3f8-7000-87d7-d3c2be84672c","details":{"taskId":"01a2c43f-b3f8-7000-87d7-d3c2be84672c"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b3f8-7000-87d7-d3c2be84672c', '2026-12-30 00:00:38.904962+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:38.911Z"},"message":{"role":"ROLE_USER","parts":[{"text":"A-1"}],"messageId":"b51abab3-a163-4518-9f37-a38409107451","taskId":"01a2c43f-b3f8-7000-87d7-d3c2be84672c","contextId":"01a2c43f-b3f8-7001-b01d-d9bd1987ebf5"},"caller":{"id":"ada","scopes":[],"claims":{}},"parent":{"id":"01a2c43f-b391-7000-9c39-00853a4d3c60","name":"agent:lookup:call_0","rootId":"01a2c43f-b391-7000-9c39-00853a4d3c60","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b3f8-7000-87d7-d3c2be84672c', '2026-12-30 00:00:38.930788+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:38.929Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0d5-7000-b400-20463f13838a', '2026-12-30 00:00:34.014656+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:34.035Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"15a4310f-33bb-466d-a9d6-721121e865fa","metadata":{"skillId":"collects"},"taskId":"01a2c43f-a0d5-7000-b400-20463f13838a","contextId":"01a2c43f-a0d5-7001-9377-47122a9dbcf7"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"parent":{"id":"01a2c43f-a0cc-7000-b97d-136994980b38","name":"child","rootId":"01a2c43f-a0cc-7000-b97d-136994980b38","depth":1}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0d5-7000-b400-20463f13838a', '2026-12-30 00:00:34.075189+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:34.062Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a0d5-7000-b400-20463f13838a', '2026-12-30 00:00:34.083227+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"first","kind":"signal","topic":"signal:parcel","details":{"topic":"parcel"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.733941+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"stop","kind":"signal","topic":"signal:stop","details":{"topic":"stop"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.964497+00', 6, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.133538+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:35.133Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"af99f01b-a351-4b9e-bd07-a76be3adc086","taskId":"01a2c43f-a53d-7000-b278-603ad3c08c96","contextId":"01a2c43f-a53d-7001-9dcf-05a65773c848"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"orders"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a546-7000-b8d3-4f3d1b1c9199', '2026-12-30 00:00:35.143935+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:35.142Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"fed50596-ce36-8918-88b9-388e85dc5088","contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96","metadata":{"skillId":"asks"},"taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199"},"caller":{"id":"ada","scopes":[],"claims":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.217718+00', 7, 'resolved', '{"kind":"resolved","name":"order","value":{"finishReason":"suspended","text":"Size?","artifacts":[],"statusText":"Size?","task":{"id":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199","contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"22eeffc2-46bd-4d15-8355-61c65be338af","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"65e226ba-a35e-4e7f-9dac-f4cc4c0e8dfe"}}],"contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96","taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199"},"timestamp":"2026-12-30T00:00:35.157Z"}},"runId":"44840591-c35a-4a98-9ce1-c395f59b0790","handle":{"taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199","contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96","suspensionId":"65e226ba-a35e-4e7f-9dac-f4cc4c0e8dfe"},"prompt":"Size?","suspendPayload":{},"resumeSchema":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.23296+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"order:moved:1","kind":"remote","topic":"remote:43f6d1a2-1e75-81ed-8f2e-63795360791a","details":{"remote":"shop","taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.23296+00', 9, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"cc53d868-af74-4503-9708-756b179df5b1","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"994ec651-fd55-450b-b9d1-a030a06d81b9"}}],"taskId":"01a2c43f-a53d-7000-b278-603ad3c08c96","contextId":"01a2c43f-a53d-7001-9dcf-05a65773c848"},"timestamp":"2026-12-30T00:00:35.226Z"},"suspension":{"id":"994ec651-fd55-450b-b9d1-a030a06d81b9","name":"order:question:1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.454127+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.459029+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.461345+00', 4, 'owed', '{"kind":"owed","name":"book"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.569481+00', 5, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.576457+00', 6, 'owed', '{"kind":"owed","name":"ship"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.587636+00', 7, 'step', '{"kind":"step","name":"ship","tries":1,"value":"ship:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '2026-12-30 00:00:35.590065+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"checked","kind":"signal","topic":"signal:checked","details":{"topic":"checked"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.696727+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:35.687Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"93371922-9776-4013-8281-745afc55f842","taskId":"01a2c43f-a767-7000-a85f-fb2c6b875a66","contextId":"01a2c43f-a767-7001-8edc-e5be85ddd292"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"books"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.049943+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:36.047Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"1d6300c2-7eac-4977-a91e-ea206669ec5b","taskId":"01a2c43f-a8cf-7000-a69b-a12dd7862e5d","contextId":"01a2c43f-a8cf-7001-aac8-867b978b9a40"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"books"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.136405+00', 4, 'owed', '{"kind":"owed","name":"book"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.219741+00', 9, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:36.226Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.25185+00', 10, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.263806+00', 11, 'undone', '{"kind":"undone","name":"ship","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.302212+00', 12, 'undone', '{"kind":"undone","name":"book","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.31184+00', 13, 'undone', '{"kind":"undone","name":"hold","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.360613+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:36.358Z"},"message":{"role":"ROLE_USER","parts":[{"text":"hangs"}],"messageId":"40b3116a-28b9-4883-9201-9c36c02f8499","taskId":"01a2c43f-aa06-7000-9511-2766cdfd5cd0","contextId":"01a2c43f-aa06-7001-82c4-2aa4336abbc9"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"books"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.373837+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.381642+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.394067+00', 4, 'owed', '{"kind":"owed","name":"book"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.461406+00', 7, 'step', '{"kind":"step","name":"ship","tries":1,"value":"ship:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.479549+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"checked","kind":"signal","topic":"signal:checked","details":{"topic":"checked"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b0b9-7000-a811-70d0da683515', '2026-12-30 00:00:38.082498+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:38.074Z"},"message":{"role":"ROLE_USER","parts":[{"text":"next"}],"messageId":"5d5d83f7-942e-4ed4-9d18-de060d577b9f","contextId":"chat","taskId":"01a2c43f-b0b9-7000-a811-70d0da683515"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"chats"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b3f8-7000-87d7-d3c2be84672c', '2026-12-30 00:00:38.94036+00', 3, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:34.732023+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:34.731Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"eb3a4f38-f0c9-82f5-82d7-84e8aa8ae038","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0","metadata":{"skillId":"asks"},"taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401"},"caller":{"id":"ada","scopes":[],"claims":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.789987+00', 4, 'step', '{"kind":"step","name":"order:sent","tries":1,"value":{"handle":{"taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:34.789987+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"a3200b95-4168-42fa-b787-fcaca9777e57","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"e7636aa0-8ddc-49aa-a85c-ec5afd767c70"}}],"taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0"},"timestamp":"2026-12-30T00:00:34.787Z"},"suspension":{"id":"e7636aa0-8ddc-49aa-a85c-ec5afd767c70","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.150034+00', 2, 'waiting', '{"kind":"waiting","wait":{"name":"stop","kind":"signal","topic":"signal:stop","details":{"topic":"stop"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.155522+00', 3, 'delegated', '{"kind":"delegated","name":"order","remote":"shop","handle":{"taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199","contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a546-7000-b8d3-4f3d1b1c9199', '2026-12-30 00:00:35.155522+00', 2, 'step', '{"kind":"step","name":"quote","tries":1,"value":"quote:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.161956+00', 4, 'step', '{"kind":"step","name":"order:sent","tries":1,"value":{"handle":{"taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199","contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a546-7000-b8d3-4f3d1b1c9199', '2026-12-30 00:00:35.161956+00', 3, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"22eeffc2-46bd-4d15-8355-61c65be338af","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"65e226ba-a35e-4e7f-9dac-f4cc4c0e8dfe"}}],"taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199","contextId":"01a2c43f-a53d-7000-b278-603ad3c08c96"},"timestamp":"2026-12-30T00:00:35.157Z"},"suspension":{"id":"65e226ba-a35e-4e7f-9dac-f4cc4c0e8dfe","name":"size"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.165957+00', 5, 'waiting', '{"kind":"waiting","wait":{"name":"order","kind":"remote","topic":"remote:3a3119cb-8111-887b-8d38-30b295da05d0","details":{"remote":"shop","taskId":"01a2c43f-a546-7000-b8d3-4f3d1b1c9199"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:35.210939+00', 6, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.110221+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.127987+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.453415+00', 5, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '2026-12-30 00:00:36.45753+00', 6, 'owed', '{"kind":"owed","name":"ship"}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.138789+00', 11, 'undone', '{"kind":"undone","name":"ship","tries":5,"error":{"name":"Error","message":"Too late.","stack":"Error: Too late.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/ledger.agent.js:52:80"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:37.350759+00', 16, 'undone', '{"kind":"undone","name":"ship","tries":5,"error":{"name":"Error","message":"Too late.","stack":"Error: Too late.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/ledger.agent.js:52:80"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-afaa-7000-b18b-91e90df38471', '2026-12-30 00:00:37.844782+00', 4, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"156fc2a8-fce8-4165-9b73-a370389e5fb7","parts":[{"data":{"did":["only:old"]}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-afaa-7000-b18b-91e90df38471', '2026-12-30 00:00:37.844782+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:37.844Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b019-7000-9e10-859aab7aed81', '2026-12-30 00:00:37.919077+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:37.918Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"008248b6-3520-4901-a4aa-f0c9fe1598e0","taskId":"01a2c43f-b019-7000-9e10-859aab7aed81","contextId":"01a2c43f-b019-7001-a410-ea83b267a50d"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"daily"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b074-7000-85bb-5a3f43e023b3', '2026-12-30 00:00:38.012229+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:38.010Z"},"message":{"role":"ROLE_USER","parts":[{"text":"first"}],"messageId":"352e90f6-ce47-4670-babf-2ded0cede84f","contextId":"chat","taskId":"01a2c43f-b074-7000-85bb-5a3f43e023b3"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"chats"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b074-7000-85bb-5a3f43e023b3', '2026-12-30 00:00:38.02171+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:38.014Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b074-7000-85bb-5a3f43e023b3', '2026-12-30 00:00:38.036181+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"go","kind":"signal","topic":"signal:go","details":{"topic":"go"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.204509+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:38.204Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"8d2dbeba-5ecd-435e-a919-948a3c7f48a3","taskId":"01a2c43f-b13b-7000-838f-edce1bd70fd5","contextId":"01a2c43f-b13b-7001-927c-51fa0977d71d"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"helps"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.39396+00', 2, 'artifact', '{"kind":"artifact","key":"reply:model:1","artifact":{"artifactId":"a575f37e-7fe2-4a37-b237-f678e5fbee33","name":"reply","parts":[{"text":"lookup? "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.39396+00', 3, 'artifact', '{"kind":"artifact","key":"reply:model:1","artifact":{"artifactId":"a575f37e-7fe2-4a37-b237-f678e5fbee33","parts":[{"text":"(old)"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.39396+00', 4, 'used', '{"kind":"used","name":"model:1","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.39396+00', 5, 'step', '{"kind":"step","name":"model:1","tries":1,"value":[{"type":"stream-start","warnings":[]},{"type":"response-metadata","id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"},{"type":"text-start","id":"txt-0"},{"type":"text-delta","id":"txt-0","delta":"lookup? (old)"},{"type":"text-end","id":"txt-0"},{"type":"tool-call","toolCallId":"call_0","toolName":"lookup","input":"{\"message\":\"A-1\"}"},{"type":"finish","finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}}}]}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.461199+00', 6, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"23bef6a5-53de-43a2-a224-31e5cf49e6a1","role":"ROLE_AGENT","parts":[{"text":"Running \"lookup\"."}],"taskId":"01a2c43f-b13b-7000-838f-edce1bd70fd5","contextId":"01a2c43f-b13b-7001-927c-51fa0977d71d"},"timestamp":"2026-12-30T00:00:38.458Z"},"key":"48b9833f-c9d0-8062-8a33-761287708c64#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:34.989962+00', 7, 'resolved', '{"kind":"resolved","name":"order","value":{"finishReason":"suspended","text":"Size?","artifacts":[],"statusText":"Size?","task":{"id":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"a3200b95-4168-42fa-b787-fcaca9777e57","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"e7636aa0-8ddc-49aa-a85c-ec5afd767c70"}}],"contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0","taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401"},"timestamp":"2026-12-30T00:00:34.787Z"}},"runId":"f4150724-1d2f-4f3f-8d00-80bfa554f97f","handle":{"taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0","suspensionId":"e7636aa0-8ddc-49aa-a85c-ec5afd767c70"},"prompt":"Size?","suspendPayload":{},"resumeSchema":{}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:35.006547+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"order:moved:1","kind":"remote","topic":"remote:43f6d1a2-1e75-81ed-8f2e-63795360791a","details":{"remote":"shop","taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '2026-12-30 00:00:35.006547+00', 9, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"3cc11e9a-46d1-4bbf-b213-ab781a2f047d","role":"ROLE_AGENT","parts":[{"text":"Size?"},{"data":{"suspendPayload":{},"resumeSchema":{},"suspensionId":"7b816773-98e4-4b75-a0b7-72e4b741744f"}}],"taskId":"01a2c43f-a39b-7000-a28f-cf881773fbf0","contextId":"01a2c43f-a39b-7001-8ef3-cfa919d045e0"},"timestamp":"2026-12-30T00:00:34.997Z"},"suspension":{"id":"7b816773-98e4-4b75-a0b7-72e4b741744f","name":"order:question:1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.717963+00', 2, 'owed', '{"kind":"owed","name":"hold"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.733963+00', 3, 'step', '{"kind":"step","name":"hold","tries":1,"value":"hold:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.739226+00', 4, 'owed', '{"kind":"owed","name":"book"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.788057+00', 5, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.797965+00', 6, 'owed', '{"kind":"owed","name":"ship"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.815133+00', 7, 'step', '{"kind":"step","name":"ship","tries":1,"value":"ship:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', '2026-12-30 00:00:35.825424+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"checked","kind":"signal","topic":"signal:checked","details":{"topic":"checked"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:35.913994+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:35.911Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"0d619604-8225-4756-ab31-b8bce8e603fe","taskId":"01a2c43f-a847-7000-8fdf-7630c649560d","contextId":"01a2c43f-a847-7001-b075-a8e201b62b85"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"books"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.157347+00', 5, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.161951+00', 6, 'owed', '{"kind":"owed","name":"ship"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.168071+00', 7, 'step', '{"kind":"step","name":"ship","tries":1,"value":"ship:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '2026-12-30 00:00:36.173989+00', 8, 'waiting', '{"kind":"waiting","wait":{"name":"checked","kind":"signal","topic":"signal:checked","details":{"topic":"checked"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '2026-12-30 00:00:36.929999+00', 5, 'step', '{"kind":"step","name":"book","tries":1,"value":"book:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-ae44-7000-b15a-342f9b46226d', '2026-12-30 00:00:37.478928+00', 2, 'step', '{"kind":"step","name":"post","tries":1,"error":{"name":"Error","message":"No account.","stack":"Error: No account.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/ledger.agent.js:40:77"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-ae44-7000-b15a-342f9b46226d', '2026-12-30 00:00:37.487601+00', 3, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_FAILED","message":{"messageId":"b3ce82b1-74ed-4d03-bd86-ad0c3e330280","role":"ROLE_AGENT","parts":[{"text":"The agent failed with an internal error."}],"taskId":"01a2c43f-ae44-7000-b15a-342f9b46226d","contextId":"01a2c43f-ae44-7001-991d-bdb30b5ed14c"},"timestamp":"2026-12-30T00:00:37.485Z"},"error":{"name":"Error","message":"No account.","stack":"Error: No account.\n    at failIfOld (file:///app/dist/test/upgrade/support/world.js:16:15)\n    at file:///app/dist/test/upgrade/release-2/ledger.agent.js:40:77"},"forget":["post"]}');
INSERT INTO release_2.event VALUES ('01a2c43f-ae95-7000-acf6-a8e12919d256', '2026-12-30 00:00:37.528265+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:37.527Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"c2d924a9-49f8-4fea-84ef-d87a0ae4c4e6","taskId":"01a2c43f-ae95-7000-acf6-a8e12919d256","contextId":"01a2c43f-ae95-7001-b6fb-0a28e795c720"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"single"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-ae95-7000-acf6-a8e12919d256', '2026-12-30 00:00:37.539257+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:37.529Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-aebe-7000-ab32-e64c195544c9', '2026-12-30 00:00:37.589038+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:37.577Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"04726327-6a21-4558-8cc4-65b138773bdf","taskId":"01a2c43f-aebe-7000-ab32-e64c195544c9","contextId":"01a2c43f-aebe-7001-8f9b-6c8c1285606c"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"single"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b630-7000-8111-33ba4c39f74c', '2026-12-30 00:00:39.473102+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:39.472Z"},"message":{"role":"ROLE_USER","parts":[{"text":"refused"}],"messageId":"31ad1ffe-2b91-4da3-9eb9-5aefe9fb3f82","taskId":"01a2c43f-b630-7000-8111-33ba4c39f74c","contextId":"01a2c43f-b630-7001-a9e4-9b5ac15e4678"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"helps"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.648491+00', 7, 'step', '{"kind":"step","name":"tool:lookup:call_0/lookup","tries":1,"value":"lookup:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.65607+00', 8, 'step', '{"kind":"step","name":"tool:lookup:call_0","tries":1,"value":"lookup:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.663751+00', 9, 'step', '{"kind":"step","name":"onStepFinish","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.681971+00', 10, 'artifact', '{"kind":"artifact","key":"reply:model:2","artifact":{"artifactId":"63e24bb7-18db-4ed5-bd78-864999436dd9","name":"reply","parts":[{"text":"refund? "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.681971+00', 11, 'artifact', '{"kind":"artifact","key":"reply:model:2","artifact":{"artifactId":"63e24bb7-18db-4ed5-bd78-864999436dd9","parts":[{"text":"(old)"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.681971+00', 12, 'used', '{"kind":"used","name":"model:2","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-89cc-7000-ac72-586a680ecae7', '2026-12-30 00:00:55.285948+00', 3, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:55.282Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"103fe974-6df4-8d28-82b5-8ec4f0fba9af","message":{"role":"ROLE_USER","parts":[{"text":"huge"}],"messageId":"6f50d843-0cf8-4b89-84e1-e74adab67f2f","taskId":"01a2c43f-89cc-7000-ac72-586a680ecae7","contextId":"01a2c43f-89cc-7001-bf99-c22dde2584c1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '2026-12-30 00:00:55.303936+00', 9, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:55.305Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-ae44-7000-b15a-342f9b46226d', '2026-12-30 00:00:37.445021+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:37.444Z"},"message":{"role":"ROLE_USER","parts":[{"text":"fails"}],"messageId":"147959dc-0424-43ba-baa8-6d2c8ed13870","taskId":"01a2c43f-ae44-7000-b15a-342f9b46226d","contextId":"01a2c43f-ae44-7001-991d-bdb30b5ed14c"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"posts"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-af02-7000-b361-a0d0dc50c467', '2026-12-30 00:00:37.637324+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:37.636Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"57b5ca15-489b-4f80-a3d3-45f6d0c9c2ff","taskId":"01a2c43f-af02-7000-b361-a0d0dc50c467","contextId":"01a2c43f-af02-7001-99ac-1755f08bb532"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"halfHourly"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-af02-7000-b361-a0d0dc50c467', '2026-12-30 00:00:37.663107+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:37.644Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-af02-7000-b361-a0d0dc50c467', '2026-12-30 00:00:37.666204+00', 3, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-af02-7000-b361-a0d0dc50c467', '2026-12-30 00:00:37.67101+00', 4, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"ac078c26-0326-4f04-8faf-da5cd2d91d4c","parts":[{"data":{"did":["only:old"]}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-af02-7000-b361-a0d0dc50c467', '2026-12-30 00:00:37.67101+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:37.670Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-af72-7000-9af6-90984144a914', '2026-12-30 00:00:37.757554+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:37.755Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"23b1c4b0-eec8-44e8-bfb1-a1a3ece7a57d","taskId":"01a2c43f-af72-7000-9af6-90984144a914","contextId":"01a2c43f-af72-7001-9aeb-8884c3ba0a8b"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"halfHourly"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-afaa-7000-b18b-91e90df38471', '2026-12-30 00:00:37.813937+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:37.810Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"8c53e7aa-124d-4dd4-9785-0060375dae36","taskId":"01a2c43f-afaa-7000-b18b-91e90df38471","contextId":"01a2c43f-afaa-7001-9184-66e6c635491a"},"caller":{"id":"ada","scopes":[],"claims":{"tid":"acme"}},"metadata":{"skillId":"daily"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-afaa-7000-b18b-91e90df38471', '2026-12-30 00:00:37.816654+00', 2, 'claimed', '{"kind":"claimed","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:37.814Z"},"replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-afaa-7000-b18b-91e90df38471', '2026-12-30 00:00:37.837272+00', 3, 'step', '{"kind":"step","name":"only","tries":1,"value":"only:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.904177+00', 19, 'step', '{"kind":"step","name":"tool:refund:call_0.2","tries":1,"value":"refund:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.915156+00', 20, 'step', '{"kind":"step","name":"onStepFinish#2","tries":1}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.945942+00', 21, 'artifact', '{"kind":"artifact","key":"reply:model:3","artifact":{"artifactId":"33f8d9c6-d10e-4025-9247-89bc7730ce4d","name":"reply","parts":[{"text":"lookup:old refund:old "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.621756+00', 10, 'artifact', '{"kind":"artifact","key":"reply:model:2","artifact":{"artifactId":"70fc64fa-44c6-4a99-b531-e7415b01fef1","name":"reply","parts":[{"text":"refund? "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.621756+00', 11, 'artifact', '{"kind":"artifact","key":"reply:model:2","artifact":{"artifactId":"70fc64fa-44c6-4a99-b531-e7415b01fef1","parts":[{"text":"(old)"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.621756+00', 12, 'used', '{"kind":"used","name":"model:2","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.621756+00', 13, 'step', '{"kind":"step","name":"model:2","tries":1,"value":[{"type":"stream-start","warnings":[]},{"type":"response-metadata","id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"},{"type":"text-start","id":"txt-0"},{"type":"text-delta","id":"txt-0","delta":"refund? (old)"},{"type":"text-end","id":"txt-0"},{"type":"tool-call","toolCallId":"call_0","toolName":"refund","input":"{\"message\":\"A-1\"}"},{"type":"finish","finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}}}]}');
INSERT INTO release_2.event VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '2026-12-30 00:00:38.73024+00', 15, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"69ea791d-bc67-4ad9-bd7b-a8d47d9f4431","role":"ROLE_AGENT","parts":[{"text":"Run \"refund\" with {\"message\":\"A-1\"}?"},{"data":{"suspendPayload":{"tool":"refund","input":{"message":"A-1"}},"resumeSchema":{"properties":{"approved":{"type":"boolean"},"reason":{"type":"string"}},"type":"object","required":["approved"]},"suspensionId":"a0e4524f-5200-44e2-9b68-47935042c568"}}],"taskId":"01a2c43f-b13b-7000-838f-edce1bd70fd5","contextId":"01a2c43f-b13b-7001-927c-51fa0977d71d"},"timestamp":"2026-12-30T00:00:38.726Z"},"suspension":{"id":"a0e4524f-5200-44e2-9b68-47935042c568","name":"tool:refund:call_0.2:approval"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b3f8-7000-87d7-d3c2be84672c', '2026-12-30 00:00:38.952218+00', 4, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"38a1d154-0a60-47b3-8ac1-e08b31065d26","parts":[{"data":{"did":["only:old"],"text":"A-1"}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b3f8-7000-87d7-d3c2be84672c', '2026-12-30 00:00:38.952218+00', 5, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:38.951Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:38.963379+00', 8, 'claimed', '{"kind":"claimed","replica":"3695e32e-311b-4e21-81c7-0aa6c88ef10b"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.090282+00', 13, 'step', '{"kind":"step","name":"model:2","tries":1,"value":[{"type":"stream-start","warnings":[]},{"type":"response-metadata","id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"},{"type":"text-start","id":"txt-0"},{"type":"text-delta","id":"txt-0","delta":"refund? (old)"},{"type":"text-end","id":"txt-0"},{"type":"tool-call","toolCallId":"call_0","toolName":"refund","input":"{\"message\":\"A-1\"}"},{"type":"finish","finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}}}]}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.156094+00', 14, 'step', '{"kind":"step","name":"rule:refund:call_0","tries":1,"value":"user-approval"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b630-7000-8111-33ba4c39f74c', '2026-12-30 00:00:39.511747+00', 2, 'step', '{"kind":"step","name":"model:1","tries":1,"error":{"name":"AI_APICallError","message":"Slow down.","status":429,"code":"MODEL_WILL_RETRY","stack":"AI_APICallError: Slow down.\n    at forTimeline (file:///app/dist/src/ai/model/retries.js:77:26)\n    at file:///app/dist/src/ai/model/retries.js:34:27"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b630-7000-8111-33ba4c39f74c', '2026-12-30 00:00:39.515199+00', 3, 'waiting', '{"kind":"waiting","wait":{"name":"model:1:wait","kind":"timer","until":"2026-12-30T00:30:39.513Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.5591+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:39.558Z"},"message":{"role":"ROLE_USER","parts":[{"text":"hangs"}],"messageId":"dae37cfc-2c5e-4c0f-b7fd-bb37d400d6ad","taskId":"01a2c43f-b686-7000-87d6-bfbdb1874de0","contextId":"01a2c43f-b686-7001-80fa-21417811a99d"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"helps"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.609701+00', 2, 'artifact', '{"kind":"artifact","key":"reply:model:1","artifact":{"artifactId":"d9b63f7d-92d3-4a41-a151-6037768bbdf1","name":"reply","parts":[{"text":"lookup? "}]},"append":false}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.609701+00', 3, 'artifact', '{"kind":"artifact","key":"reply:model:1","artifact":{"artifactId":"d9b63f7d-92d3-4a41-a151-6037768bbdf1","parts":[{"text":"(old)"}]},"append":true,"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.609701+00', 4, 'used', '{"kind":"used","name":"model:1","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.609701+00', 5, 'step', '{"kind":"step","name":"model:1","tries":1,"value":[{"type":"stream-start","warnings":[]},{"type":"response-metadata","id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"},{"type":"text-start","id":"txt-0"},{"type":"text-delta","id":"txt-0","delta":"lookup? (old)"},{"type":"text-end","id":"txt-0"},{"type":"tool-call","toolCallId":"call_0","toolName":"lookup","input":"{\"message\":\"A-1\"}"},{"type":"finish","finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}}}]}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.628608+00', 6, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"a3093def-4319-443b-9f79-54d5e2ad54fa","role":"ROLE_AGENT","parts":[{"text":"Running \"lookup\"."}],"taskId":"01a2c43f-b686-7000-87d6-bfbdb1874de0","contextId":"01a2c43f-b686-7001-80fa-21417811a99d"},"timestamp":"2026-12-30T00:00:39.621Z"},"key":"48b9833f-c9d0-8062-8a33-761287708c64#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.791079+00', 16, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:39.787Z"},"name":"tool:refund:call_0.2:approval","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"4c1d95a3-2578-840b-8251-1972bc4b0215","message":{"role":"ROLE_USER","parts":[{"text":"yes"}],"messageId":"c9661676-2e15-4877-962e-237b18fb23b8","taskId":"01a2c43f-b686-7000-87d6-bfbdb1874de0","contextId":"01a2c43f-b686-7001-80fa-21417811a99d"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '2026-12-30 00:00:39.18195+00', 15, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"ed483d64-f9f7-4673-bd1b-18fd1ed4c203","role":"ROLE_AGENT","parts":[{"text":"Run \"refund\" with {\"message\":\"A-1\"}?"},{"data":{"suspendPayload":{"tool":"refund","input":{"message":"A-1"}},"resumeSchema":{"properties":{"approved":{"type":"boolean"},"reason":{"type":"string"}},"type":"object","required":["approved"]},"suspensionId":"e9aa7831-01d3-42ab-bb0d-8d485730e64c"}}],"taskId":"01a2c43f-b391-7000-9c39-00853a4d3c60","contextId":"01a2c43f-b391-7001-92dd-3282be1ef5cc"},"timestamp":"2026-12-30T00:00:39.171Z"},"suspension":{"id":"e9aa7831-01d3-42ab-bb0d-8d485730e64c","name":"rule:refund:call_0:approval"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.357659+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:39.356Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"d78dbb88-5da0-4ca6-9ce9-0d91e59250a4","taskId":"01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4","contextId":"01a2c43f-b5bc-7001-acbb-74aea320f67b"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"loops"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.392985+00', 2, 'used', '{"kind":"used","name":"model:1","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.392985+00', 3, 'step', '{"kind":"step","name":"model:1","tries":1,"value":{"content":[{"type":"text","text":"lookup? "},{"type":"tool-call","toolCallId":"call_0","toolName":"lookup","input":"{\"message\":\"A-1\"}"}],"finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}},"warnings":[],"response":{"id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.400733+00', 4, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"046345d7-ad47-4c54-a2dd-8e86add6a19e","role":"ROLE_AGENT","parts":[{"text":"Running \"lookup\"."}],"taskId":"01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4","contextId":"01a2c43f-b5bc-7001-acbb-74aea320f67b"},"timestamp":"2026-12-30T00:00:39.400Z"},"key":"48b9833f-c9d0-8062-8a33-761287708c64#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.402844+00', 5, 'step', '{"kind":"step","name":"tool:lookup:call_0/lookup","tries":1,"value":"lookup:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.40403+00', 6, 'step', '{"kind":"step","name":"tool:lookup:call_0","tries":1,"value":"lookup:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.415802+00', 7, 'used', '{"kind":"used","name":"model:2","usage":{"model":"test-model","inputTokens":100,"outputTokens":10}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.415802+00', 8, 'step', '{"kind":"step","name":"model:2","tries":1,"value":{"content":[{"type":"text","text":"refund? "},{"type":"tool-call","toolCallId":"call_0","toolName":"refund","input":"{\"message\":\"A-1\"}"}],"finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}},"warnings":[],"response":{"id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"}}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.426253+00', 9, 'step', '{"kind":"step","name":"tool:refund:call_0.2:input","tries":1,"value":{"message":"A-1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '2026-12-30 00:00:39.428289+00', 10, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"ddce49aa-fd26-4746-af6e-d5d83c89eeb9","role":"ROLE_AGENT","parts":[{"text":"Run \"refund\" with {\"message\":\"A-1\"}?"},{"data":{"suspendPayload":{"tool":"refund","input":{"message":"A-1"}},"resumeSchema":{"properties":{"approved":{"type":"boolean"},"reason":{"type":"string"}},"type":"object","required":["approved"]},"suspensionId":"20ccf4a9-2597-467e-8f03-188ea5bbc1a7"}}],"taskId":"01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4","contextId":"01a2c43f-b5bc-7001-acbb-74aea320f67b"},"timestamp":"2026-12-30T00:00:39.427Z"},"suspension":{"id":"20ccf4a9-2597-467e-8f03-188ea5bbc1a7","name":"tool:refund:call_0.2:approval"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.681971+00', 13, 'step', '{"kind":"step","name":"model:2","tries":1,"value":[{"type":"stream-start","warnings":[]},{"type":"response-metadata","id":"reply","modelId":"test-model","timestamp":"2023-11-14T22:13:20.000Z"},{"type":"text-start","id":"txt-0"},{"type":"text-delta","id":"txt-0","delta":"refund? (old)"},{"type":"text-end","id":"txt-0"},{"type":"tool-call","toolCallId":"call_0","toolName":"refund","input":"{\"message\":\"A-1\"}"},{"type":"finish","finishReason":{"unified":"tool-calls","raw":"tool_calls"},"usage":{"inputTokens":{"total":100,"noCache":100,"cacheRead":0},"outputTokens":{"total":10,"text":10,"reasoning":0},"raw":{"prompt_tokens":100,"completion_tokens":10}},"providerMetadata":{"test":{}}}]}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.708456+00', 14, 'step', '{"kind":"step","name":"tool:refund:call_0.2:input","tries":1,"value":{"message":"A-1"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.710527+00', 15, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"7cc511f0-b2ff-4bf4-8cb4-6db1d943908f","role":"ROLE_AGENT","parts":[{"text":"Run \"refund\" with {\"message\":\"A-1\"}?"},{"data":{"suspendPayload":{"tool":"refund","input":{"message":"A-1"}},"resumeSchema":{"properties":{"approved":{"type":"boolean"},"reason":{"type":"string"}},"type":"object","required":["approved"]},"suspensionId":"def5709d-7e90-48ae-85d8-082f335476b2"}}],"taskId":"01a2c43f-b686-7000-87d6-bfbdb1874de0","contextId":"01a2c43f-b686-7001-80fa-21417811a99d"},"timestamp":"2026-12-30T00:00:39.710Z"},"suspension":{"id":"def5709d-7e90-48ae-85d8-082f335476b2","name":"tool:refund:call_0.2:approval"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.896499+00', 17, 'accepted', '{"kind":"accepted","name":"tool:refund:call_0.2:approval"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', '2026-12-30 00:00:39.896499+00', 18, 'progress', '{"kind":"progress","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"e53a4deb-4f54-4ee9-9544-c90b7717ed8e","role":"ROLE_AGENT","parts":[{"text":"Running \"refund\"."}],"taskId":"01a2c43f-b686-7000-87d6-bfbdb1874de0","contextId":"01a2c43f-b686-7001-80fa-21417811a99d"},"timestamp":"2026-12-30T00:00:39.864Z"},"key":"cac10386-4dc3-8c45-803b-929648a470de#1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-b83d-7000-a804-e3fcb7b95960', '2026-12-30 00:00:39.99808+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:39.997Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"99cdde8f-295d-44fc-8680-a2a8949fdfe4","taskId":"01a2c43f-b83d-7000-a804-e3fcb7b95960","contextId":"01a2c43f-b83d-7001-8f93-9d7717fcc90a"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"posts"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.073948+00', 4, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:46.046Z"},"name":"size","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"95c2b815-547c-8d66-8d2c-e87bf27fa505","message":{"role":"ROLE_USER","parts":[{"text":"large"}],"messageId":"90bdba71-73bd-4be9-a2fb-8ff55f94f8d8","taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.175481+00', 5, 'accepted', '{"kind":"accepted","name":"size"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.175481+00', 6, 'step', '{"kind":"step","name":"reserve","tries":1,"value":"reserve:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.184368+00', 7, 'suspended', '{"kind":"suspended","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"c221ded1-b1c3-48d8-8753-8191d721433c","role":"ROLE_AGENT","parts":[{"text":"Colour?"},{"data":{"suspendPayload":{"size":"large"},"resumeSchema":{},"suspensionId":"fa99ad7e-cafa-46cf-a564-5bb12b46bf13"}}],"taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0"},"timestamp":"2026-12-30T00:00:46.181Z"},"suspension":{"id":"fa99ad7e-cafa-46cf-a564-5bb12b46bf13","name":"colour"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.245968+00', 8, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:46.238Z"},"name":"colour","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"ca97a98a-aaa8-8ff4-8cd9-b10097ff3ffc","message":{"role":"ROLE_USER","parts":[{"text":"red"}],"messageId":"3e2fa0fb-5aa4-414b-8677-b70b35d2e9c1","taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401","contextId":"01a2c43f-a39b-7000-a28f-cf881773fbf0"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.257615+00', 9, 'accepted', '{"kind":"accepted","name":"colour"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.257615+00', 10, 'step', '{"kind":"step","name":"pay","tries":1,"value":"pay:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.26194+00', 11, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"e8d34a9f-d6d3-4af1-8c77-02ed5b8fa148","parts":[{"data":{"did":["quote:old","large","reserve:old","red","pay:old"]}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '2026-12-30 00:00:46.26194+00', 12, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:46.259Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.368447+00', 10, 'claimed', '{"kind":"claimed","replica":"8c236c84-b605-428c-bc1b-c6c3ed97afab"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.476301+00', 11, 'resolved', '{"kind":"resolved","name":"stop","value":null}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.510683+00', 12, 'withdrawn', '{"kind":"withdrawn","name":"order:question:1","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:46.500Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.510683+00', 13, 'withdrawn', '{"kind":"withdrawn","name":"order:moved:1"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.510683+00', 14, 'raced', '{"kind":"raced","name":"order-or-stop","key":"stopped"}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.601951+00', 15, 'artifact', '{"kind":"artifact","key":"result","artifact":{"artifactId":"734d9cb8-d658-4185-94be-05704a4e0cf2","parts":[{"data":{"did":["stopped"]}}]},"lastChunk":true}');
INSERT INTO release_2.event VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', '2026-12-30 00:00:46.601951+00', 16, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_COMPLETED","timestamp":"2026-12-30T00:00:46.574Z"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-d267-7000-8e08-bbf590712d12', '2026-12-30 00:00:46.706612+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:46.696Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"81f04fec-c27b-4ac9-88db-aea27106020c","taskId":"01a2c43f-d267-7000-8e08-bbf590712d12","contextId":"01a2c43f-d267-7001-b4f5-6a48cf9480e0"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"hangs"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-d267-7000-8e08-bbf590712d12', '2026-12-30 00:00:46.727274+00', 2, 'step', '{"kind":"step","name":"a","tries":1,"value":"a:old"}');
INSERT INTO release_2.event VALUES ('01a2c43f-d267-7000-8e08-bbf590712d12', '2026-12-30 00:00:47.131844+00', 3, 'interrupted', '{"kind":"interrupted","cause":"handover"}');
INSERT INTO release_2.event VALUES ('01a2c43f-f2f5-7000-bd45-5fed40b63b76', '2026-12-30 00:00:55.039979+00', 1, 'opened', '{"kind":"opened","status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2026-12-30T00:00:55.038Z"},"message":{"role":"ROLE_USER","parts":[{"text":"go"}],"messageId":"dec4edd8-2246-4f95-8f60-3b265d3619ee","taskId":"01a2c43f-f2f5-7000-bd45-5fed40b63b76","contextId":"01a2c43f-f2f5-7001-862e-a0c9b1fa16f7"},"caller":{"id":"ada","scopes":[],"claims":{}},"metadata":{"skillId":"plain"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', '2026-12-30 00:00:55.085031+00', 8, 'answered', '{"kind":"answered","status":{"state":"TASK_STATE_WORKING","timestamp":"2026-12-30T00:00:55.081Z"},"name":"colour","by":{"id":"ada","scopes":[],"claims":{}},"dedupKey":"bfe671fe-4d38-82d8-8704-1e9c4e5c9ea4","message":{"role":"ROLE_USER","parts":[{"text":"red"}],"messageId":"ad3713cc-0a40-4b46-a764-b9edba6c1ed5","taskId":"01a2c43f-760d-7000-9139-6b73f0353e69","contextId":"01a2c43f-760d-7001-85e5-9795a7c38f23"}}');
INSERT INTO release_2.event VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', '2026-12-30 00:00:55.109949+00', 7, 'ended', '{"kind":"ended","status":{"state":"TASK_STATE_CANCELED","timestamp":"2026-12-30T00:00:55.115Z"}}');

INSERT INTO release_2.inbox VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', 1, '2026-12-30 00:00:26.299712+00', 'taken', 'signal:parcel', '16777b58-c78c-8fb5-83ea-87ffe9d2bfcf', '');
INSERT INTO release_2.inbox VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', 2, '2026-12-30 00:00:26.553866+00', 'taken', 'signal:parcel', '4df28075-bd36-8996-8a13-944808c5d703', '');
INSERT INTO release_2.inbox VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', 3, '2026-12-30 00:00:26.678385+00', 'told', 'signal:parcel', NULL, '2');
INSERT INTO release_2.inbox VALUES ('01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', 4, '2026-12-30 00:00:26.816999+00', 'passed', 'signal:parcel', NULL, '"no number"');
INSERT INTO release_2.inbox VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', 6, '2026-12-30 00:00:27.821409+00', 'told', 'signal:paid', NULL, '100');
INSERT INTO release_2.inbox VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', 14, '2026-12-30 00:00:32.936075+00', 'taken', 'answer:9cc11fe0-38e2-4469-9b9d-4fb3263e3ca1', 'c89f5ec0-31fa-846c-83b9-df0a68ce7a55', '');
INSERT INTO release_2.inbox VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', 23, '2026-12-30 00:00:34.253804+00', 'told', 'child:01a2c43f-a0d5-7000-b400-20463f13838a', NULL, 'null');
INSERT INTO release_2.inbox VALUES ('01a2c43f-86d9-7000-8066-90765ec99968', 29, '2026-12-30 00:00:55.194047+00', 'told', 'signal:paid', NULL, '100');
INSERT INTO release_2.inbox VALUES ('01a2c43f-90c8-7000-87d6-36b06b47fe43', 30, '2026-12-30 00:00:55.262773+00', 'new', 'approval:01a2c43f-90ce-7000-aa33-d7b4a8b49404', NULL, '{"approved":true,"votes":[{"by":{"id":"maria","scopes":["approve"],"claims":{"tid":"acme"}},"approved":true,"reason":"Checked.","at":"2026-12-30T00:00:30.021Z"},{"by":{"id":"omar","scopes":["approve"],"claims":{"tid":"acme"}},"approved":true,"reason":"Checked.","at":"2026-12-30T00:00:55.260Z"}]}');
INSERT INTO release_2.inbox VALUES ('01a2c43f-a093-7000-97a3-9cad9c580dfa', 31, '2026-12-30 00:00:55.330678+00', 'new', 'child:01a2c43f-a09c-7000-bed9-1b359dba5613', NULL, 'null');

INSERT INTO release_2.job_common VALUES ('9213f088-04d4-45a5-a7bf-c251093433b2', 'cancellations', 0, '{"taskId": "01a2c43f-7e2d-7000-99de-2abe3c8feea0"}', 'created', 1000000, 0, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:55.109949+00', '2026-12-30 00:00:55.109949+00', NULL, NULL, '2027-12-30 00:00:55.109949+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('7de15fbb-ce6a-4ca4-a36e-8ac9ba7d0426', 'deliveries', 0, '{"deliveryId": "01a2c43f-731e-7000-8a31-eb3337d023a9"}', 'retry', 1000000, 4, 1, false, NULL, 900, 604800, '47e7983b-7f82-8570-8bab-8808577626ff', NULL, '26cf9fe2-07b0-834c-822f-abbf68fde09e/4e5c705a-71a4-8e5d-8618-da6d5c06c272', NULL, '2026-12-30 00:00:54.167786+00', '2026-12-30 00:00:22.289965+00', '2026-12-30 00:00:38.462096+00', NULL, '2027-12-30 00:00:54.167786+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('074766e0-046b-4d09-9823-d97624661bc6', 'delegations', 0, '{"type": "followRemote", "wait": "order:moved:1", "since": 1798588825238, "topic": "remote:43f6d1a2-1e75-81ed-8f2e-63795360791a", "until": "moved", "handle": {"taskId": "01a2c43f-7e5b-7000-adbe-552b6d21b1ee", "contextId": "01a2c43f-7e2d-7000-99de-2abe3c8feea0", "suspensionId": "4ba7e35e-5ce0-410d-9a8a-dc389333ee7a"}, "taskId": "01a2c43f-7e2d-7000-99de-2abe3c8feea0", "delegation": "order"}', 'retry', 1000000, 17, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:49.102957+00', '2026-12-30 00:00:25.221962+00', '2026-12-30 00:00:46.011812+00', NULL, '2027-12-30 00:00:49.102957+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('083e3a94-696c-490a-af36-8413585d23c6', 'delegations', 0, '{"type": "followRemote", "wait": "order:moved:1", "since": 1798588834581, "topic": "remote:43f6d1a2-1e75-81ed-8f2e-63795360791a", "until": "moved", "handle": {"taskId": "01a2c43f-a2a8-7000-9385-9291228d6bb5", "contextId": "01a2c43f-a293-7000-b8af-8cb1a3ba4af3", "suspensionId": "a6200449-b7b6-41a1-a353-ff5f00e3c6d5"}, "taskId": "01a2c43f-a293-7000-b8af-8cb1a3ba4af3", "delegation": "order"}', 'retry', 1000000, 10, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:48.008946+00', '2026-12-30 00:00:34.575775+00', '2026-12-30 00:00:46.011812+00', NULL, '2027-12-30 00:00:48.008946+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('680b0c04-a496-4a70-95c7-cde31fdbdff5', 'delegations', 0, '{"type": "followRemote", "wait": "order:moved:1", "since": 1798588835014, "topic": "remote:43f6d1a2-1e75-81ed-8f2e-63795360791a", "until": "moved", "handle": {"taskId": "01a2c43f-a3ab-7000-b13a-25d0fbc97401", "contextId": "01a2c43f-a39b-7000-a28f-cf881773fbf0", "suspensionId": "e7636aa0-8ddc-49aa-a85c-ec5afd767c70"}, "taskId": "01a2c43f-a39b-7000-a28f-cf881773fbf0", "delegation": "order"}', 'retry', 1000000, 9, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:48.045051+00', '2026-12-30 00:00:35.006547+00', '2026-12-30 00:00:46.011812+00', NULL, '2027-12-30 00:00:48.045051+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('ae3de499-2967-4432-a661-5ef0501374b0', 'delegations', 0, '{"type": "followRemote", "wait": "order:moved:1", "since": 1798588824655, "topic": "remote:43f6d1a2-1e75-81ed-8f2e-63795360791a", "until": "moved", "handle": {"taskId": "01a2c43f-7b96-7000-9061-4ddfabddfa5d", "contextId": "01a2c43f-7a89-7000-8f86-bba84e937513", "suspensionId": "c9143965-f95b-4a0a-97a8-9ddefb65cfb3"}, "taskId": "01a2c43f-7a89-7000-8f86-bba84e937513", "delegation": "order"}', 'retry', 1000000, 16, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:49.389182+00', '2026-12-30 00:00:24.59888+00', '2026-12-30 00:00:46.011812+00', NULL, '2027-12-30 00:00:49.389182+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('312c199c-1e02-46cc-b305-75c24aeecddc', 'delegations', 0, '{"type": "followRemote", "wait": "order:moved:1", "since": 1798588835239, "topic": "remote:43f6d1a2-1e75-81ed-8f2e-63795360791a", "until": "moved", "handle": {"taskId": "01a2c43f-a546-7000-b8d3-4f3d1b1c9199", "contextId": "01a2c43f-a53d-7000-b278-603ad3c08c96", "suspensionId": "65e226ba-a35e-4e7f-9dac-f4cc4c0e8dfe"}, "taskId": "01a2c43f-a53d-7000-b278-603ad3c08c96", "delegation": "order"}', 'retry', 1000000, 8, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:48.093785+00', '2026-12-30 00:00:35.23296+00', '2026-12-30 00:00:46.011812+00', NULL, '2027-12-30 00:00:48.093785+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.job_common VALUES ('01e73d3e-0963-407a-9fff-47addcc1beb2', 'delegations', 0, '{"type": "cancelRemote", "since": 1798588846540, "taskId": "01a2c43f-a53d-7000-b278-603ad3c08c96", "delegation": "order"}', 'retry', 1000000, 0, 1, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2026-12-30 00:00:48.110831+00', '2026-12-30 00:00:46.510683+00', '2026-12-30 00:00:46.569998+00', NULL, '2027-12-30 00:00:48.110831+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO release_2.label VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', 'invoice', 'R-1');
INSERT INTO release_2.label VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', 'year', '2026');
INSERT INTO release_2.label VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', 'invoice', 'R-1');
INSERT INTO release_2.label VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', 'year', '2026');

INSERT INTO release_2.migration VALUES (1, 1798156800000, 'CreateTables1798156800000');
INSERT INTO release_2.migration VALUES (2, 1798156900000, 'CreateFunctions1798156900000');
INSERT INTO release_2.migration VALUES (3, 1798157000000, 'AddWaits1798157000000');

INSERT INTO release_2.push_config VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 1, '1.0', 'http://127.0.0.1:46631/up', '{"token":"clear 1.0","authentication":{"scheme":"Bearer","credentials":"clear 1.0"}}');
INSERT INTO release_2.push_config VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', '01a2c43f-3ef6-7000-9686-989471e5ddac', 2, '0.3', 'http://127.0.0.1:46631/up', '{"token":"clear 0.3","authentication":{"scheme":"Bearer","credentials":"clear 0.3"}}');
INSERT INTO release_2.push_config VALUES ('01a2c43f-458d-7000-833f-f0063c8820c8', '4e5c705a-71a4-8e5d-8618-da6d5c06c272', 3, '1.0', 'http://127.0.0.1:46631/down', '{"token":"dead","authentication":{"scheme":"Bearer","credentials":"dead"}}');
INSERT INTO release_2.push_config VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 4, '1.0', 'http://127.0.0.1:46631/up', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIiwia2lkIjoiNVBIb01QYWYifQ..HfNqPLTfmjyR-QIP.X0av_UhK1f4oaiC3d3MtnYSq2cLBU8V-CANakyWawfjHsx_1XcCxCofdIDJaM3uJu1vQDW44sTrcGSuCDKbOm352ur83oH5QSFPu5Jp8uu5PhjhxO7k.OIDi9V_MVdLPO7MGlhj00g');
INSERT INTO release_2.push_config VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', '01a2c43f-6e47-7000-954d-9a8024fa8ab6', 5, '0.3', 'http://127.0.0.1:46631/up', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIiwia2lkIjoiNVBIb01QYWYifQ..9bxs6PA0X9Z7JKol.Ft1tlnUANeeegpgYUcwH4tGbeZ6uvtMmSVPTqrSlT5YynjeTkU1VE_x4kVrWgJscFVSqSwhn_pP8aPYBDpQA7i_FGVo4V0DhlogZo0voVbPqEt99JaA.yv4YZQ6QfFArz60l29torA');
INSERT INTO release_2.push_config VALUES ('01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', '64b152d8-2a31-852b-8001-ebfb6529d0c0', 6, '1.0', 'http://127.0.0.1:46631/up', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIiwia2lkIjoiNVBIb01QYWYifQ..vjL_twJjmnKXg3DI.AKrtt69ZZicdZ3MkZuUIQnEo.pZ6YRbGlLisaCzsvcrbrjw');
INSERT INTO release_2.push_config VALUES ('01a2c43f-72b7-7000-83da-c5c4070f15b0', '4e5c705a-71a4-8e5d-8618-da6d5c06c272', 7, '1.0', 'http://127.0.0.1:46631/down', 'eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIiwia2lkIjoiNVBIb01QYWYifQ..ya9arq6RgY4f7gJU.3iq6Sdq8SnQO7RQTh2tkLZve.OMwTAAfIRTU67PspudlLyQ');

INSERT INTO release_2.queue VALUES ('cancellations', 'standard', 1000000, 1, false, NULL, 900, 31536000, 604800, NULL, false, 'job_common', 0, 0, 1, 1, 0, 0, 0, 1, 0, '2026-12-30 00:00:55.194457+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{1,1,1,1,1,0,0,0,0,0,0,0,0,0,0}', 10, false, NULL, NULL, '2026-12-30 00:01:05.191337+00', '2026-12-30 00:01:05.194457+00', '2026-12-30 00:00:10.586671+00', '2026-12-30 00:00:08.367365+00', '2026-12-30 00:00:08.367365+00');
INSERT INTO release_2.queue VALUES ('deadlines', 'standard', 1000000, 1, false, NULL, 900, 31536000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, 0, '2026-12-30 00:00:55.194457+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}', 10, false, NULL, NULL, '2026-12-30 00:01:05.191337+00', '2026-12-30 00:01:05.194457+00', '2026-12-30 00:00:10.586671+00', '2026-12-30 00:00:08.352191+00', '2026-12-30 00:00:08.352191+00');
INSERT INTO release_2.queue VALUES ('delegations', 'standard', 1000000, 1, false, NULL, 900, 31536000, 604800, NULL, false, 'job_common', 0, 0, 6, 6, 0, 0, 0, 6, 0, '2026-12-30 00:00:55.194457+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{6,6,6,6,6,1,0,0,0,2,1,0,0,0,0}', 10, false, NULL, NULL, '2026-12-30 00:01:05.191337+00', '2026-12-30 00:01:05.194457+00', '2026-12-30 00:00:10.586671+00', '2026-12-30 00:00:08.38061+00', '2026-12-30 00:00:08.38061+00');
INSERT INTO release_2.queue VALUES ('deliveries', 'key_strict_fifo', 1000000, 1, false, NULL, 900, 31536000, 604800, NULL, false, 'job_common', 0, 0, 1, 1, 0, 0, 0, 1, 0, '2026-12-30 00:00:55.194457+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{1,1,1,1,1,0,0,0,0,0,0,0,0,0,0}', 10, false, NULL, NULL, '2026-12-30 00:01:05.191337+00', '2026-12-30 00:01:05.194457+00', '2026-12-30 00:00:10.586671+00', '2026-12-30 00:00:08.314638+00', '2026-12-30 00:00:08.314638+00');

INSERT INTO release_2.rate_start VALUES ('rate:queue/halfHourly:836a3f8d-69be-8025-8337-ef1f8da7ccec', '2026-12-30 00:30:37.707199+00');
INSERT INTO release_2.rate_start VALUES ('rate:queue/daily', '2026-12-31 00:00:37.866447+00');

INSERT INTO release_2.receipt VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '28b6186b-f5ae-810c-891f-1a4fa31b48ff', '{"value":"book:old"}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', 'e0c3e789-ce3a-8c5e-8212-0826b141dd0d', '{"value":"book:old"}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', '31270fdc-4b88-8d92-8dff-52b864832e7b', '{"value":"book:old"}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '86182e37-d383-8f9e-8f29-9f642a86256f', '{"value":"book:old"}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '5ae93d9b-2542-871b-8b38-3b8e9233128a', '{}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '0ca2e25f-72e4-8ad2-81e9-ac05c4798ab0', '{"value":"book:old"}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '94834ad5-63e2-8b8c-8190-2c312867e08f', '{}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', 'a0afe721-74f5-8aa0-8c2d-2b420b86eb2c', '{"value":"book:old"}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', 'cb935b03-ecaa-8ed4-86ba-5dc124fd40e3', '{}');
INSERT INTO release_2.receipt VALUES ('01a2c43f-ae44-7000-b15a-342f9b46226d', '0db87ee5-9c02-8fe4-8e6c-bc1c730447ed', NULL);
INSERT INTO release_2.receipt VALUES ('01a2c43f-b83d-7000-a804-e3fcb7b95960', '1edd0d2b-228b-873a-8119-836085861ae1', '{"value":"post:old"}');

INSERT INTO release_2.replica VALUES ('eb0682cf-89ee-4040-b945-403e0c313178', '2026-12-30 00:31:05.02402+00', '{shop/plain,shop/refuses,shop/hangs,shop/streams,shop/asks,shop/signsIn,shop/reports,shop/expires,shop/fails,shop/delegates,office/sleeps,office/collects,office/races,office/picks,office/patches,office/nests,office/fallsBack,office/recovers,office/remembers,office/outruns,office/tallies,office/approves,office/guarded,office/leads,office/orders,ledger/posts,ledger/books,ledger/fragile,queue/single,queue/halfHourly,queue/daily,queue/chats,assistant/helps,assistant/consults,assistant/loops}');
INSERT INTO release_2.replica VALUES ('8c236c84-b605-428c-bc1b-c6c3ed97afab', '2026-12-30 00:00:47.135222+00', '{shop/plain,shop/refuses,shop/hangs,shop/streams,shop/asks,shop/signsIn,shop/reports,shop/expires,shop/fails,shop/delegates,office/sleeps,office/collects,office/races,office/picks,office/patches,office/nests,office/fallsBack,office/recovers,office/remembers,office/outruns,office/tallies,office/approves,office/guarded,office/leads,office/orders,ledger/posts,ledger/books,ledger/fragile,queue/single,queue/halfHourly,queue/daily,queue/chats,assistant/helps,assistant/consults,assistant/loops}');
INSERT INTO release_2.replica VALUES ('a446fd3a-a91a-4eae-a158-b0dab3599251', '2026-12-30 00:00:16.525955+00', '{shop/plain,shop/refuses,shop/hangs,shop/streams,shop/asks,shop/signsIn,shop/reports,shop/expires,shop/fails,shop/delegates,office/sleeps,office/collects,office/races,office/picks,office/patches,office/nests,office/fallsBack,office/recovers,office/remembers,office/outruns,office/tallies,office/approves,office/guarded,office/leads,office/orders,ledger/posts,ledger/books,ledger/fragile,queue/single,queue/halfHourly,queue/daily,queue/chats,assistant/helps,assistant/consults,assistant/loops}');
INSERT INTO release_2.replica VALUES ('3695e32e-311b-4e21-81c7-0aa6c88ef10b', '2026-12-30 00:30:39.821946+00', '{shop/plain,shop/refuses,shop/hangs,shop/streams,shop/asks,shop/signsIn,shop/reports,shop/expires,shop/fails,shop/delegates,office/sleeps,office/collects,office/races,office/picks,office/patches,office/nests,office/fallsBack,office/recovers,office/remembers,office/outruns,office/tallies,office/approves,office/guarded,office/leads,office/orders,ledger/posts,ledger/books,ledger/fragile,queue/single,queue/halfHourly,queue/daily,queue/chats,assistant/helps,assistant/consults,assistant/loops}');

INSERT INTO release_2.task VALUES ('01a2c43f-f2f5-7000-bd45-5fed40b63b76', 'c6cb5fe8-754c-84af-82d4-a37b30fd2210', NULL, NULL, '2026-12-30 00:00:55.039979+00', '2026-12-30 00:00:55.039979+00', '2026-12-30 00:00:55.038+00', 1, false, false, 'TASK_STATE_SUBMITTED', 'shop', 'plain', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-f2f5-7001-862e-a0c9b1fa16f7', 1, 0, NULL, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-48e4-7000-8653-a3a2c1dcab69', '5aabb28c-3870-814f-8f65-71f9c0b6d102', NULL, NULL, NULL, '2026-12-30 00:00:11.496665+00', '2026-12-30 00:00:20.887+00', 6, false, false, 'TASK_STATE_FAILED', 'ledger', 'fragile', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-48e4-7001-9f64-e8fd95630b71', 2, 0, 6, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, 'owed', NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-760d-7000-9139-6b73f0353e69', 'd94e928a-8218-80d3-8fed-31ac0b8668f3', NULL, NULL, '2026-12-30 00:00:55.085031+00', '2026-12-30 00:00:23.072415+00', '2026-12-30 00:00:55.081+00', 8, false, false, 'TASK_STATE_WORKING', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-760d-7001-85e5-9795a7c38f23', 1, 0, 8, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-3ef6-7000-9686-989471e5ddac', 'ba1b0ed6-b5ab-8031-8e75-dcdba5aba465', NULL, NULL, NULL, '2026-12-30 00:00:08.953944+00', '2026-12-30 00:00:09.871+00', 5, false, true, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'signsIn', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-3ef6-7001-89e4-7d66ca844c41', 1, 0, 5, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:c8c61d9b-210c-4942-a2a5-98a1bf496cc3}', '[{"name":"sure","kind":"question","details":{"suspensionId":"6683f265-03e1-4fb5-be19-c53a65946827"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-4921-7000-b3ff-137c33985043', 'c21ab1b6-8446-8b98-8823-6238dbd612d6', NULL, NULL, NULL, '2026-12-30 00:00:11.559769+00', '2026-12-30 00:00:20.895+00', 6, false, false, 'TASK_STATE_FAILED', 'ledger', 'fragile', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-4921-7001-a821-927e4b91f09d', 2, 0, 6, 2, NULL, NULL, false, NULL, NULL, NULL, NULL, 'owed', NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-458d-7000-833f-f0063c8820c8', '34125411-1cf8-869e-8f3c-f9f96ea65597', NULL, NULL, NULL, '2026-12-30 00:00:10.677649+00', '2026-12-30 00:00:10.83+00', 4, false, true, 'TASK_STATE_COMPLETED', 'shop', 'plain', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-458d-7001-822f-b4234df3b72d', 1, 0, 4, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-489c-7000-9509-6577cb0b4177', '99116c61-12d4-8eb4-8276-1dc3e5ab58bc', NULL, NULL, NULL, '2026-12-30 00:00:11.421961+00', '2026-12-30 00:00:20.958+00', 6, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'recovers', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-489d-7000-a096-68fa4c6617a5', 1, 0, 6, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:80418217-24c1-4357-b328-0c12787160c6}', '[{"name":"sure","kind":"question","details":{"suspensionId":"84554e59-f95c-49c7-9733-1dcbe6a3c75b"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-47cd-7000-bb49-fc3ce4386f65', '47615b05-2440-8166-8ae9-e3885ad283c6', NULL, NULL, NULL, '2026-12-30 00:00:11.220079+00', '2026-12-30 00:00:11.265+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'patches', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-47cd-7001-add7-7b8b551a85e7', 1, 0, 3, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:9c82eab8-b5fa-46c3-8e60-a11552b8f4b3}', '[{"name":"size","kind":"question","details":{"suspensionId":"285500a3-b8b2-4633-b02e-b532666e863d"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-6e47-7000-954d-9a8024fa8ab6', 'b2d386c3-fac4-8153-8c92-f0e758a47136', NULL, NULL, NULL, '2026-12-30 00:00:21.065945+00', '2026-12-30 00:00:21.434+00', 5, false, true, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'signsIn', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-6e47-7001-ac32-64120a0c53cd', 1, 0, 5, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:57de3732-5beb-41fa-9e7c-e50899393b57}', '[{"name":"sure","kind":"question","details":{"suspensionId":"4bef0a20-7ff9-47dc-8ded-fa655a34aac0"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-484c-7000-9468-ec962572da9e', 'edc5b0e1-74d7-8a18-89fe-21b6fbe30702', NULL, NULL, NULL, '2026-12-30 00:00:11.347693+00', '2026-12-30 00:00:21.764+00', 7, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'patches', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-484c-7001-a100-2114cd518602', 2, 0, 7, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:ddb4ccdf-9733-4a27-898e-4de177065d30}', '[{"name":"sure","kind":"question","details":{"suspensionId":"f17574b8-2533-43bb-966a-b12a6093cdba"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-71c7-7000-b5b1-ada73fd9e6b6', 'd9af7a22-9bfc-8755-8ef7-8895d3c90a30', NULL, NULL, NULL, '2026-12-30 00:00:21.96197+00', '2026-12-30 00:00:22.02+00', 4, false, true, 'TASK_STATE_COMPLETED', 'shop', 'plain', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-71c7-7001-b2c3-44296c9dd274', 1, 0, 4, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-7495-7000-9e90-c0321f10765c', '7465db85-a0a1-82fa-83a7-e519a4213ae9', NULL, NULL, NULL, '2026-12-30 00:00:22.677986+00', '2026-12-30 00:00:22.994+00', 7, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7495-7001-ba7e-c5a6fd61322f', 1, 0, 7, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:e6bf272c-d7ff-48ff-8b1d-1c6335791825}', '[{"name":"colour","kind":"question","details":{"suspensionId":"ca4b67f0-44f0-4a2b-9f57-792d9c023045"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7147-7000-9bb1-d5b066109aaf', 'e2abd02e-fd29-845b-8d1a-036dbb6ba8a7', NULL, NULL, NULL, '2026-12-30 00:00:21.831957+00', '2026-12-30 00:00:21.876+00', 5, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'patches', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7147-7001-951c-30c5bd22bfe9', 2, 0, 5, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:e0a3bcea-8626-4ff7-b829-128bb3c15d3d}', '[{"name":"size","kind":"question","details":{"suspensionId":"009a1940-f9a0-49b4-9b09-1079793c9104"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-72b7-7000-83da-c5c4070f15b0', '77c43d25-3fb0-8879-8a74-b557094f8ce8', NULL, NULL, NULL, '2026-12-30 00:00:22.201948+00', '2026-12-30 00:00:22.277+00', 4, false, true, 'TASK_STATE_COMPLETED', 'shop', 'plain', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-72b7-7001-b7b5-a3f47e7bbe51', 1, 0, 4, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-73a9-7000-8dce-3d2d757d59e6', 'd9ff4dd4-e954-815a-8d45-e1efc5114315', NULL, NULL, NULL, '2026-12-30 00:00:22.451872+00', '2026-12-30 00:00:22.464+00', 2, false, false, 'TASK_STATE_REJECTED', 'shop', 'refuses', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-73a9-7001-a2a9-db3ec9b71620', 1, 0, 2, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-76f3-7000-88a2-99def73b3379', '82f834c7-e855-8406-890d-f6f7168891ab', NULL, NULL, NULL, '2026-12-30 00:00:23.285109+00', '2026-12-30 00:00:23.292+00', 2, false, false, 'TASK_STATE_AUTH_REQUIRED', 'shop', 'signsIn', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-76f3-7001-80a2-0aa8ac8dc53b', 1, 0, 2, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:4adf95f3-e3d3-4bd5-a8d7-027f09175f53}', '[{"name":"key","kind":"question","details":{"suspensionId":"c2320cb8-abb2-47e5-921f-bd14a5d0a59e"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-73f8-7000-894d-070505349e47', '7a70b17d-957d-8982-8e94-e95678f55259', NULL, NULL, NULL, '2026-12-30 00:00:22.533984+00', '2026-12-30 00:00:22.606+00', 6, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'reports', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-73f8-7001-83b4-171317ee38ab', 1, 0, 6, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:3526906a-22f6-4a25-84d6-7dad52c8a62c}', '[{"name":"sure","kind":"question","details":{"suspensionId":"146eddca-0813-4bdf-8efc-700c6b4235bd"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-77db-7000-a5c0-b582530be1c8', 'aa208990-39b4-815b-84e2-a22dd1300bed', NULL, NULL, NULL, '2026-12-30 00:00:23.51693+00', '2026-12-30 00:00:23.535+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'expires', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-77db-7001-b112-ff7d27328789', 1, 0, 3, 0, '2026-12-30 00:30:23.535+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:1b7a7a41-8d36-451d-88d7-7e5b5a11087d}', '[{"name":"quick","kind":"question","until":"2026-12-30T00:30:23.535Z","details":{"suspensionId":"cf24f3a1-a526-493e-8cca-390e8bbcc225"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7732-7000-8057-b8ed95fe0a36', '86721159-d105-879b-868c-35590e1256d9', NULL, NULL, NULL, '2026-12-30 00:00:23.349971+00', '2026-12-30 00:00:23.454+00', 5, false, true, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'signsIn', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7732-7001-a863-8553e129f0b3', 1, 0, 5, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:20fb98f0-c423-4206-9b64-8729f64fee3b}', '[{"name":"sure","kind":"question","details":{"suspensionId":"a590833c-3ec5-4d59-b5be-3d7e9399ef03"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7811-7000-9cf3-11751ba7dfd0', '2e4134ac-6dbc-8ca8-8b7f-100c99c07b5c', NULL, NULL, NULL, '2026-12-30 00:00:23.581962+00', '2026-12-30 00:00:23.588+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'expires', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7811-7001-89c7-cf947f77b276', 1, 0, 3, 0, '2027-01-29 00:00:23.588+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:5b5c014b-c531-405c-a7f3-ff31bbf2222a}', '[{"name":"quick","kind":"question","until":"2027-01-29T00:00:23.588Z","details":{"suspensionId":"d4a54b1e-7065-4957-8a28-02ded741de2c"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-784b-7000-a269-ab003eceeff2', '3e2c7b94-249c-86bb-8638-2a901c73801d', NULL, NULL, NULL, '2026-12-30 00:00:23.631714+00', '2026-12-30 00:00:23.778+00', 6, false, false, 'TASK_STATE_FAILED', 'shop', 'expires', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-784b-7001-a413-851fe494b5c6', 1, 0, 6, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-7937-7000-ae6e-f6ae36ff2530', 'dbd87f3c-49a5-87f5-897d-e936071bb0b7', NULL, NULL, NULL, '2026-12-30 00:00:23.865315+00', '2026-12-30 00:00:23.906+00', 4, false, false, 'TASK_STATE_FAILED', 'shop', 'fails', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7937-7001-8e76-13476d4626f0', 1, 0, 4, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-79a2-7000-ab05-8d80387433bd', '3170ddd4-4111-859c-8818-79039a16572e', NULL, NULL, NULL, '2026-12-30 00:00:23.971377+00', '2026-12-30 00:00:24.167+00', 7, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'fails', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-79a2-7001-a716-4f96e065da66', 2, 0, 7, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:0c54c3d0-5a50-41f3-9817-7f4f8c237c7a}', '[{"name":"sure","kind":"question","details":{"suspensionId":"e9bbd64d-0012-4d09-941d-c31fa55683ec"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7b96-7000-9061-4ddfabddfa5d', 'd466bd98-a043-8f61-8fee-71f72a9b848b', NULL, NULL, NULL, '2026-12-30 00:00:24.47161+00', '2026-12-30 00:00:24.536+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7a89-7000-8f86-bba84e937513', 1, 0, 3, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:2a266dc6-5517-444f-bcae-7ff7ed1fb26d}', '[{"name":"size","kind":"question","details":{"suspensionId":"c9143965-f95b-4a0a-97a8-9ddefb65cfb3"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7a89-7000-8f86-bba84e937513', 'b2df31b0-af1b-83ed-8b7c-cf2a052a2177', NULL, NULL, NULL, '2026-12-30 00:00:24.201881+00', '2026-12-30 00:00:24.666+00', 6, false, true, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'delegates', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7a89-7001-bf43-10827d92064f', 2, 0, 6, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{remote:43f6d1a2-1e75-81ed-8f2e-63795360791a,answer:f39fdc3f-92a3-47a9-bdc8-6316c8bb292d}', '[{"name":"order:moved:1","kind":"remote","details":{"remote":"shop","taskId":"01a2c43f-7b96-7000-9061-4ddfabddfa5d"}},{"name":"order:question:1","kind":"question","details":{"suspensionId":"2f81a3cb-2e6f-4c79-a684-926ff752c563"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7e2d-7000-99de-2abe3c8feea0', 'bf0cea9b-bd94-883f-80f7-3c1526f04fab', NULL, NULL, NULL, '2026-12-30 00:00:25.133962+00', '2026-12-30 00:00:55.115+00', 7, false, true, 'TASK_STATE_CANCELED', 'shop', 'delegates', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7e2d-7001-9d50-6b483eab7178', 2, 0, 7, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-871e-7000-bc9f-3fa41932b280', '0a95bd8f-5821-824c-82c7-a0eb2538bbab', NULL, NULL, NULL, '2026-12-30 00:00:27.423191+00', '2026-12-30 00:00:27.606+00', 9, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'races', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-871e-7001-a7b1-f2a872c82a70', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:dd185050-84f6-4e40-991a-3957151bf5f2}', '[{"name":"sure","kind":"question","details":{"suspensionId":"ab08178b-b4af-436d-8995-bfdde31f674c"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-86d9-7000-8066-90765ec99968', 'a827de59-575b-8b03-82f7-4ed85363a013', NULL, NULL, '2026-12-30 00:00:55.179542+00', '2026-12-30 00:00:27.353953+00', '2026-12-30 00:00:27.353+00', 3, false, false, 'TASK_STATE_WORKING', 'office', 'races', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-86d9-7001-a890-b294a6fc2058', 2, 0, 1, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:paid}', '[{"name":"paid","kind":"signal","details":{"topic":"paid"}},{"name":"grace","kind":"timer","until":"2026-12-30T00:30:27.370Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-89cc-7000-ac72-586a680ecae7', '35273a94-4381-8d67-893f-7eca2b4b8370', NULL, NULL, '2026-12-30 00:00:55.285948+00', '2026-12-30 00:00:28.11456+00', '2026-12-30 00:00:55.282+00', 3, false, false, 'TASK_STATE_WORKING', 'office', 'picks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-89cc-7001-bf99-c22dde2584c1', 1, 0, 3, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-a09c-7000-bed9-1b359dba5613', NULL, NULL, NULL, NULL, '2026-12-30 00:00:33.953956+00', '2026-12-30 00:00:55.328+00', 5, false, false, 'TASK_STATE_CANCELED', 'office', 'sleeps', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-a09c-7001-941c-0e5f271b79e7', 2, 0, 5, 1, NULL, '01a2c43f-a093-7000-97a3-9cad9c580dfa', false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-7e5b-7000-adbe-552b6d21b1ee', '7a84c324-431f-8ab8-8246-6b4584c2eca9', NULL, NULL, NULL, '2026-12-30 00:00:25.180562+00', '2026-12-30 00:00:25.202+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7e2d-7000-99de-2abe3c8feea0', 1, 0, 3, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:fa66643c-59ca-41fe-b8de-8bacf52770d2}', '[{"name":"size","kind":"question","details":{"suspensionId":"4ba7e35e-5ce0-410d-9a8a-dc389333ee7a"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-869c-7000-b210-49f04337eccd', 'ebb9b957-1f32-80c5-800b-c175a0c28b61', NULL, NULL, NULL, '2026-12-30 00:00:27.293951+00', '2026-12-30 00:00:27.292+00', 3, false, false, 'TASK_STATE_WORKING', 'office', 'races', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-869c-7001-9772-8f463a5d4d10', 2, 0, 1, 0, '2026-12-30 00:30:27.299+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:paid}', '[{"name":"paid","kind":"signal","details":{"topic":"paid"}},{"name":"grace","kind":"timer","until":"2026-12-30T00:30:27.299Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8244-7000-8e22-8f089451c501', '89a26be6-a334-8fd1-8b71-039879e9d844', NULL, NULL, NULL, '2026-12-30 00:00:26.181286+00', '2026-12-30 00:00:26.385+00', 5, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'collects', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8244-7001-aeac-289a40fbbc82', 2, 0, 5, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:4ac9f77e-eebf-4c6e-bbbf-970ab056eb84}', '[{"name":"sure","kind":"question","details":{"suspensionId":"eb4b4647-eb45-4edc-9721-dbfdfbd1b461"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-810d-7000-a606-94d8ce01cc6b', '6593c709-4133-868d-8f5e-013a1b7d3bb9', NULL, NULL, NULL, '2026-12-30 00:00:25.875794+00', '2026-12-30 00:00:25.869+00', 3, false, false, 'TASK_STATE_WORKING', 'office', 'sleeps', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-810d-7001-90e3-d278ae998678', 2, 0, 1, 0, '2026-12-30 00:30:25.894+00', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"nap","kind":"timer","until":"2026-12-30T00:30:25.894Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-853a-7000-8fb0-b229de389bb6', '3a1ed3b7-6456-873e-8727-957434a6b419', NULL, NULL, NULL, '2026-12-30 00:00:26.939072+00', '2026-12-30 00:00:26.938+00', 2, false, false, 'TASK_STATE_WORKING', 'office', 'collects', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-853a-7001-bdd2-90db09772f87', 2, 0, 1, 0, '2026-12-30 00:30:26.958+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:parcel}', '[{"name":"first","kind":"signal","until":"2026-12-30T00:30:26.958Z","details":{"topic":"parcel"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8158-7000-a7e0-6995a14144f7', '6d36df1b-5ed2-8021-85ad-56aef2cfd2cb', NULL, NULL, NULL, '2026-12-30 00:00:25.946616+00', '2026-12-30 00:00:25.944+00', 3, false, false, 'TASK_STATE_WORKING', 'office', 'sleeps', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8158-7001-9199-92207ff49c3c', 2, 0, 1, 0, '2027-01-29 00:00:26.066+00', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"nap","kind":"timer","until":"2027-01-29T00:00:26.066Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8598-7000-b31c-4a43e9552ffa', 'c7a66592-804d-86d9-82ef-cf4f01793ac6', NULL, NULL, NULL, '2026-12-30 00:00:27.035379+00', '2026-12-30 00:00:27.032+00', 3, false, false, 'TASK_STATE_WORKING', 'office', 'races', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8598-7001-adf3-157f9caf58ad', 2, 0, 1, 0, '2027-01-29 00:00:27.184+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:paid}', '[{"name":"paid","kind":"signal","details":{"topic":"paid"}},{"name":"grace","kind":"timer","until":"2027-01-29T00:00:27.184Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8bc0-7000-8b00-35da31ff02c0', '2bfe478d-c392-8550-84b0-395fecbb8f87', NULL, NULL, NULL, '2026-12-30 00:00:28.61944+00', '2026-12-30 00:00:28.777+00', 7, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'remembers', 'maria', '2OULOriPihTX8GNBkpD3ta', '01a2c43f-8bc0-7001-a86d-f62f0df0dc49', 1, 0, 7, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{answer:a6051d02-12de-43f6-ab7a-77b45d4a490c}', '[{"name":"sure","kind":"question","details":{"suspensionId":"9546429a-88fe-4e6d-bd07-719696d7d404"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-88df-7000-9f30-bdc00d41a69c', 'b82cc917-1046-8c4c-831e-cb26073ad058', NULL, NULL, NULL, '2026-12-30 00:00:27.872002+00', '2026-12-30 00:00:28.007+00', 4, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'picks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-88df-7001-912a-af6c0cfebbff', 1, 0, 4, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:1567d9fc-a71a-42a6-900e-7e53daba604d}', '[{"name":"size","kind":"question","details":{"suspensionId":"99127e8e-255d-4f82-aae7-6597edb99c18"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8a5f-7000-9252-66cce0396b40', 'a5a9268d-85b4-8ed7-804f-4eb69e2ab025', NULL, NULL, NULL, '2026-12-30 00:00:28.255823+00', '2026-12-30 00:00:28.52+00', 8, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'patches', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8a5f-7001-8e13-9632a196349a', 2, 0, 8, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:31274fef-d26d-4695-8bc6-18ca9873afb4}', '[{"name":"sure","kind":"question","details":{"suspensionId":"d8e9720c-f9a0-42d5-9e7b-6ed2db0288e0"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8cdf-7000-873f-523ef51250ad', '8071fad6-ceaf-8208-85ca-6ac99548540a', NULL, NULL, NULL, '2026-12-30 00:00:28.896772+00', '2026-12-30 00:00:28.95+00', 5, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'nests', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8cdf-7001-b7c1-16e09f468902', 1, 0, 5, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:b11f9f85-f5ac-4479-884e-304e4b47ac74}', '[{"name":"sure","kind":"question","details":{"suspensionId":"15af6e39-b705-448b-981d-4ec75c5c693f"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8d62-7000-8bd4-c583072b8c81', 'c59d2852-7c23-8d1c-8024-4c6d077feb8d', NULL, NULL, NULL, '2026-12-30 00:00:29.029959+00', '2026-12-30 00:00:29.116+00', 5, false, false, 'TASK_STATE_FAILED', 'office', 'fallsBack', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8d62-7001-bfc9-ae76110c386f', 1, 0, 5, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9984-7000-b856-d8d0544269a1', NULL, NULL, NULL, NULL, '2026-12-30 00:00:32.133017+00', '2026-12-30 00:00:32.163+00', 5, false, false, 'TASK_STATE_COMPLETED', 'shop', 'plain', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-9984-7001-949d-67008bb31819', 2, 0, 5, 1, NULL, '01a2c43f-997b-7000-b290-09342e2eb700', false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-ae44-7000-b15a-342f9b46226d', 'af631de5-7360-81b9-8374-e76ad2f3b015', NULL, NULL, NULL, '2026-12-30 00:00:37.445021+00', '2026-12-30 00:00:37.485+00', 3, false, false, 'TASK_STATE_FAILED', 'ledger', 'posts', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-ae44-7001-991d-bdb30b5ed14c', 1, 0, 3, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-7f66-7000-afef-bd160b26c4ed', '2da41871-d576-8124-88fa-58936cf6e748', '3695e32e-311b-4e21-bba6-4ff99c720076', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:25.453956+00', '2026-12-30 00:00:25.446+00', 3, false, true, 'TASK_STATE_WORKING', 'shop', 'delegates', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7f66-7001-8838-a90d0f3860ee', 1, 0, 1, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-8331-7000-82b8-bd3138fb27b1', '38c92dbc-8f72-8d0b-81de-91a26efe4d2d', NULL, NULL, NULL, '2026-12-30 00:00:26.423987+00', '2026-12-30 00:00:26.602+00', 5, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'collects', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8331-7001-9bd5-79cf98e7d204', 2, 0, 5, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:7e22b0bb-e5df-4e02-b70b-2cdeb36eb1b1}', '[{"name":"sure","kind":"question","details":{"suspensionId":"23208e30-3155-483f-b68e-fb4544f19106"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-844d-7000-a3e7-6fc9f3c32ac4', 'b4e1a322-86aa-8a85-811f-bf002e904b52', NULL, NULL, NULL, '2026-12-30 00:00:26.709531+00', '2026-12-30 00:00:26.708+00', 4, false, false, 'TASK_STATE_WORKING', 'office', 'collects', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-844d-7001-b193-a23f8e2e994b', 2, 0, 1, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:parcel}', '[{"name":"first","kind":"signal","details":{"topic":"parcel"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-9885-7000-a0d7-f1801ea6dc95', '3e507c50-26f5-81d8-854f-6c4e4ffaa2a3', NULL, NULL, NULL, '2026-12-30 00:00:31.878475+00', '2026-12-30 00:00:32.054+00', 6, false, true, 'TASK_STATE_REJECTED', 'office', 'guarded', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-9885-7001-bfc7-5d1449dfe42b', 2, 0, 6, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-8828-7000-a0b9-a9f8ea74c827', '77c220bd-5f2d-8e18-807d-4ac30b19d246', NULL, NULL, NULL, '2026-12-30 00:00:27.692591+00', '2026-12-30 00:00:27.766+00', 8, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'races', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-8828-7001-8938-de636ff1bc03', 2, 0, 8, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:e7a15905-ea68-4a2b-8d6e-9aa9da7b81b1}', '[{"name":"sure","kind":"question","details":{"suspensionId":"6320cd45-a425-4a2a-80e8-02ad4258cd1e"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-96bc-7000-9d1e-93fc23f183cf', '09a85813-9e06-807c-89d4-ba466c45c998', NULL, NULL, NULL, '2026-12-30 00:00:31.423797+00', '2026-12-30 00:00:31.558+00', 5, false, true, 'TASK_STATE_CANCELED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-96bc-7001-95b2-0860aa3ed7dc', 2, 0, 5, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', '6c8df51c-a1ff-8208-86f9-3260cbc68421', NULL, NULL, NULL, '2026-12-30 00:00:32.304732+00', '2026-12-30 00:00:33.086+00', 19, true, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'leads', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-9a29-7001-9584-d5106790cab8', 2, 0, 18, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{child:01a2c43f-9a57-7000-8395-b0c55deac707,answer:df9b8ec3-2bda-486e-9c11-49047b816c76}', '[{"name":"child:moved:2","kind":"child","details":{"taskId":"01a2c43f-9a57-7000-8395-b0c55deac707"}},{"name":"child:question:2","kind":"question","details":{"suspensionId":"272715ff-f4c0-4268-adda-d7c348455ab7"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-9150-7000-a181-b4b3585cb833', 'a865c591-72ce-8625-8118-70f9ca29d292', NULL, NULL, NULL, '2026-12-30 00:00:30.03253+00', '2026-12-30 00:00:30.065+00', 5, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-9150-7001-9dc8-04f41cd70e9f', 2, 0, 5, 0, '2026-12-30 00:29:30.041+00', NULL, false, 'acme', NULL, NULL, NULL, NULL, '{approval:01a2c43f-9159-7000-812c-e6d774ef2c28}', '[{"name":"sign-off","kind":"approval","details":{"approvalId":"01a2c43f-9159-7000-812c-e6d774ef2c28","openedAt":"2026-12-30T00:00:30.041Z"}},{"name":"sign-off:@until:reminder:1740000:74ef2c28","kind":"timer","until":"2026-12-30T00:29:30.041Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-919e-7000-a94b-df274403a063', 'b796f545-9a73-80a4-891c-67a8a61e4107', NULL, NULL, NULL, '2026-12-30 00:00:30.113983+00', '2026-12-30 00:00:30.153+00', 4, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-919e-7001-b9dd-7be1932e9172', 2, 0, 4, 0, '2026-12-30 00:30:30.116+00', NULL, false, 'acme', NULL, NULL, NULL, NULL, '{approval:01a2c43f-91a4-7000-8974-80ac182ecfbe}', '[{"name":"sign-off","kind":"approval","until":"2026-12-30T00:30:30.116Z","details":{"approvalId":"01a2c43f-91a4-7000-8974-80ac182ecfbe","openedAt":"2026-12-30T00:00:30.116Z"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-997b-7000-b290-09342e2eb700', 'd228f348-4bb1-81f5-8622-07c02c790ed0', NULL, NULL, NULL, '2026-12-30 00:00:32.1242+00', '2026-12-30 00:00:32.123+00', 7, false, true, 'TASK_STATE_WORKING', 'office', 'leads', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-997b-7001-b1eb-92c527f6c06b', 2, 0, 1, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{child:01a2c43f-9984-7002-b76c-7372ce8ab296,child:01a2c43f-9984-7004-bdbd-b9b1a814b252}', '[{"name":"asleep","kind":"child","details":{"taskId":"01a2c43f-9984-7002-b76c-7372ce8ab296"}},{"name":"cut","kind":"child","details":{"taskId":"01a2c43f-9984-7004-bdbd-b9b1a814b252"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8fd3-7000-93af-23338ae98105', '6d504e4a-4bd5-8fc4-81a3-9870f33ec3ab', NULL, NULL, NULL, '2026-12-30 00:00:29.65242+00', '2026-12-30 00:00:29.689+00', 4, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-8fd3-7001-b552-3f4ecd59b78a', 2, 0, 4, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{approval:01a2c43f-8fd8-7000-8e36-6d1a7cfc147f}', '[{"name":"sign-off","kind":"approval","details":{"approvalId":"01a2c43f-8fd8-7000-8e36-6d1a7cfc147f","openedAt":"2026-12-30T00:00:29.656Z"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-9e28-7000-acc6-791668370ea1', NULL, NULL, NULL, NULL, '2026-12-30 00:00:33.378086+00', '2026-12-30 00:00:33.448+00', 4, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'guarded', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-9e28-7001-ad28-c3429149558b', 2, 0, 4, 1, NULL, '01a2c43f-9e03-7000-a8da-8fcc44e364f1', false, 'acme', NULL, NULL, NULL, NULL, '{approval:01a2c43f-9e87-7000-b16f-323cc342c292}', '[{"name":"@approvers","kind":"approval","details":{"approvalId":"01a2c43f-9e87-7000-b16f-323cc342c292","openedAt":"2026-12-30T00:00:33.415Z"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8dd1-7000-8675-34364622e2ef', 'f7a3877e-b788-80d8-8bbc-e1c8aa6a2a85', NULL, NULL, NULL, '2026-12-30 00:00:29.13794+00', '2026-12-30 00:00:29.186+00', 10, false, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'tallies', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-8dd1-7001-88d4-7b51000e905b', 2, 0, 7, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{answer:4a077428-1023-4467-ace4-8250a73a9171}', '[{"name":"sure","kind":"question","details":{"suspensionId":"e712e477-3379-4c81-801a-214b14f729b4"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-90c8-7000-87d6-36b06b47fe43', '52e1027c-2a5a-898b-88be-275d7765d985', NULL, NULL, NULL, '2026-12-30 00:00:29.897295+00', '2026-12-30 00:00:29.924+00', 4, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-90c8-7001-a63f-62578d05ca0a', 2, 0, 4, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{approval:01a2c43f-90ce-7000-aa33-d7b4a8b49404}', '[{"name":"sign-off","kind":"approval","details":{"approvalId":"01a2c43f-90ce-7000-aa33-d7b4a8b49404","openedAt":"2026-12-30T00:00:29.902Z"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-8e8a-7000-8893-2ef7d284f05f', '42a46053-1dab-8461-84fe-325b78280cfe', NULL, NULL, NULL, '2026-12-30 00:00:29.329714+00', '2026-12-30 00:00:29.394+00', 10, false, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'tallies', 'ada', '4LW4h1YhHdn1vpbrqf1xw0', '01a2c43f-8e8a-7001-aea3-3bf3c694c23e', 2, 0, 7, 1, NULL, NULL, false, 'globex', NULL, NULL, NULL, NULL, '{answer:69983d6e-a3b7-4fd0-bfb1-fe9f02ef539e}', '[{"name":"sure","kind":"question","details":{"suspensionId":"46701a1e-19c3-4378-9929-c8839e0389c7"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-91ff-7000-8b8a-73b9bada5b82', '7617926d-c5fb-8683-8afc-b235b4edba58', NULL, NULL, NULL, '2026-12-30 00:00:30.208594+00', '2026-12-30 00:00:31.282+00', 7, false, true, 'TASK_STATE_FAILED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-91ff-7001-840a-fd16549d86bb', 2, 0, 7, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9e03-7000-a8da-8fcc44e364f1', '5da3f58c-c678-81b6-84ce-ebec1274ac08', NULL, NULL, NULL, '2026-12-30 00:00:33.283722+00', '2026-12-30 00:00:33.595+00', 8, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'leads', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-9e03-7001-a531-8bb68138ca52', 2, 0, 7, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{child:01a2c43f-9e28-7000-acc6-791668370ea1}', '[{"name":"child:moved:1","kind":"child","details":{"taskId":"01a2c43f-9e28-7000-acc6-791668370ea1"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-b391-7000-9c39-00853a4d3c60', '003cb1f0-4969-8ab5-8790-2dd55316c762', NULL, NULL, NULL, '2026-12-30 00:00:38.808103+00', '2026-12-30 00:00:39.171+00', 15, false, true, 'TASK_STATE_INPUT_REQUIRED', 'assistant', 'consults', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-b391-7001-92dd-3282be1ef5cc', 2, 0, 15, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:ed483d64-f9f7-4673-bd1b-18fd1ed4c203}', '[{"name":"rule:refund:call_0:approval","kind":"question","details":{"suspensionId":"e9aa7831-01d3-42ab-bb0d-8d485730e64c"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-b686-7000-87d6-bfbdb1874de0', 'de54f7b6-d1b6-8071-866d-92697274a9d4', '3695e32e-311b-4e21-a423-6439ba1fbb92', '2026-12-30 00:30:39.945942+00', NULL, '2026-12-30 00:00:39.5591+00', '2026-12-30 00:00:39.864+00', 21, false, false, 'TASK_STATE_WORKING', 'assistant', 'helps', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-b686-7001-80fa-21417811a99d', 2, 0, 18, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-a293-7000-b8af-8cb1a3ba4af3', '87442ca9-8c12-89b3-8134-76cdceb5e34f', NULL, NULL, NULL, '2026-12-30 00:00:34.452327+00', '2026-12-30 00:00:34.575+00', 9, false, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'orders', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a293-7001-8397-73fdd733eca5', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:stop,remote:43f6d1a2-1e75-81ed-8f2e-63795360791a,answer:686dfc9d-ca20-48a4-bdce-b93959230eb3}', '[{"name":"stop","kind":"signal","details":{"topic":"stop"}},{"name":"order:moved:1","kind":"remote","details":{"remote":"shop","taskId":"01a2c43f-a2a8-7000-9385-9291228d6bb5"}},{"name":"order:question:1","kind":"question","details":{"suspensionId":"bb1c7ab1-10c8-4d61-bda4-5e5eb78b32b8"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-976c-7000-8ca8-ac540a63d973', '29f57f26-c247-8785-865b-3e1bcf0d17c9', NULL, NULL, NULL, '2026-12-30 00:00:31.599816+00', '2026-12-30 00:00:31.746+00', 8, false, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'approves', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-976c-7001-ad9c-5a06bb545a31', 2, 0, 8, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{answer:7d435c76-2b28-424d-b15d-ce9f6fd02f7b}', '[{"name":"sure","kind":"question","details":{"suspensionId":"775c2062-8037-4ec2-b75b-1ecaabe52d53"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-982b-7000-8fdc-cae89f82486b', 'd801b607-35f6-8830-8c95-f8a738ec9fa2', NULL, NULL, NULL, '2026-12-30 00:00:31.790147+00', '2026-12-30 00:00:31.827+00', 3, false, true, 'TASK_STATE_AUTH_REQUIRED', 'office', 'guarded', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-982b-7001-a7dc-471a48feaef6', 2, 0, 3, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{approval:01a2c43f-9836-7000-9f8f-0be4971f6856}', '[{"name":"@approvers","kind":"approval","details":{"approvalId":"01a2c43f-9836-7000-9f8f-0be4971f6856","openedAt":"2026-12-30T00:00:31.798Z"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-b019-7000-9e10-859aab7aed81', '7358e5ec-cb08-8987-8671-52722f499843', NULL, NULL, '2026-12-30 00:00:37.919077+00', '2026-12-30 00:00:37.919077+00', '2026-12-30 00:00:37.918+00', 1, false, false, 'TASK_STATE_SUBMITTED', 'queue', 'daily', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-b019-7001-a410-ea83b267a50d', 2, 0, NULL, 1, '2026-12-30 01:00:37.938359+00', NULL, true, 'acme', NULL, 'rate:queue/daily', 'rate:queue/daily', NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-a2a8-7000-9385-9291228d6bb5', 'b3d9a72f-7880-8661-84ed-0a3cac34e008', NULL, NULL, NULL, '2026-12-30 00:00:34.479577+00', '2026-12-30 00:00:34.503+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a293-7000-b8af-8cb1a3ba4af3', 1, 0, 3, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:90119c6b-7278-4a9d-8451-f579f630e1d8}', '[{"name":"size","kind":"question","details":{"suspensionId":"a6200449-b7b6-41a1-a353-ff5f00e3c6d5"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-804d-7000-8bdc-af1ce1c016b3', 'ee5b4e2b-915a-8f09-8a99-b7ab6a507b66', '3695e32e-311b-4e21-9c5c-4beb7fc95566', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:25.677754+00', '2026-12-30 00:00:25.677+00', 2, false, false, 'TASK_STATE_WORKING', 'shop', 'hangs', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-804d-7001-86db-95d05f7e0e1b', 1, 0, 1, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-b074-7000-85bb-5a3f43e023b3', '690537a0-99de-81b3-8181-2806d9399a94', NULL, NULL, NULL, '2026-12-30 00:00:38.012229+00', '2026-12-30 00:00:38.014+00', 3, false, false, 'TASK_STATE_WORKING', 'queue', 'chats', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', 'chat', 2, 0, 2, 1, NULL, NULL, true, 'acme', NULL, NULL, NULL, NULL, '{signal:go}', '[{"name":"go","kind":"signal","details":{"topic":"go"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a39b-7000-a28f-cf881773fbf0', '4664d5b1-a92d-80ba-8c6d-506a604ec9cf', NULL, NULL, NULL, '2026-12-30 00:00:34.715771+00', '2026-12-30 00:00:34.997+00', 9, false, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'orders', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a39b-7001-8ef3-cfa919d045e0', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{signal:stop,remote:43f6d1a2-1e75-81ed-8f2e-63795360791a,answer:3cc11e9a-46d1-4bbf-b213-ab781a2f047d}', '[{"name":"stop","kind":"signal","details":{"topic":"stop"}},{"name":"order:moved:1","kind":"remote","details":{"remote":"shop","taskId":"01a2c43f-a3ab-7000-b13a-25d0fbc97401"}},{"name":"order:question:1","kind":"question","details":{"suspensionId":"7b816773-98e4-4b75-a0b7-72e4b741744f"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a3ab-7000-b13a-25d0fbc97401', '8d0e1341-832c-8219-8572-1d0832b3d348', NULL, NULL, NULL, '2026-12-30 00:00:34.732023+00', '2026-12-30 00:00:46.259+00', 12, false, false, 'TASK_STATE_COMPLETED', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a39b-7000-a28f-cf881773fbf0', 1, 0, 12, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-b13b-7000-838f-edce1bd70fd5', '7fd5d094-1915-8fb3-836d-9f9d2f9d26c1', NULL, NULL, NULL, '2026-12-30 00:00:38.204509+00', '2026-12-30 00:00:38.726+00', 15, false, false, 'TASK_STATE_INPUT_REQUIRED', 'assistant', 'helps', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-b13b-7001-927c-51fa0977d71d', 2, 0, 15, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:69ea791d-bc67-4ad9-bd7b-a8d47d9f4431}', '[{"name":"tool:refund:call_0.2:approval","kind":"question","details":{"suspensionId":"a0e4524f-5200-44e2-9b68-47935042c568"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a847-7000-8fdf-7630c649560d', 'c70bd899-885f-8594-878b-52fa1de49896', NULL, NULL, '2026-12-30 00:00:55.303936+00', '2026-12-30 00:00:35.913994+00', '2026-12-30 00:00:55.305+00', 9, false, false, 'TASK_STATE_CANCELED', 'ledger', 'books', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a847-7001-b075-a8e201b62b85', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, 'due', NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9984-7002-b76c-7372ce8ab296', NULL, NULL, NULL, NULL, '2026-12-30 00:00:32.133017+00', '2026-12-30 00:00:32.144+00', 4, false, false, 'TASK_STATE_WORKING', 'office', 'sleeps', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-9984-7003-9db7-3787f0f9c700', 2, 0, 2, 1, '2026-12-30 00:30:32.164+00', '01a2c43f-997b-7000-b290-09342e2eb700', false, 'acme', NULL, NULL, NULL, NULL, NULL, '[{"name":"nap","kind":"timer","until":"2026-12-30T00:30:32.164Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-9a57-7000-8395-b0c55deac707', NULL, NULL, NULL, NULL, '2026-12-30 00:00:32.348633+00', '2026-12-30 00:00:32.996+00', 6, false, false, 'TASK_STATE_INPUT_REQUIRED', 'office', 'picks', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-9a57-7001-b924-5a9b72dafe31', 2, 0, 6, 1, NULL, '01a2c43f-9a29-7000-9be4-e2ae7b4bb00b', false, 'acme', NULL, NULL, NULL, NULL, '{answer:ca5ea625-4cd9-4430-9326-ddf0baf80cbe}', '[{"name":"size","kind":"question","details":{"suspensionId":"25efed83-3c27-429e-8a61-0d874f492611"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-b83d-7000-a804-e3fcb7b95960', 'feb0ed8a-d434-876e-82b6-bb94cba1ea9d', '3695e32e-311b-4e21-bc89-07e3b6d37ea6', '2026-12-30 00:30:39.99808+00', NULL, '2026-12-30 00:00:39.99808+00', '2026-12-30 00:00:39.997+00', 1, false, false, 'TASK_STATE_WORKING', 'ledger', 'posts', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-b83d-7001-8f93-9d7717fcc90a', 1, 0, NULL, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-aebe-7000-ab32-e64c195544c9', '6f43955b-4ca9-844b-8a0e-91fefc9706ec', NULL, NULL, '2026-12-30 00:00:37.589038+00', '2026-12-30 00:00:37.589038+00', '2026-12-30 00:00:37.577+00', 1, false, false, 'TASK_STATE_SUBMITTED', 'queue', 'single', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-aebe-7001-8f9b-6c8c1285606c', 2, 0, NULL, 1, '2026-12-30 00:00:47.016661+00', NULL, true, 'acme', 'concurrency:queue/single:621315e0-633c-8fbc-8f82-69e33e9d542a', NULL, 'concurrency:queue/single:621315e0-633c-8fbc-8f82-69e33e9d542a', NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-b630-7000-8111-33ba4c39f74c', '337e7e6e-7d59-8eab-83b6-20c2b62b403a', NULL, NULL, NULL, '2026-12-30 00:00:39.473102+00', '2026-12-30 00:00:39.472+00', 3, false, false, 'TASK_STATE_WORKING', 'assistant', 'helps', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-b630-7001-a9e4-9b5ac15e4678', 2, 0, 1, 0, '2026-12-30 00:30:39.513+00', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"model:1:wait","kind":"timer","until":"2026-12-30T00:30:39.513Z"}]');
INSERT INTO release_2.task VALUES ('01a2c43f-ae95-7000-acf6-a8e12919d256', '23aa2921-c276-8dd3-8a97-a660548d0a02', '3695e32e-311b-4e21-947c-7d099f979e3c', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:37.528265+00', '2026-12-30 00:00:37.529+00', 2, false, false, 'TASK_STATE_WORKING', 'queue', 'single', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-ae95-7001-b6fb-0a28e795c720', 2, 0, 2, 1, NULL, NULL, true, 'acme', 'concurrency:queue/single:621315e0-633c-8fbc-8f82-69e33e9d542a', NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9984-7004-bdbd-b9b1a814b252', NULL, '3695e32e-311b-4e21-8489-d30eed0d90c5', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:32.133017+00', '2026-12-30 00:00:32.144+00', 3, false, false, 'TASK_STATE_WORKING', 'shop', 'hangs', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-9984-7005-b6fc-80bb23b9ea1a', 2, 0, 2, 1, NULL, '01a2c43f-997b-7000-b290-09342e2eb700', false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9fb0-7000-94f3-65ecef8d8516', '018b9604-37e4-8c86-8d54-69a3fd24622f', NULL, NULL, NULL, '2026-12-30 00:00:33.729957+00', '2026-12-30 00:00:33.712+00', 4, false, true, 'TASK_STATE_WORKING', 'office', 'leads', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-9fb0-7001-80d9-e88d4a103d14', 2, 0, 1, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{child:01a2c43f-9fe6-7000-95ea-f44ba0075b7b}', '[{"name":"child","kind":"child","details":{"taskId":"01a2c43f-9fe6-7000-95ea-f44ba0075b7b"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a093-7000-97a3-9cad9c580dfa', '6d15f2ab-c46b-87a2-8b9b-e3082ca31dae', NULL, NULL, NULL, '2026-12-30 00:00:33.939974+00', '2026-12-30 00:00:33.939+00', 3, false, true, 'TASK_STATE_WORKING', 'office', 'leads', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-a093-7001-8bb0-268fe54ffa31', 2, 0, 1, 0, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{child:01a2c43f-a09c-7000-bed9-1b359dba5613}', '[{"name":"child","kind":"child","details":{"taskId":"01a2c43f-a09c-7000-bed9-1b359dba5613"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a767-7000-a85f-fb2c6b875a66', 'f78f2ef3-8168-8ece-847d-bb0253bc530b', NULL, NULL, NULL, '2026-12-30 00:00:35.696727+00', '2026-12-30 00:00:35.687+00', 8, false, false, 'TASK_STATE_WORKING', 'ledger', 'books', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a767-7001-8edc-e5be85ddd292', 2, 0, 1, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, 'owed', '{signal:checked}', '[{"name":"checked","kind":"signal","details":{"topic":"checked"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a0d5-7000-b400-20463f13838a', NULL, NULL, NULL, NULL, '2026-12-30 00:00:34.014656+00', '2026-12-30 00:00:34.252+00', 4, false, false, 'TASK_STATE_CANCELED', 'office', 'collects', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-a0d5-7001-9377-47122a9dbcf7', 2, 0, 4, 1, NULL, '01a2c43f-a0cc-7000-b97d-136994980b38', false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-a0cc-7000-b97d-136994980b38', 'ec6b9990-87e1-8618-809b-d9b43a20c378', NULL, NULL, NULL, '2026-12-30 00:00:33.996503+00', '2026-12-30 00:00:34.262+00', 11, false, true, 'TASK_STATE_INPUT_REQUIRED', 'office', 'outruns', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-a0cc-7001-a3d8-d5d49779f930', 2, 0, 11, 1, NULL, NULL, false, 'acme', NULL, NULL, NULL, NULL, '{answer:3c7764af-0244-47e0-9005-da7b3d9be0b7}', '[{"name":"sure","kind":"question","details":{"suspensionId":"b44fd040-bee8-4a06-9815-16124a68b010"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a8cf-7000-a69b-a12dd7862e5d', '7610eb19-038f-8523-80b3-2aa3060a2219', NULL, NULL, NULL, '2026-12-30 00:00:36.049943+00', '2026-12-30 00:00:36.226+00', 13, false, false, 'TASK_STATE_CANCELED', 'ledger', 'books', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a8cf-7001-aac8-867b978b9a40', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, 'done', NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-a546-7000-b8d3-4f3d1b1c9199', '8583dd18-c7ac-8135-8fc6-aa78f92b345a', NULL, NULL, NULL, '2026-12-30 00:00:35.143935+00', '2026-12-30 00:00:35.157+00', 3, false, false, 'TASK_STATE_INPUT_REQUIRED', 'shop', 'asks', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a53d-7000-b278-603ad3c08c96', 1, 0, 3, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:22eeffc2-46bd-4d15-8355-61c65be338af}', '[{"name":"size","kind":"question","details":{"suspensionId":"65e226ba-a35e-4e7f-9dac-f4cc4c0e8dfe"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-a673-7000-bfbf-56a47dd1d7f6', '43fbebaa-38ef-8e5d-8fcc-22a2391835fc', NULL, NULL, NULL, '2026-12-30 00:00:35.444687+00', '2026-12-30 00:00:35.443+00', 8, false, false, 'TASK_STATE_WORKING', 'ledger', 'books', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a673-7001-89a6-841c04f20a94', 2, 0, 1, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, 'owed', '{signal:checked}', '[{"name":"checked","kind":"signal","details":{"topic":"checked"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-b3f8-7000-87d7-d3c2be84672c', NULL, NULL, NULL, NULL, '2026-12-30 00:00:38.904962+00', '2026-12-30 00:00:38.951+00', 5, false, false, 'TASK_STATE_COMPLETED', 'shop', 'plain', 'ada', 'mDftt9njLsGKMxLyI8i3TA/child', '01a2c43f-b3f8-7001-b01d-d9bd1987ebf5', 2, 0, 5, 1, NULL, '01a2c43f-b391-7000-9c39-00853a4d3c60', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-a53d-7000-b278-603ad3c08c96', 'be0d21b9-b3ec-84bd-838e-ca10791fefb5', NULL, NULL, NULL, '2026-12-30 00:00:35.133538+00', '2026-12-30 00:00:46.574+00', 16, false, true, 'TASK_STATE_COMPLETED', 'office', 'orders', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-a53d-7001-9dcf-05a65773c848', 2, 0, 16, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-abeb-7000-863f-69e2aba69f9b', '7febae4a-4232-8e7c-8bd3-79ba120cce36', NULL, NULL, NULL, '2026-12-30 00:00:36.844079+00', '2026-12-30 00:00:37.007+00', 16, false, false, 'TASK_STATE_CANCELED', 'ledger', 'books', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-abeb-7001-b361-2b8fff6d7c4a', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, 'failed', NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-b0b9-7000-a811-70d0da683515', '2f42cd1c-8218-8cac-886a-42f602a10d9f', NULL, NULL, '2026-12-30 00:00:38.082498+00', '2026-12-30 00:00:38.082498+00', '2026-12-30 00:00:38.074+00', 1, false, false, 'TASK_STATE_SUBMITTED', 'queue', 'chats', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', 'chat', 2, 0, NULL, 1, '2026-12-30 00:00:47.016661+00', NULL, true, 'acme', NULL, NULL, 'task:01a2c43f-b074-7000-85bb-5a3f43e023b3', NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-b5bc-7000-b1c4-ca6f038c7ca4', '5ab20df4-6d53-858c-855c-52903730de2d', NULL, NULL, NULL, '2026-12-30 00:00:39.357659+00', '2026-12-30 00:00:39.427+00', 10, false, false, 'TASK_STATE_INPUT_REQUIRED', 'assistant', 'loops', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-b5bc-7001-acbb-74aea320f67b', 2, 0, 10, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '{answer:ddce49aa-fd26-4746-af6e-d5d83c89eeb9}', '[{"name":"tool:refund:call_0.2:approval","kind":"question","details":{"suspensionId":"20ccf4a9-2597-467e-8f03-188ea5bbc1a7"}}]');
INSERT INTO release_2.task VALUES ('01a2c43f-7fbe-7000-a937-b1ace939607d', 'a7d37b5c-a26d-8d28-8c94-2eb40648713c', '3695e32e-311b-4e21-974b-44c3626d7af3', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:25.539508+00', '2026-12-30 00:00:25.535+00', 2, false, false, 'TASK_STATE_WORKING', 'shop', 'hangs', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-7f66-7000-afef-bd160b26c4ed', 1, 0, 1, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-80b1-7000-8215-8e2b3e892ad8', 'a998372f-56bf-862f-861a-918c3a214419', '3695e32e-311b-4e21-bc51-32f2c1eb9509', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:25.787961+00', '2026-12-30 00:00:25.777+00', 6, false, false, 'TASK_STATE_WORKING', 'shop', 'streams', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-80b1-7001-9945-125ec941c661', 1, 0, 1, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-9fe6-7000-95ea-f44ba0075b7b', NULL, '3695e32e-311b-4e21-a144-8c3ebddbfbde', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:33.768663+00', '2026-12-30 00:00:33.789+00', 7, false, false, 'TASK_STATE_WORKING', 'shop', 'streams', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-/child', '01a2c43f-9fe6-7001-bfb5-efd2730b602c', 2, 0, 2, 1, NULL, '01a2c43f-9fb0-7000-94f3-65ecef8d8516', false, 'acme', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-aa06-7000-9511-2766cdfd5cd0', '66f7e949-910c-8d16-8b6a-e4bb3976d563', '3695e32e-311b-4e21-a761-10dc5df004a2', '2026-12-30 00:30:39.777377+00', NULL, '2026-12-30 00:00:36.360613+00', '2026-12-30 00:00:36.687+00', 12, false, false, 'TASK_STATE_CANCELED', 'ledger', 'books', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-aa06-7001-82c4-2aa4336abbc9', 2, 0, 9, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, 'due', NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-af02-7000-b361-a0d0dc50c467', '9d7e4cc8-b046-8fae-8ce0-dca1f95173c6', NULL, NULL, NULL, '2026-12-30 00:00:37.637324+00', '2026-12-30 00:00:37.67+00', 5, false, false, 'TASK_STATE_COMPLETED', 'queue', 'halfHourly', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-af02-7001-99ac-1755f08bb532', 2, 0, 5, 1, NULL, NULL, true, 'acme', NULL, 'rate:queue/halfHourly:836a3f8d-69be-8025-8337-ef1f8da7ccec', NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-af72-7000-9af6-90984144a914', '2e59b11a-1c19-8e04-816e-1667f57bd571', NULL, NULL, '2026-12-30 00:00:37.757554+00', '2026-12-30 00:00:37.757554+00', '2026-12-30 00:00:37.755+00', 1, false, false, 'TASK_STATE_SUBMITTED', 'queue', 'halfHourly', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-af72-7001-9aeb-8884c3ba0a8b', 2, 0, NULL, 1, '2026-12-30 00:30:37.707199+00', NULL, true, 'acme', NULL, 'rate:queue/halfHourly:836a3f8d-69be-8025-8337-ef1f8da7ccec', 'rate:queue/halfHourly:836a3f8d-69be-8025-8337-ef1f8da7ccec', NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-afaa-7000-b18b-91e90df38471', 'ad5bcc33-e2a8-8c54-87d4-d0afcdd5e72f', NULL, NULL, NULL, '2026-12-30 00:00:37.813937+00', '2026-12-30 00:00:37.844+00', 5, false, false, 'TASK_STATE_COMPLETED', 'queue', 'daily', 'ada', 'f4MWvc-x6Q-vycOyP1DSH-', '01a2c43f-afaa-7001-9184-66e6c635491a', 2, 0, 5, 1, NULL, NULL, true, 'acme', NULL, 'rate:queue/daily', NULL, NULL, NULL, NULL);
INSERT INTO release_2.task VALUES ('01a2c43f-d267-7000-8e08-bbf590712d12', 'e13a93a4-2f15-8d77-8ed0-03fb7aa27c68', NULL, NULL, '2026-12-30 00:00:47.131844+00', '2026-12-30 00:00:46.706612+00', '2026-12-30 00:00:46.696+00', 3, false, false, 'TASK_STATE_WORKING', 'shop', 'hangs', 'ada', 'mDftt9njLsGKMxLyI8i3TA', '01a2c43f-d267-7001-b4f5-6a48cf9480e0', 1, 0, 1, 1, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_COMPLETED', 0, 1);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_INPUT_REQUIRED', 0, 21);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_WORKING', 0, 12);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_COMPLETED', 0, 6);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_INPUT_REQUIRED', 0, 15);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_WORKING', 0, 7);
INSERT INTO release_2.task_count VALUES ('', 'ledger', 'TASK_STATE_WORKING', 0, 4);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_AUTH_REQUIRED', 0, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'office', 'TASK_STATE_COMPLETED', 0, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'office', 'TASK_STATE_INPUT_REQUIRED', 0, 14);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'office', 'TASK_STATE_WORKING', 0, 7);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'office', 'TASK_STATE_INPUT_REQUIRED', 16658, -1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'office', 'TASK_STATE_WORKING', 16658, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'ledger', 'TASK_STATE_WORKING', 0, 4);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_INPUT_REQUIRED', 16658, -1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'ledger', 'TASK_STATE_WORKING', 16658, -1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'ledger', 'TASK_STATE_CANCELED', 16658, 1);
INSERT INTO release_2.task_count VALUES ('', 'ledger', 'TASK_STATE_CANCELED', 16658, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_AUTH_REQUIRED', 0, 1);
INSERT INTO release_2.task_count VALUES ('', 'ledger', 'TASK_STATE_WORKING', 16658, -1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_WORKING', 16658, -1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_CANCELED', 16658, 1);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_CANCELED', 16658, 1);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_WORKING', 16658, 0);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_COMPLETED', 0, 4);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_INPUT_REQUIRED', 0, 15);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_WORKING', 0, 5);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_SUBMITTED', 16656, 1);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_SUBMITTED', 16656, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_WORKING', 16656, 1);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_WORKING', 16656, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_INPUT_REQUIRED', 16656, -2);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_CANCELED', 16656, 1);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_INPUT_REQUIRED', 16656, -2);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_CANCELED', 16656, 1);
INSERT INTO release_2.task_count VALUES ('', 'assistant', 'TASK_STATE_INPUT_REQUIRED', 0, 3);
INSERT INTO release_2.task_count VALUES ('', 'assistant', 'TASK_STATE_WORKING', 0, 2);
INSERT INTO release_2.task_count VALUES ('', 'ledger', 'TASK_STATE_CANCELED', 0, 3);
INSERT INTO release_2.task_count VALUES ('', 'ledger', 'TASK_STATE_FAILED', 0, 3);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_AUTH_REQUIRED', 0, 7);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_CANCELED', 0, 2);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_FAILED', 0, 2);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_REJECTED', 0, 1);
INSERT INTO release_2.task_count VALUES ('', 'office', 'TASK_STATE_SUBMITTED', 0, 0);
INSERT INTO release_2.task_count VALUES ('', 'queue', 'TASK_STATE_COMPLETED', 0, 2);
INSERT INTO release_2.task_count VALUES ('', 'queue', 'TASK_STATE_SUBMITTED', 0, 4);
INSERT INTO release_2.task_count VALUES ('', 'queue', 'TASK_STATE_WORKING', 0, 2);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_FAILED', 0, 2);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_REJECTED', 0, 1);
INSERT INTO release_2.task_count VALUES ('', 'shop', 'TASK_STATE_SUBMITTED', 0, 0);
INSERT INTO release_2.task_count VALUES ('2OULOriPihTX8GNBkpD3ta', 'office', 'TASK_STATE_INPUT_REQUIRED', 0, 1);
INSERT INTO release_2.task_count VALUES ('2OULOriPihTX8GNBkpD3ta', 'office', 'TASK_STATE_WORKING', 0, 0);
INSERT INTO release_2.task_count VALUES ('4LW4h1YhHdn1vpbrqf1xw0', 'office', 'TASK_STATE_INPUT_REQUIRED', 0, 1);
INSERT INTO release_2.task_count VALUES ('4LW4h1YhHdn1vpbrqf1xw0', 'office', 'TASK_STATE_WORKING', 0, 0);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'office', 'TASK_STATE_AUTH_REQUIRED', 0, 6);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'office', 'TASK_STATE_CANCELED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'office', 'TASK_STATE_FAILED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'office', 'TASK_STATE_INPUT_REQUIRED', 0, 4);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'office', 'TASK_STATE_REJECTED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'office', 'TASK_STATE_WORKING', 0, 3);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'queue', 'TASK_STATE_COMPLETED', 0, 2);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'queue', 'TASK_STATE_SUBMITTED', 0, 4);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-', 'queue', 'TASK_STATE_WORKING', 0, 2);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_AUTH_REQUIRED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_CANCELED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_INPUT_REQUIRED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_SUBMITTED', 0, 0);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'office', 'TASK_STATE_WORKING', 0, 2);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'shop', 'TASK_STATE_COMPLETED', 0, 1);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'shop', 'TASK_STATE_SUBMITTED', 0, 0);
INSERT INTO release_2.task_count VALUES ('f4MWvc-x6Q-vycOyP1DSH-/child', 'shop', 'TASK_STATE_WORKING', 0, 2);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'assistant', 'TASK_STATE_INPUT_REQUIRED', 0, 3);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'assistant', 'TASK_STATE_WORKING', 0, 2);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'ledger', 'TASK_STATE_CANCELED', 0, 3);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'ledger', 'TASK_STATE_FAILED', 0, 3);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'office', 'TASK_STATE_FAILED', 0, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_FAILED', 0, 2);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA', 'shop', 'TASK_STATE_REJECTED', 0, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA/child', 'shop', 'TASK_STATE_COMPLETED', 0, 1);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA/child', 'shop', 'TASK_STATE_SUBMITTED', 0, 0);
INSERT INTO release_2.task_count VALUES ('mDftt9njLsGKMxLyI8i3TA/child', 'shop', 'TASK_STATE_WORKING', 0, 0);

INSERT INTO release_2.version VALUES (48, NULL, '2026-12-30 00:00:08.385964+00', '2026-12-30 00:01:04.949257+00', NULL, NULL);

INSERT INTO release_2_app.ledger VALUES (1, '01a2c43f-a673-7000-bfbf-56a47dd1d7f6', 'book:old');
INSERT INTO release_2_app.ledger VALUES (2, '01a2c43f-a767-7000-a85f-fb2c6b875a66', 'book:old');
INSERT INTO release_2_app.ledger VALUES (3, '01a2c43f-a847-7000-8fdf-7630c649560d', 'book:old');
INSERT INTO release_2_app.ledger VALUES (4, '01a2c43f-a8cf-7000-a69b-a12dd7862e5d', 'book:old');
INSERT INTO release_2_app.ledger VALUES (5, '01a2c43f-a8cf-7000-a69b-a12dd7862e5d', 'reversal:old');
INSERT INTO release_2_app.ledger VALUES (6, '01a2c43f-aa06-7000-9511-2766cdfd5cd0', 'book:old');
INSERT INTO release_2_app.ledger VALUES (7, '01a2c43f-aa06-7000-9511-2766cdfd5cd0', 'reversal:old');
INSERT INTO release_2_app.ledger VALUES (8, '01a2c43f-abeb-7000-863f-69e2aba69f9b', 'book:old');
INSERT INTO release_2_app.ledger VALUES (9, '01a2c43f-abeb-7000-863f-69e2aba69f9b', 'reversal:old');
INSERT INTO release_2_app.ledger VALUES (11, '01a2c43f-b83d-7000-a804-e3fcb7b95960', 'post:old');

SELECT pg_catalog.setval('release_2.audit_id_seq', 21, true);

SELECT pg_catalog.setval('release_2.inbox_id_seq', 31, true);

SELECT pg_catalog.setval('release_2.migration_id_seq', 3, true);

SELECT pg_catalog.setval('release_2.push_config_position_seq', 7, true);

SELECT pg_catalog.setval('release_2_app.ledger_id_seq', 11, true);

ALTER TABLE ONLY release_2.migration
    ADD CONSTRAINT "PK_3043fc6b8af7c99b8b98830094f" PRIMARY KEY (id);

ALTER TABLE ONLY release_2.approval
    ADD CONSTRAINT approval_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.credential
    ADD CONSTRAINT credential_pkey PRIMARY KEY (task_id, suspension_id);

ALTER TABLE ONLY release_2.delivery
    ADD CONSTRAINT delivery_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (task_id, seq);

ALTER TABLE ONLY release_2.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (task_id, id);

ALTER TABLE ONLY release_2.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY release_2.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY release_2.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);

ALTER TABLE ONLY release_2.label
    ADD CONSTRAINT label_pkey PRIMARY KEY (task_id, key);

ALTER TABLE ONLY release_2.push_config
    ADD CONSTRAINT push_config_pkey PRIMARY KEY (task_id, id);

ALTER TABLE ONLY release_2.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY release_2.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY release_2.queue_stats_20261230
    ADD CONSTRAINT queue_stats_20261230_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY release_2.queue_stats_20261231
    ADD CONSTRAINT queue_stats_20261231_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY release_2.receipt
    ADD CONSTRAINT receipt_pkey PRIMARY KEY (task_id, key);

ALTER TABLE ONLY release_2.replica
    ADD CONSTRAINT replica_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);

ALTER TABLE ONLY release_2.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);

ALTER TABLE ONLY release_2.task_count
    ADD CONSTRAINT task_count_pkey PRIMARY KEY (owner, agent, state, slot);

ALTER TABLE ONLY release_2.task
    ADD CONSTRAINT task_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);

ALTER TABLE ONLY release_2.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);

ALTER TABLE ONLY release_2_app.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);

CREATE INDEX approval_by_key ON release_2.approval USING gin (keys) WITH (fastupdate=off) WHERE (state = 'open'::text);

CREATE INDEX approval_by_task ON release_2.approval USING btree (task_id, id);

CREATE INDEX approval_open ON release_2.approval USING btree (id) WHERE (state = 'open'::text);

CREATE INDEX audit_by_task ON release_2.audit USING btree (task_id, id);

CREATE INDEX delivery_by_config ON release_2.delivery USING btree (task_id, config_id);

CREATE INDEX delivery_undelivered ON release_2.delivery USING btree (state, id) WHERE (state <> 'delivered'::text);

CREATE UNIQUE INDEX inbox_dedup ON release_2.inbox USING btree (dedup_key) WHERE (dedup_key IS NOT NULL);

CREATE INDEX inbox_new ON release_2.inbox USING btree (task_id) WHERE (state = 'new'::text);

CREATE UNIQUE INDEX job_common_i1 ON release_2.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::release_2.job_state) AND (policy = 'short'::text));

CREATE INDEX job_common_i10 ON release_2.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::release_2.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i11 ON release_2.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::release_2.job_state) AND (NOT blocked));

CREATE INDEX job_common_i12 ON release_2.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);

CREATE UNIQUE INDEX job_common_i13 ON release_2.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::release_2.job_state) AND upsert_by_key);

CREATE INDEX job_common_i14 ON release_2.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::release_2.job_state, 'retry'::release_2.job_state, 'active'::release_2.job_state, 'failed'::release_2.job_state]));

CREATE INDEX job_common_i15 ON release_2.job_common USING btree (name, created_on);

CREATE INDEX job_common_i16 ON release_2.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);

CREATE INDEX job_common_i17 ON release_2.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::release_2.job_state) AND (singleton_key IS NOT NULL));

CREATE UNIQUE INDEX job_common_i2 ON release_2.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::release_2.job_state) AND (policy = 'singleton'::text));

CREATE UNIQUE INDEX job_common_i3 ON release_2.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::release_2.job_state) AND (policy = 'stately'::text));

CREATE UNIQUE INDEX job_common_i4 ON release_2.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::release_2.job_state) AND (singleton_on IS NOT NULL));

CREATE UNIQUE INDEX job_common_i6 ON release_2.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::release_2.job_state) AND (policy = 'exclusive'::text));

CREATE INDEX job_common_i7 ON release_2.job_common USING btree (name, group_id) WHERE ((state = 'active'::release_2.job_state) AND (group_id IS NOT NULL));

CREATE UNIQUE INDEX job_common_i8 ON release_2.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::release_2.job_state, 'retry'::release_2.job_state, 'failed'::release_2.job_state])) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i9 ON release_2.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::release_2.job_state));

CREATE INDEX job_dep_parent_idx ON release_2.job_dependency USING btree (parent_name, parent_id);

CREATE INDEX label_by_value ON release_2.label USING btree (key, value, task_id);

CREATE INDEX queue_stats_i1 ON ONLY release_2.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261230_name_captured_on_deferred_count_queued_idx ON release_2.queue_stats_20261230 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261231_name_captured_on_deferred_count_queued_idx ON release_2.queue_stats_20261231 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX rate_start_by_end ON release_2.rate_start USING btree (until);

CREATE INDEX rate_start_by_key ON release_2.rate_start USING btree (key, until);

CREATE INDEX task_by_caller ON release_2.task USING btree (caller_id, agent, state, updated_at, id);

CREATE INDEX task_by_context ON release_2.task USING btree (context_id, created_at);

CREATE INDEX task_by_lane ON release_2.task USING btree (COALESCE(NULLIF(tenant, ''::text), owner), agent, skill, turn) WHERE (queued_at IS NOT NULL);

CREATE INDEX task_by_parent ON release_2.task USING btree (parent_id, state) WHERE (parent_id IS NOT NULL);

CREATE INDEX task_by_state ON release_2.task USING btree (state, updated_at, id);

CREATE INDEX task_by_tenant ON release_2.task USING btree (tenant, state, updated_at, id) WHERE (tenant IS NOT NULL);

CREATE INDEX task_count_unmerged ON release_2.task_count USING btree (slot) WHERE (slot <> 0);

CREATE UNIQUE INDEX task_dedup ON release_2.task USING btree (dedup_key) WHERE (dedup_key IS NOT NULL);

CREATE INDEX task_due ON release_2.task USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX task_held ON release_2.task USING btree (held_by, turn, queued_at) WHERE (held_by IS NOT NULL);

CREATE INDEX task_leased ON release_2.task USING btree (concurrency_key) WHERE (lease IS NOT NULL);

CREATE INDEX task_paused_child ON release_2.task USING btree (state) WHERE ((parent_id IS NOT NULL) AND (state = ANY (ARRAY['TASK_STATE_INPUT_REQUIRED'::text, 'TASK_STATE_AUTH_REQUIRED'::text])));

CREATE INDEX task_ready ON release_2.task USING btree (agent, skill, turn, queued_at) WHERE ((queued_at IS NOT NULL) AND (held_by IS NULL));

CREATE INDEX task_undoing ON release_2.task USING btree (undo) WHERE (undo = ANY (ARRAY['due'::text, 'failed'::text]));

CREATE INDEX warning_i1 ON release_2.warning USING btree (created_on DESC);

ALTER INDEX release_2.job_pkey ATTACH PARTITION release_2.job_common_pkey;

ALTER INDEX release_2.queue_stats_i1 ATTACH PARTITION release_2.queue_stats_20261230_name_captured_on_deferred_count_queued_idx;

ALTER INDEX release_2.queue_stats_pkey ATTACH PARTITION release_2.queue_stats_20261230_pkey;

ALTER INDEX release_2.queue_stats_i1 ATTACH PARTITION release_2.queue_stats_20261231_name_captured_on_deferred_count_queued_idx;

ALTER INDEX release_2.queue_stats_pkey ATTACH PARTITION release_2.queue_stats_20261231_pkey;

CREATE TRIGGER count_delete AFTER DELETE ON release_2.task REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION release_2.count_delete();

CREATE TRIGGER count_insert AFTER INSERT ON release_2.task REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION release_2.count_insert();

CREATE TRIGGER count_update AFTER UPDATE ON release_2.task REFERENCING OLD TABLE AS removed NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION release_2.count_update();

CREATE TRIGGER delete_events AFTER DELETE ON release_2.task FOR EACH ROW EXECUTE FUNCTION release_2.delete_task_events();

CREATE TRIGGER keep_needed BEFORE DELETE ON release_2.task FOR EACH ROW WHEN (((old.format > 1) AND (current_setting('nest_a2a.format'::text, true) IS DISTINCT FROM '2'::text))) EXECUTE FUNCTION release_2.keep_needed_task();

ALTER TABLE ONLY release_2.approval
    ADD CONSTRAINT approval_task_id_fkey FOREIGN KEY (task_id) REFERENCES release_2.task(id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.credential
    ADD CONSTRAINT credential_task_id_fkey FOREIGN KEY (task_id) REFERENCES release_2.task(id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.delivery
    ADD CONSTRAINT delivery_task_id_config_id_fkey FOREIGN KEY (task_id, config_id) REFERENCES release_2.push_config(task_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES release_2.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY release_2.inbox
    ADD CONSTRAINT inbox_task_id_fkey FOREIGN KEY (task_id) REFERENCES release_2.task(id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.label
    ADD CONSTRAINT label_task_id_fkey FOREIGN KEY (task_id) REFERENCES release_2.task(id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.push_config
    ADD CONSTRAINT push_config_task_id_fkey FOREIGN KEY (task_id) REFERENCES release_2.task(id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES release_2.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY release_2.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES release_2.queue(name);

ALTER TABLE ONLY release_2.receipt
    ADD CONSTRAINT receipt_task_id_fkey FOREIGN KEY (task_id) REFERENCES release_2.task(id) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES release_2.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY release_2.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES release_2.queue(name) ON DELETE CASCADE;

