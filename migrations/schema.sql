-- The schema as all the migrations leave it, without the tables of pg-boss and the list of migrations.
-- It is for reading. "npm run schema:write" generates it.

CREATE SEQUENCE a2a.audit_id_seq;

CREATE SEQUENCE a2a.inbox_id_seq;

CREATE SEQUENCE a2a.push_config_position_seq;

CREATE SEQUENCE a2a.task_count_changes;

CREATE TABLE a2a.approval (
  id uuid NOT NULL,
  task_id uuid NOT NULL,
  created_at timestamp with time zone NOT NULL,
  expires_at timestamp with time zone,
  closed_at timestamp with time zone,
  state text COLLATE "C" NOT NULL DEFAULT 'open'::text,
  keys uuid[] NOT NULL,
  name text NOT NULL,
  policy text NOT NULL,
  content text NOT NULL,
  votes text NOT NULL DEFAULT '[]'::text,
  PRIMARY KEY (id),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);
CREATE INDEX approval_by_key ON a2a.approval USING gin (keys) WITH (fastupdate=off) WHERE (state = 'open'::text);
CREATE INDEX approval_by_task ON a2a.approval USING btree (task_id, id);
CREATE INDEX approval_content_by_key ON a2a.approval USING btree (split_part(substr(content, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(content, 1, 1) = '~'::text);
CREATE INDEX approval_open ON a2a.approval USING btree (id) WHERE (state = 'open'::text);
CREATE INDEX approval_votes_by_key ON a2a.approval USING btree (split_part(substr(votes, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(votes, 1, 1) = '~'::text);

CREATE TABLE a2a.audit (
  id bigint NOT NULL DEFAULT nextval('a2a.audit_id_seq'::regclass),
  at timestamp with time zone NOT NULL DEFAULT now(),
  actor text NOT NULL,
  action text NOT NULL,
  task_id uuid,
  details text NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX audit_by_task ON a2a.audit USING btree (task_id, id);

CREATE TABLE a2a.credential (
  task_id uuid NOT NULL,
  suspension_id uuid NOT NULL,
  sealed text NOT NULL,
  PRIMARY KEY (task_id, suspension_id),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);
CREATE INDEX credential_sealed_by_key ON a2a.credential USING btree (split_part(substr(sealed, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(sealed, 1, 1) <> '{'::text);

CREATE TABLE a2a.event (
  task_id uuid NOT NULL,
  at timestamp with time zone NOT NULL DEFAULT now(),
  seq integer NOT NULL,
  kind text NOT NULL,
  body text NOT NULL,
  head text,
  lean text,
  tag uuid,
  PRIMARY KEY (task_id, seq)
);
CREATE INDEX event_shown ON a2a.event USING btree (task_id, ((seq + 0))) WHERE ((seq > 256) AND (kind <> ALL (ARRAY['step'::text, 'looped'::text])) AND ((kind <> 'artifact'::text) OR (head IS NULL) OR (head ~~ '%"loop":%'::text)));

CREATE TABLE a2a.hash_secret (
  id uuid NOT NULL,
  key_id text COLLATE "C" NOT NULL,
  sealed text NOT NULL,
  PRIMARY KEY (id, key_id)
);

CREATE TABLE a2a.heartbeat (
  id uuid NOT NULL,
  alive_until timestamp with time zone NOT NULL,
  skills text[] NOT NULL,
  alive_since timestamp with time zone NOT NULL DEFAULT now(),
  key_ids text[] NOT NULL DEFAULT '{}'::text[],
  PRIMARY KEY (id)
);

CREATE TABLE a2a.inbox (
  task_id uuid NOT NULL,
  id bigint NOT NULL DEFAULT nextval('a2a.inbox_id_seq'::regclass),
  at timestamp with time zone NOT NULL,
  state text COLLATE "C" NOT NULL DEFAULT 'new'::text,
  topic text COLLATE "C" NOT NULL,
  dedup_key uuid,
  body text NOT NULL,
  is_taken boolean NOT NULL,
  PRIMARY KEY (task_id, is_taken, id),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);
CREATE INDEX inbox_body_by_key ON a2a.inbox USING btree (split_part(substr(body, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(body, 1, 1) = '~'::text);
CREATE UNIQUE INDEX inbox_dedup ON a2a.inbox USING btree (dedup_key) WHERE (dedup_key IS NOT NULL);
CREATE INDEX inbox_new ON a2a.inbox USING btree (task_id) WHERE (state = 'new'::text);

CREATE TABLE a2a.label (
  task_id uuid NOT NULL,
  key text COLLATE "C" NOT NULL,
  value text COLLATE "C" NOT NULL,
  PRIMARY KEY (task_id, key),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);
CREATE INDEX label_by_value ON a2a.label USING btree (key, value, task_id);

CREATE TABLE a2a.listener (
  id text COLLATE "C" NOT NULL,
  replica uuid NOT NULL,
  agent text COLLATE "C",
  skill text COLLATE "C",
  states text[],
  registered_at timestamp with time zone NOT NULL DEFAULT now(),
  lost_at timestamp with time zone,
  PRIMARY KEY (id, replica)
);

CREATE TABLE a2a.paused_skill (
  agent text COLLATE "C" NOT NULL,
  skill text COLLATE "C" NOT NULL,
  paused_by text NOT NULL,
  paused_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (agent, skill)
);

CREATE TABLE a2a.push_config (
  task_id uuid NOT NULL,
  id text NOT NULL,
  "position" bigint NOT NULL DEFAULT nextval('a2a.push_config_position_seq'::regclass),
  version text NOT NULL,
  url text NOT NULL,
  sealed text NOT NULL,
  PRIMARY KEY (task_id, id),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);
CREATE INDEX push_config_sealed_by_key ON a2a.push_config USING btree (split_part(substr(sealed, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(sealed, 1, 1) <> '{'::text);

CREATE TABLE a2a.queue_head (
  agent text COLLATE "C" NOT NULL,
  skill text COLLATE "C" NOT NULL,
  turn bigint NOT NULL,
  queued_at timestamp with time zone NOT NULL,
  PRIMARY KEY (agent, skill, turn, queued_at)
);

CREATE TABLE a2a.rate_start (
  key text COLLATE "C" NOT NULL,
  until timestamp with time zone NOT NULL,
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  PRIMARY KEY (key, until, id)
);
CREATE INDEX rate_start_by_end ON a2a.rate_start USING btree (until);

CREATE TABLE a2a.receipt (
  task_id uuid NOT NULL,
  key uuid NOT NULL,
  result text,
  PRIMARY KEY (task_id, key),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);
CREATE INDEX receipt_result_by_key ON a2a.receipt USING btree (split_part(substr(result, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(result, 1, 1) = '~'::text);

CREATE TABLE a2a.remote_job (
  task_id uuid NOT NULL,
  id uuid NOT NULL,
  queued_at timestamp with time zone NOT NULL DEFAULT now(),
  is_cancel boolean NOT NULL,
  PRIMARY KEY (task_id, id),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);

CREATE TABLE a2a.reported_end (
  task_id uuid NOT NULL,
  seq integer NOT NULL,
  PRIMARY KEY (task_id),
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE
);

CREATE TABLE a2a.task (
  id uuid NOT NULL,
  dedup_key uuid,
  lease uuid,
  lease_expires_at timestamp with time zone,
  queued_at timestamp with time zone,
  created_at timestamp with time zone NOT NULL DEFAULT now(),
  updated_at timestamp with time zone NOT NULL,
  seq integer NOT NULL,
  watched boolean NOT NULL DEFAULT false,
  attached boolean NOT NULL DEFAULT false,
  state text COLLATE "C" NOT NULL,
  agent text COLLATE "C" NOT NULL,
  skill text COLLATE "C" NOT NULL,
  caller text COLLATE "C" NOT NULL,
  owner text COLLATE "C" NOT NULL,
  context_id text COLLATE "C" NOT NULL,
  crashes smallint NOT NULL DEFAULT 0,
  status_seq integer NOT NULL DEFAULT 1,
  turn bigint NOT NULL DEFAULT 0,
  due_at timestamp with time zone,
  parent_id uuid,
  in_order boolean NOT NULL DEFAULT false,
  tenant text COLLATE "C",
  concurrency_key text COLLATE "C",
  rate_key text COLLATE "C",
  held_by text COLLATE "C",
  undo text COLLATE "C",
  topics text[],
  waits text,
  leased_at timestamp with time zone NOT NULL DEFAULT now(),
  run_state text COLLATE "C" NOT NULL DEFAULT 'none'::text,
  block_code text COLLATE "C",
  failure text COLLATE "C",
  is_retry boolean,
  replay_spans integer[],
  key_ids text[],
  PRIMARY KEY (id),
  CHECK ((run_state = ANY ('{running,queued,held,asleep,blocked,none}'::text[])))
) WITH (autovacuum_vacuum_scale_factor=0.05);
CREATE INDEX task_backlog ON a2a.task USING btree (run_state, COALESCE(tenant, owner)) WHERE ((state = 'TASK_STATE_SUBMITTED'::text) AND (parent_id IS NULL));
CREATE INDEX task_blocked ON a2a.task USING btree (updated_at, id) WHERE (block_code IS NOT NULL);
CREATE INDEX task_blocked_by_code ON a2a.task USING btree (agent, skill, leased_at) WHERE ((run_state = 'blocked'::text) AND (block_code IS DISTINCT FROM 'PARENT_FAILED'::text));
CREATE INDEX task_by_caller ON a2a.task USING btree (caller, agent, state, updated_at, id);
CREATE INDEX task_by_context ON a2a.task USING btree (context_id, created_at);
CREATE INDEX task_by_failure ON a2a.task USING btree (failure, updated_at, id) WHERE (failure IS NOT NULL);
CREATE INDEX task_by_keys ON a2a.task USING btree (key_ids, id) WHERE (key_ids IS NOT NULL);
CREATE INDEX task_by_lane ON a2a.task USING btree ((
CASE
    WHEN is_retry THEN ''::text
    ELSE COALESCE(tenant, owner)
END), agent, skill, turn) WHERE (run_state = ANY (ARRAY['queued'::text, 'held'::text]));
CREATE INDEX task_by_parent ON a2a.task USING btree (parent_id, state) WHERE (parent_id IS NOT NULL);
CREATE INDEX task_by_state ON a2a.task USING btree (state, updated_at, id);
CREATE INDEX task_by_tenant ON a2a.task USING btree (tenant, state, updated_at, id) WHERE (tenant IS NOT NULL);
CREATE UNIQUE INDEX task_dedup ON a2a.task USING btree (dedup_key) WHERE (dedup_key IS NOT NULL);
CREATE INDEX task_due ON a2a.task USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX task_held ON a2a.task USING btree (held_by, turn, queued_at) WHERE (held_by IS NOT NULL);
CREATE INDEX task_limited ON a2a.task USING btree (agent, skill, turn, COALESCE(queued_at, 'infinity'::timestamp with time zone)) WHERE ((run_state = 'held'::text) OR ((run_state = 'running'::text) AND (concurrency_key IS NOT NULL)));
CREATE INDEX task_paused_child ON a2a.task USING btree (state) WHERE ((parent_id IS NOT NULL) AND (state = ANY (ARRAY['TASK_STATE_INPUT_REQUIRED'::text, 'TASK_STATE_AUTH_REQUIRED'::text])));
CREATE INDEX task_queued ON a2a.task USING btree (agent, skill, turn, queued_at) WHERE (run_state = 'queued'::text);
CREATE INDEX task_running ON a2a.task USING btree (concurrency_key, turn) WHERE (run_state = 'running'::text);
CREATE INDEX task_undoing ON a2a.task USING btree (undo) WHERE (undo = ANY (ARRAY['due'::text, 'failed'::text]));
CREATE TRIGGER count_delete AFTER DELETE ON a2a.task REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION a2a.count_delete();
CREATE TRIGGER count_insert AFTER INSERT ON a2a.task REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION a2a.count_insert();
CREATE TRIGGER count_update AFTER UPDATE ON a2a.task REFERENCING OLD TABLE AS removed NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION a2a.count_update();
CREATE TRIGGER delete_events AFTER DELETE ON a2a.task FOR EACH ROW EXECUTE FUNCTION a2a.delete_task_events();

CREATE TABLE a2a.task_count (
  owner text COLLATE "C" NOT NULL,
  agent text COLLATE "C" NOT NULL,
  state text COLLATE "C" NOT NULL,
  slot bigint NOT NULL,
  n bigint NOT NULL,
  PRIMARY KEY (owner, agent, state, slot)
) WITH (fillfactor=50);
CREATE INDEX task_count_unmerged ON a2a.task_count USING btree (slot) WHERE (slot <> 0);

CREATE TABLE a2a.webhook_delivery (
  id uuid NOT NULL,
  task_id uuid NOT NULL,
  config_id text,
  seq integer NOT NULL,
  task_state text NOT NULL,
  state text NOT NULL DEFAULT 'pending'::text,
  attempts integer NOT NULL DEFAULT 0,
  last_error text,
  created_at timestamp with time zone NOT NULL DEFAULT now(),
  queued_at timestamp with time zone NOT NULL DEFAULT now(),
  attempted_at timestamp with time zone,
  listener text COLLATE "C",
  PRIMARY KEY (id),
  FOREIGN KEY (task_id, config_id) REFERENCES a2a.push_config(task_id, id) ON DELETE CASCADE,
  FOREIGN KEY (task_id) REFERENCES a2a.task(id) ON DELETE CASCADE,
  CHECK (((config_id IS NULL) <> (listener IS NULL)))
);
CREATE INDEX delivery_by_config ON a2a.webhook_delivery USING btree (task_id, config_id);
CREATE INDEX delivery_by_listener ON a2a.webhook_delivery USING btree (listener, id) WHERE ((state <> 'delivered'::text) AND (listener IS NOT NULL));
CREATE INDEX delivery_undelivered ON a2a.webhook_delivery USING btree (state, id) WHERE (state <> 'delivered'::text);
CREATE INDEX webhook_delivery_last_error_by_key ON a2a.webhook_delivery USING btree (split_part(substr(last_error, 1, 80), '.'::text, 1) COLLATE "C", task_id) WHERE (substr(last_error, 1, 1) = '~'::text);

CREATE OR REPLACE FUNCTION a2a.advance_lines(rooms jsonb, advancing text[], most integer, clock timestamp with time zone)
 RETURNS boolean
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  line text;
  room integer;
  head record;
  moved boolean := false;
BEGIN
  FOR line, room IN SELECT r.key, r.value::integer FROM jsonb_each_text(rooms) r LOOP
    IF room > 0 AND line = ANY(advancing) THEN
      IF "a2a".move_lines_v3(ARRAY[line], least(room, most)) THEN moved := true; END IF;
    END IF;
    SELECT * INTO head FROM (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = split_part(split_part(line, ':', 2), '/', 1) AND q.skill = split_part(split_part(line, ':', 2), '/', 2)
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) h;
    UPDATE "a2a".task t SET due_at = least(t.due_at, coalesce(
      CASE WHEN room <= 0 THEN (SELECT r.until FROM "a2a".rate_start r
        WHERE r.key = line AND r.until > clock ORDER BY r.until LIMIT 1) END,
      clock + least(interval '30 s', greatest(interval '1 s', (now() - t.queued_at) / 10))))
    WHERE t.id = (SELECT id FROM "a2a".task WHERE held_by = line AND (turn, queued_at) >= (head.turn, head.queued_at)
      ORDER BY turn, queued_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED);
  END LOOP;
  RETURN moved;
END $function$;

CREATE OR REPLACE FUNCTION a2a.claim_tasks_v3(skills text, slots integer, bytes bigint, one_anyway boolean, suspect_at integer, suspects integer, lease_prefix text, lease_ms integer, shift_ms double precision, started_at timestamp with time zone, starting text, resuming text)
 RETURNS TABLE(id uuid, "contextId" text, agent text, skill text, "callerId" text, owner text, state text, seq integer, "statusSeq" integer, lease uuid, "parentId" uuid, undo text, watched boolean, "isSuspect" boolean, spans integer[], log text)
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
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
      AS x(agent text, skill text, concurrency integer, rate integer, per_ms float8), LATERAL (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = x.agent AND q.skill = x.skill
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) head, LATERAL (
      SELECT FROM "a2a".task t WHERE t.agent = x.agent AND t.skill = x.skill AND t.run_state = 'queued'
        AND (t.turn, t.queued_at) >= (head.turn, head.queued_at) ORDER BY t.turn, t.queued_at LIMIT 1
    ) ready
    WHERE NOT EXISTS (SELECT FROM "a2a".paused_skill p WHERE p.agent = x.agent AND p.skill = x.skill)
  LOOP
    quota := ceil((slots - cardinality(picked))::numeric / k.skills_left);
    FOR c IN
      SELECT t.id, t.state, t.turn, t.queued_at, t.crashes, t.in_order, t.concurrency_key, t.rate_key,
        t.seq, t.replay_spans, t.is_retry
      FROM "a2a".task t WHERE t.agent = k.agent AND t.skill = k.skill AND t.run_state = 'queued'
        AND (t.turn, t.queued_at) >= (k.turn, k.queued_at)
      ORDER BY t.turn, t.queued_at
      LIMIT quota + CASE WHEN coalesce(k.concurrency, k.rate) IS NULL THEN 0 ELSE 200 END
      FOR NO KEY UPDATE SKIP LOCKED
    LOOP
      EXIT WHEN quota = 0;
      clock := clock_timestamp() + shift_ms * interval '1 ms';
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
        holder := "a2a".line_in_conversation(c.id, picked);
      END IF;
      FOREACH line IN ARRAY array_remove(ARRAY[c_key, r_key], NULL) LOOP
        IF NOT rooms ? line THEN
          rooms := rooms || jsonb_build_object(line,
            "a2a".room_under(line, CASE WHEN line = c_key THEN k.concurrency ELSE k.rate END, clock));
        END IF;
        IF holder IS NULL AND ((rooms ->> line)::integer <= 0 OR EXISTS (SELECT FROM "a2a".task t
          WHERE t.held_by = line AND (t.turn, t.queued_at) >= (k.turn, k.queued_at)
            AND (t.turn, t.queued_at) < (c.turn, c.queued_at))) THEN
          holder := line;
        END IF;
      END LOOP;

      IF holder IS NOT NULL THEN
        PERFORM "a2a".hold_task(c.id, holder, c_key, r_key, clock);
        -- If one limit holds this task back, its room under the other limit goes to the next task
        -- in that line.
        advancing := advancing || array_remove(ARRAY[c_key, r_key], NULL);
        IF NOT rooms ? holder THEN rooms := rooms || jsonb_build_object(holder, 0); END IF;
        stopped := coalesce(stopped, 'more');
        CONTINUE;
      END IF;

      IF c.replay_spans IS NULL THEN
        size := (SELECT sum(octet_length(e.body)) FROM "a2a".event e WHERE e.task_id = c.id);
      ELSE
        size := "a2a".span_bytes(c.id, c.replay_spans, c.seq);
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
        INSERT INTO "a2a".rate_start VALUES (r_key, clock_timestamp() + shift_ms * interval '1 ms' + (k.per_ms + least(50, k.per_ms / 20)) * interval '1 ms');
      END IF;
    END LOOP;
    IF quota = 0 THEN stopped := coalesce(stopped, 'more'); END IF;
  END LOOP;

  IF rooms <> '{}' THEN
    IF "a2a".advance_lines(rooms, advancing, slots, clock) THEN stopped := coalesce(stopped, 'more'); END IF;
  END IF;
  IF picked <> '{}' THEN
    RETURN QUERY SELECT * FROM "a2a".lease_tasks(picked, picked_keys, small, suspect_at,
      lease_prefix, lease_ms, started_at, starting, resuming);
  END IF;
  IF stopped IS NOT NULL THEN
    log := stopped;
    RETURN NEXT;
  END IF;
END $function$;

CREATE OR REPLACE FUNCTION a2a.content_bytes(stored text)
 RETURNS integer
 LANGUAGE sql
 IMMUTABLE
AS $function$
  SELECT CASE WHEN substr(stored, 1, 1) = '~' THEN (octet_length(stored) - 10) * 3 / 4 - 29
    ELSE octet_length(stored) END
$function$;

CREATE OR REPLACE FUNCTION a2a.count_delete()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  INSERT INTO "a2a".task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state,
    (SELECT ((nextval('"a2a".task_count_changes') - 1) / 256 << 32) + pg_backend_pid()), sum(n)
  FROM (SELECT owner, agent, state, -1 AS n FROM removed) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.count_insert()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  INSERT INTO "a2a".task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state,
    (SELECT ((nextval('"a2a".task_count_changes') - 1) / 256 << 32) + pg_backend_pid()), sum(n)
  FROM (SELECT owner, agent, state, 1 AS n FROM added) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.count_update()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  INSERT INTO "a2a".task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state,
    (SELECT ((nextval('"a2a".task_count_changes') - 1) / 256 << 32) + pg_backend_pid()), sum(n)
  FROM (SELECT owner, agent, state, 1 AS n FROM added UNION ALL SELECT owner, agent, state, -1 AS n FROM removed) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.delete_task_events()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  DELETE FROM "a2a".event WHERE task_id = OLD.id;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.entry_json(kind text, head text, body text)
 RETURNS text
 LANGUAGE sql
 IMMUTABLE
AS $function$
  SELECT CASE WHEN kind = 'artifact' AND head IS NOT NULL THEN '{"head":' || head || ',"text":"' || body || '"}' ELSE body END
$function$;

CREATE OR REPLACE FUNCTION a2a.find_receipt(of_task uuid, of_lease uuid, of_key uuid, OUT "isHeld" boolean, OUT "isClosed" boolean, OUT result text)
 RETURNS record
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  "isHeld" := (SELECT lease = of_lease FROM "a2a".task WHERE id = of_task) IS TRUE;
  SELECT r.result INTO result FROM "a2a".receipt r WHERE r.task_id = of_task AND r.key = of_key;
  "isClosed" := FOUND AND result IS NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.find_tasks_v3(ids uuid[], agents text[], owners text[], hidden text[], histories integer[], afters integer[], stamps bigint[], uptos integer[], stamp_from integer)
 RETURNS TABLE(place integer, id uuid, "contextId" text, agent text, skill text, "callerId" text, owner text, state text, seq integer, "statusSeq" integer, lease uuid, "parentId" uuid, undo text, "isDue" boolean, "lacksRounds" boolean, after integer, stamp bigint, log text, unread text[])
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  upto integer;
  is_attached boolean;
  spans integer[];
  kinds text[];
  shown_from integer;
BEGIN
  FOR n IN 1..cardinality(ids) LOOP
    SELECT n, t.id, t.context_id, t.agent, t.skill, t.caller, t.owner, t.state, t.seq,
  t.status_seq, t.lease, t.parent_id, t.undo, t.run_state IN ('queued', 'held') OR (t.due_at <= now()) IS TRUE,
      hidden[n] = 'rounds' AND t.replay_spans IS NOT NULL, t.attached, t.replay_spans
    INTO place, id, "contextId", agent, skill, "callerId", owner, state, seq, "statusSeq", lease,
      "parentId", undo, "isDue", "lacksRounds", is_attached, spans
    FROM "a2a".task t
    WHERE t.id = ids[n] AND (owners[n] = '*' OR t.owner = owners[n] AND t.agent = agents[n]);
    CONTINUE WHEN NOT FOUND;
    upto := least(seq, uptos[n]);
    after := coalesce(afters[n], 0);
    log := NULL;
    stamp := NULL;
    unread := NULL;
    IF is_attached AND uptos[n] IS NULL THEN
      SELECT array_agg(i.body ORDER BY i.id) INTO unread FROM "a2a".inbox i
      WHERE i.task_id = ids[n] AND NOT i.is_taken AND i.topic = 'message';
    END IF;
    IF after > 1 THEN
      IF stamps[n] IS DISTINCT FROM (SELECT (extract(epoch FROM e.at) * 1e6)::bigint FROM "a2a".event e WHERE e.task_id = ids[n] AND e.seq = after) THEN after := 0; END IF;
    END IF;
    IF cardinality(ids) = 1 OR upto - after <= 1000 AND 262144 >= (
      SELECT coalesce(sum(octet_length(e.body)), 0) FROM "a2a".event e
      WHERE e.task_id = ids[n] AND e.seq > after AND e.seq <= upto
    ) THEN
      kinds := CASE WHEN "lacksRounds" THEN '{step,looped}' ELSE string_to_array(hidden[n], ',') END;
      shown_from := CASE WHEN histories[n] IS NOT NULL THEN "a2a".first_shown(id, upto, histories[n]) END;
      IF spans IS NOT NULL AND kinds @> '{step,looped}' AND upto - after > 256 THEN
        log := "a2a".read_past_rounds(id, spans, after, upto, kinds, shown_from);
      ELSE
        log := "a2a".read_log(id, after, upto, kinds, shown_from, false);
      END IF;
      IF after > 0 OR octet_length(log) >= stamp_from THEN stamp := (SELECT (extract(epoch FROM e.at) * 1e6)::bigint FROM "a2a".event e WHERE e.task_id = ids[n] AND e.seq = upto); END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
END $function$;

CREATE OR REPLACE FUNCTION a2a.first_shown(of_task uuid, upto integer, history integer)
 RETURNS integer
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  IF history = 0 THEN RETURN upto + 1; END IF;
  RETURN coalesce((SELECT seq FROM "a2a".event WHERE task_id = of_task AND seq <= upto
    AND (kind = 'suspended' OR kind <> 'artifact' AND head IS NOT NULL)
    ORDER BY seq DESC OFFSET history - 1 LIMIT 1), 0);
END $function$;

CREATE OR REPLACE FUNCTION a2a.hold_task(of_task uuid, line text, c_key text, r_key text, clock timestamp with time zone)
 RETURNS void
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  UPDATE "a2a".task t SET run_state = 'held', held_by = line,
    due_at = CASE WHEN line LIKE 'task:%' THEN clock + least(interval '30 s', greatest(interval '1 s', (now() - t.queued_at) / 10)) ELSE clock + interval '1 hour' END,
    concurrency_key = coalesce(t.concurrency_key, c_key), rate_key = coalesce(t.rate_key, r_key)
  WHERE t.id = of_task;
END $function$;

CREATE OR REPLACE FUNCTION a2a.insert_tasks_v3(ids uuid[], tasks text, body_text text, heads text, leans text, lease_ms integer, unkeyed boolean)
 RETURNS SETOF uuid
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  bodies text[] := string_to_array(body_text, chr(10));
  head_of text[] := string_to_array(heads, chr(10), '');
  lean_of text[] := string_to_array(leans, chr(10), '');
  paused text[] := ARRAY(SELECT agent || '/' || skill FROM "a2a".paused_skill);
BEGIN
  IF unkeyed THEN
    LOCK "a2a".hash_secret IN ROW SHARE MODE;
    IF EXISTS (SELECT FROM "a2a".hash_secret) THEN
      RETURN NEXT NULL;
      RETURN;
    END IF;
  END IF;
  RETURN QUERY WITH made AS (
    INSERT INTO "a2a".task (id, dedup_key, lease, updated_at, state, agent, skill, caller, owner,
      context_id, tenant, parent_id, concurrency_key, rate_key, key_ids, in_order, seq, run_state,
      lease_expires_at, queued_at, turn)
    SELECT ids[place], dedup_key, lease, CASE WHEN at NOT BETWEEN statement_timestamp() - interval '1 s' AND statement_timestamp() + interval '1 s'
        THEN date_trunc('milliseconds', statement_timestamp()) ELSE at END, state, agent, skill, caller, owner,
      context_id, tenant, parent_id, concurrency_key, rate_key, key_ids, in_order IS TRUE, 1,
      CASE WHEN lease IS NULL THEN 'queued' ELSE 'running' END,
      CASE WHEN lease IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      CASE WHEN lease IS NULL THEN now() END,
      CASE WHEN lease IS NULL THEN "a2a".next_turn(agent, skill, CASE WHEN false THEN '' ELSE coalesce(tenant, owner) END, coalesce(concurrency_key, rate_key)) ELSE 0 END
    FROM json_to_recordset(tasks::json) AS n(place integer, dedup_key uuid, lease uuid, at timestamptz,
      state text, agent text, skill text, caller text, owner text, context_id text, tenant text,
      parent_id uuid, concurrency_key text, rate_key text, in_order boolean, key_ids text[], earlier_keys uuid[])
    WHERE (lease IS NULL OR agent || '/' || skill <> ALL(paused))
      AND (earlier_keys IS NULL OR NOT EXISTS (SELECT FROM "a2a".task t WHERE t.dedup_key = ANY(earlier_keys)))
    ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING
    RETURNING id
  )
  INSERT INTO "a2a".event (task_id, seq, kind, body, head, lean)
  SELECT id, 1, 'opened', bodies[place], head_of[place], lean_of[place]
  FROM (SELECT id, array_position(ids, id) AS place FROM made OFFSET 0) placed
  RETURNING task_id;
END $function$;

CREATE OR REPLACE FUNCTION a2a.keys_in_use()
 RETURNS TABLE(header text, "taskId" uuid)
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  RETURN QUERY SELECT '~' || unnest(k.value), k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT key_ids, id FROM "a2a".task
      WHERE key_ids IS NOT NULL ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT key_ids, id FROM "a2a".task
      WHERE key_ids IS NOT NULL AND key_ids < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(content, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".approval
      WHERE substr(content, 1, 1) = '~' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(content, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".approval
      WHERE substr(content, 1, 1) = '~' AND split_part(substr(content, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(votes, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".approval
      WHERE substr(votes, 1, 1) = '~' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(votes, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".approval
      WHERE substr(votes, 1, 1) = '~' AND split_part(substr(votes, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(sealed, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".credential
      WHERE substr(sealed, 1, 1) <> '{' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(sealed, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".credential
      WHERE substr(sealed, 1, 1) <> '{' AND split_part(substr(sealed, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(body, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".inbox
      WHERE substr(body, 1, 1) = '~' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(body, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".inbox
      WHERE substr(body, 1, 1) = '~' AND split_part(substr(body, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(sealed, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".push_config
      WHERE substr(sealed, 1, 1) <> '{' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(sealed, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".push_config
      WHERE substr(sealed, 1, 1) <> '{' AND split_part(substr(sealed, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(result, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".receipt
      WHERE substr(result, 1, 1) = '~' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(result, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".receipt
      WHERE substr(result, 1, 1) = '~' AND split_part(substr(result, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
  RETURN QUERY SELECT k.value COLLATE "default", k.latest FROM (
    WITH RECURSIVE found(value, latest) AS ((SELECT split_part(substr(last_error, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".webhook_delivery
      WHERE substr(last_error, 1, 1) = '~' ORDER BY 1 DESC, 2 DESC LIMIT 1)
    UNION ALL SELECT next.* FROM found, LATERAL (SELECT split_part(substr(last_error, 1, 80), '.', 1) COLLATE "C", task_id FROM "a2a".webhook_delivery
      WHERE substr(last_error, 1, 1) = '~' AND split_part(substr(last_error, 1, 80), '.', 1) COLLATE "C" < found.value ORDER BY 1 DESC, 2 DESC LIMIT 1) next
  ) SELECT * FROM found) k;
END $function$;

CREATE OR REPLACE FUNCTION a2a.lease_tasks(picked uuid[], picked_keys text[], small uuid[], suspect_at integer, lease_prefix text, lease_ms integer, started_at timestamp with time zone, starting text, resuming text)
 RETURNS TABLE(id uuid, "contextId" text, agent text, skill text, "callerId" text, owner text, state text, seq integer, "statusSeq" integer, lease uuid, "parentId" uuid, undo text, watched boolean, "isSuspect" boolean, spans integer[], log text)
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
#variable_conflict use_column
BEGIN
  -- A queued conversation is read as of this event, so its time must follow the claim's checks.
  INSERT INTO "a2a".event (task_id, at, seq, kind, body)
  SELECT t.id, clock_timestamp(), t.seq + 1, 'claimed',
    CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN starting ELSE resuming END
  FROM "a2a".task t WHERE t.id = ANY(picked);
  RETURN QUERY UPDATE "a2a".task t SET
    seq = t.seq + 1,
    status_seq = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN t.seq + 1 ELSE t.status_seq END,
    updated_at = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN CASE WHEN started_at NOT BETWEEN statement_timestamp() - interval '1 s' AND statement_timestamp() + interval '1 s'
        THEN date_trunc('milliseconds', statement_timestamp()) ELSE started_at END ELSE t.updated_at END,
    state = CASE WHEN t.state = 'TASK_STATE_SUBMITTED' THEN 'TASK_STATE_WORKING' ELSE t.state END,
    lease = (lease_prefix || substr(gen_random_uuid()::text, length(lease_prefix) + 1))::uuid,
    leased_at = now(),
    lease_expires_at = clock_timestamp() + lease_ms * interval '1 ms',
    concurrency_key = coalesce(picked_keys[array_position(picked, t.id)], t.concurrency_key),
    run_state = 'running', queued_at = NULL
  WHERE t.id = ANY(picked)
  RETURNING t.id, t.context_id, t.agent, t.skill, t.caller, t.owner, t.state, t.seq,
  t.status_seq, t.lease, t.parent_id, t.undo, t.watched, t.crashes >= suspect_at, t.replay_spans,
    CASE WHEN t.id <> ALL(small) THEN NULL
      WHEN t.replay_spans IS NOT NULL THEN "a2a".read_spans(t.id, t.replay_spans, t.seq)
      ELSE "a2a".read_log(t.id, 0, t.seq, '{}', NULL, false) END;
END $function$;

CREATE OR REPLACE FUNCTION a2a.line_in_conversation(of_task uuid, starting uuid[])
 RETURNS text
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  own record;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits "a2a"'));
  SELECT context_id, owner, agent, created_at INTO own FROM "a2a".task WHERE id = of_task;
  RETURN (SELECT 'task:' || t.id FROM "a2a".task t
    WHERE t.context_id = own.context_id AND t.owner = own.owner AND t.agent = own.agent
      AND (t.state = 'TASK_STATE_WORKING' OR t.id = ANY(starting)
        OR t.state = 'TASK_STATE_SUBMITTED' AND (t.created_at, t.id) < (own.created_at, of_task))
    ORDER BY t.created_at DESC, t.id DESC LIMIT 1);
END $function$;

CREATE OR REPLACE FUNCTION a2a.listeners_of(of_agent text, of_skill text, in_state text)
 RETURNS text[]
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  RETURN nullif(ARRAY(
    SELECT DISTINCT id FROM "a2a".listener
    WHERE (agent = of_agent) IS NOT FALSE AND (skill = of_skill) IS NOT FALSE
      AND (in_state = ANY(states)) IS NOT FALSE
    ORDER BY id
  ), '{}');
END $function$;

CREATE OR REPLACE FUNCTION a2a.make_room(of_task uuid, size integer, max_count integer, max_bytes integer)
 RETURNS text
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  extra_count bigint;
  extra_bytes bigint;
  dropped bigint[] := '{}';
  passed record;
BEGIN
  SELECT count(*) + 1 - max_count, coalesce(sum("a2a".content_bytes(body)), 0) + size - max_bytes
  INTO extra_count, extra_bytes FROM "a2a".inbox WHERE task_id = of_task AND NOT is_taken AND topic LIKE 'signal:%';
  IF extra_count <= 0 AND extra_bytes <= 0 THEN RETURN NULL; END IF;
  LOOP
    -- One at a time, since a transaction of the app's keeps its locks, and another may hold some.
    SELECT id, "a2a".content_bytes(body) AS bytes INTO passed FROM "a2a".inbox WHERE task_id = of_task AND NOT is_taken AND topic LIKE 'signal:%'
      AND state = 'passed' AND id > coalesce(dropped[cardinality(dropped)], 0)
    ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN RETURN CASE WHEN extra_count > 0 THEN 'too many' ELSE 'too large' END; END IF;
    dropped := dropped || passed.id;
    extra_count := extra_count - 1;
    extra_bytes := extra_bytes - passed.bytes;
    EXIT WHEN extra_count <= 0 AND extra_bytes <= 0;
  END LOOP;
  PERFORM "a2a".use_posts(of_task, dropped);
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.move_lines_v3(keys text[], count integer)
 RETURNS boolean
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  key text;
  head record;
  moved boolean := false;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits "a2a"'));
  FOREACH key IN ARRAY keys LOOP
    SELECT * INTO head FROM (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = split_part(split_part(key, ':', 2), '/', 1) AND q.skill = split_part(split_part(key, ':', 2), '/', 2)
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) h;
    UPDATE "a2a".task SET run_state = 'queued', held_by = NULL, due_at = NULL WHERE id = ANY(ARRAY(
      SELECT id FROM "a2a".task WHERE held_by = key AND (turn, queued_at) >= (head.turn, head.queued_at)
      ORDER BY turn, queued_at LIMIT CASE WHEN key NOT LIKE 'task:%' THEN count END
      FOR NO KEY UPDATE SKIP LOCKED));
    moved := moved OR FOUND;
  END LOOP;
  RETURN moved;
END $function$;

CREATE OR REPLACE FUNCTION a2a.move_queue_head(of_agent text, of_skill text)
 RETURNS boolean
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  head record;
  first record;
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtext('nest-a2a queue "a2a"'), hashtext(of_agent || '/' || of_skill)) THEN RETURN false; END IF;
  -- Others wait for this commit, and a head that a crash loses is only moved again.
  PERFORM set_config('synchronous_commit', 'off', true);
  SELECT * INTO head FROM (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = of_agent AND q.skill = of_skill
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) h;
  SELECT * INTO first FROM (
    (SELECT turn, queued_at AS queued_at FROM "a2a".task WHERE agent = of_agent AND skill = of_skill AND run_state = 'queued'
      AND (turn, queued_at) >= (head.turn, head.queued_at) ORDER BY 1, 2 LIMIT 1) UNION ALL
    (SELECT turn, coalesce(queued_at, 'infinity') AS queued_at FROM "a2a".task WHERE agent = of_agent AND skill = of_skill AND (run_state = 'held' OR run_state = 'running' AND concurrency_key IS NOT NULL)
      AND (turn, coalesce(queued_at, 'infinity')) >= (head.turn, head.queued_at) ORDER BY 1, 2 LIMIT 1)
  ) waiting ORDER BY turn, queued_at LIMIT 1;
  INSERT INTO "a2a".queue_head VALUES (of_agent, of_skill,
    coalesce(first.turn, greatest(head.turn + 1, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)),
    coalesce(first.queued_at, '-infinity')) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    DELETE FROM "a2a".queue_head
    WHERE agent = of_agent AND skill = of_skill AND turn = head.turn AND queued_at = head.queued_at;
  END IF;
  RETURN true;
END $function$;

CREATE OR REPLACE FUNCTION a2a.next_turn(of_agent text, of_skill text, lane text, limit_key text)
 RETURNS bigint
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  head record;
BEGIN
  IF current_setting('transaction_isolation') NOT LIKE 'read %' THEN RETURN 0; END IF;
  PERFORM pg_advisory_xact_lock_shared(hashtext('nest-a2a queue "a2a"'), hashtext(of_agent || '/' || of_skill));
  SELECT * INTO head FROM (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = of_agent AND q.skill = of_skill
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) h;
  RETURN 1 + greatest(head.turn,
    least(
      (SELECT turn FROM "a2a".task WHERE agent = of_agent AND skill = of_skill AND run_state = 'queued'
        AND (turn, queued_at) >= (head.turn, head.queued_at) ORDER BY turn, queued_at LIMIT 1),
      (SELECT turn FROM "a2a".task WHERE held_by = limit_key AND turn >= head.turn ORDER BY turn LIMIT 1)),
    (SELECT turn FROM "a2a".task WHERE CASE WHEN is_retry THEN '' ELSE coalesce(tenant, owner) END = lane AND agent = of_agent AND skill = of_skill
      AND run_state IN ('queued', 'held') AND turn > head.turn ORDER BY turn DESC LIMIT 1));
END $function$;

CREATE OR REPLACE FUNCTION a2a.post_signals_v3(ids uuid[], on_topics text[], keys uuid[], bodies text[], max_count integer, max_bytes integer, shift_ms double precision, locking text)
 RETURNS TABLE(place integer, result text, agent text, skill text)
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  task "a2a".task;
  waking uuid[] := '{}';
BEGIN
  -- An open transaction of the app's may have inserted the same key.
  IF locking = 'skip' THEN SET LOCAL lock_timeout = '10ms'; END IF;
  FOR n IN 1..cardinality(ids) LOOP
    IF locking = 'skip' THEN
      SELECT * INTO task FROM "a2a".task t WHERE t.id = ids[n] FOR NO KEY UPDATE SKIP LOCKED;
      CONTINUE WHEN NOT FOUND;
    ELSIF locking = 'wait' THEN SELECT * INTO task FROM "a2a".task t WHERE t.id = ids[n] FOR NO KEY UPDATE;
    ELSE SELECT * INTO task FROM "a2a".task t WHERE t.id = ids[n];
    END IF;
    place := n; agent := task.agent; skill := task.skill; result := NULL;
    IF task.id IS NULL THEN
      result := 'missing';
    ELSIF keys[n] IS NOT NULL THEN
      SELECT 'repeated' INTO result FROM "a2a".inbox WHERE dedup_key = keys[n];
    END IF;
    IF result IS NULL AND task.state <> ALL('{TASK_STATE_SUBMITTED,TASK_STATE_WORKING,TASK_STATE_INPUT_REQUIRED,TASK_STATE_AUTH_REQUIRED}')
      AND NOT (task.state = 'TASK_STATE_FAILED' AND coalesce(task.undo, 'owed') = 'owed') THEN
      result := 'ended';
    END IF;
    IF result IS NULL THEN
      result := "a2a".make_room(task.id, "a2a".content_bytes(bodies[n]), max_count, max_bytes);
    END IF;
    IF result IS NULL THEN
      INSERT INTO "a2a".inbox (task_id, is_taken, at, state, topic, dedup_key, body)
      VALUES (task.id, false, clock_timestamp() + shift_ms * interval '1 ms',
        CASE WHEN locking = 'none' THEN 'new' ELSE 'told' END, on_topics[n], keys[n], bodies[n])
      ON CONFLICT (dedup_key) WHERE dedup_key IS NOT NULL DO NOTHING;
      result := CASE WHEN NOT FOUND THEN 'repeated' WHEN task.run_state = 'running' THEN 'running'
        WHEN locking <> 'none' AND task.run_state = 'asleep' AND on_topics[n] = ANY(task.topics) THEN 'queued'
        ELSE 'stored' END;
      IF result = 'queued' THEN waking := waking || task.id; END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
  IF waking <> '{}' THEN UPDATE "a2a".task t SET run_state = 'queued', queued_at = now(), due_at = NULL, topics = NULL, waits = NULL,
      turn = "a2a".next_turn(t.agent, t.skill, CASE WHEN false THEN '' ELSE coalesce(t.tenant, t.owner) END, coalesce(t.concurrency_key, t.rate_key)) WHERE t.id = ANY(waking); END IF;
END $function$;

CREATE OR REPLACE FUNCTION a2a.read_log(of_task uuid, after integer, upto integer, hidden text[], shown_from integer, without_files boolean)
 RETURNS text
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  IF upto - after <= 8 THEN
    RETURN (SELECT coalesce(string_agg(CASE WHEN seq < shown_from AND kind <> 'artifact' AND head IS NOT NULL THEN head
      WHEN without_files AND lean IS NOT NULL THEN lean ELSE "a2a".entry_json(kind, head, body) END, ',' || chr(10) ORDER BY seq), '') FROM "a2a".event WHERE task_id = of_task AND seq > after AND seq <= upto
    AND kind <> ALL(hidden) AND true);
  END IF;
  RETURN (WITH placed AS (
    SELECT seq, kind, head, lean, body,
      max(seq) FILTER (WHERE NOT (kind = 'artifact' AND head IS NOT NULL) AND kind NOT IN ('step', 'progress', 'used'))
        OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) AS stretch
    FROM "a2a".event WHERE task_id = of_task AND seq > after AND seq <= upto
    AND kind <> ALL(hidden) AND true
  )
  SELECT coalesce(string_agg(entry, ',' || chr(10) ORDER BY seq), '') FROM (
    SELECT seq, CASE WHEN seq < shown_from AND kind <> 'artifact' AND head IS NOT NULL THEN head
      WHEN without_files AND lean IS NOT NULL THEN lean ELSE "a2a".entry_json(kind, head, body) END COLLATE "C" AS entry FROM placed WHERE NOT (kind = 'artifact' AND head IS NOT NULL)
    UNION ALL
    SELECT max(seq), '{"head":' || head COLLATE "C" || ',"text":"' || string_agg(body, '' ORDER BY seq)
      || '","mergedBytes":' || (count(*) - 1) * octet_length(head COLLATE "C") || '}'
    FROM placed WHERE kind = 'artifact' AND head IS NOT NULL GROUP BY stretch, head COLLATE "C"
  ) entries);
END $function$;

CREATE OR REPLACE FUNCTION a2a.read_past_rounds(of_task uuid, spans integer[], after integer, upto integer, hidden text[], shown_from integer)
 RETURNS text
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  parts text[] := '{}';
  rounds_from integer;
  rounds_upto integer;
BEGIN
  FOR n IN 2..cardinality(spans) - 1 BY 2 LOOP
    rounds_from := greatest(spans[n], after, 256);
    rounds_upto := least(spans[n + 1], upto);
    CONTINUE WHEN rounds_from >= rounds_upto;
    parts := parts || "a2a".read_log(of_task, after, rounds_from, hidden, shown_from, false)
      || "a2a".read_shown(of_task, rounds_from, rounds_upto, hidden, shown_from, false);
    after := rounds_upto;
  END LOOP;
  parts := parts || "a2a".read_log(of_task, after, upto, hidden, shown_from, false);
  RETURN array_to_string(array_remove(parts, ''), ',' || chr(10));
END $function$;

CREATE OR REPLACE FUNCTION a2a.read_shown(of_task uuid, after integer, upto integer, hidden text[], shown_from integer, without_files boolean)
 RETURNS text
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  IF upto - after <= 8 THEN
    RETURN (SELECT coalesce(string_agg(CASE WHEN seq < shown_from AND kind <> 'artifact' AND head IS NOT NULL THEN head
      WHEN without_files AND lean IS NOT NULL THEN lean ELSE "a2a".entry_json(kind, head, body) END, ',' || chr(10) ORDER BY seq), '') FROM "a2a".event WHERE task_id = of_task AND seq + 0 > after AND seq + 0 <= upto
    AND kind <> ALL(hidden) AND seq > 256 AND kind NOT IN ('step', 'looped')
  AND (kind <> 'artifact' OR head IS NULL OR head LIKE '%"loop":%'));
  END IF;
  RETURN (WITH placed AS (
    SELECT seq, kind, head, lean, body,
      max(seq) FILTER (WHERE NOT (kind = 'artifact' AND head IS NOT NULL) AND kind NOT IN ('step', 'progress', 'used'))
        OVER (ORDER BY seq + 0 ROWS UNBOUNDED PRECEDING) AS stretch
    FROM "a2a".event WHERE task_id = of_task AND seq + 0 > after AND seq + 0 <= upto
    AND kind <> ALL(hidden) AND seq > 256 AND kind NOT IN ('step', 'looped')
  AND (kind <> 'artifact' OR head IS NULL OR head LIKE '%"loop":%')
  )
  SELECT coalesce(string_agg(entry, ',' || chr(10) ORDER BY seq), '') FROM (
    SELECT seq, CASE WHEN seq < shown_from AND kind <> 'artifact' AND head IS NOT NULL THEN head
      WHEN without_files AND lean IS NOT NULL THEN lean ELSE "a2a".entry_json(kind, head, body) END COLLATE "C" AS entry FROM placed WHERE NOT (kind = 'artifact' AND head IS NOT NULL)
    UNION ALL
    SELECT max(seq), '{"head":' || head COLLATE "C" || ',"text":"' || string_agg(body, '' ORDER BY seq)
      || '","mergedBytes":' || (count(*) - 1) * octet_length(head COLLATE "C") || '}'
    FROM placed WHERE kind = 'artifact' AND head IS NOT NULL GROUP BY stretch, head COLLATE "C"
  ) entries);
END $function$;

CREATE OR REPLACE FUNCTION a2a.read_spans(of_task uuid, spans integer[], upto integer)
 RETURNS text
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  parts text[] := '{}';
BEGIN
  FOR n IN 1..cardinality(spans) BY 2 LOOP
    parts := parts || "a2a".read_log(of_task, spans[n], least(spans[n + 1], upto), '{}', NULL, false);
  END LOOP;
  RETURN array_to_string(array_remove(parts, ''), ',' || chr(10));
END $function$;

CREATE OR REPLACE FUNCTION a2a.room_under(of_key text, most integer, clock timestamp with time zone)
 RETURNS integer
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  head record;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('nest-a2a limits "a2a"'));
  IF of_key LIKE 'rate:%' THEN
    RETURN most - (SELECT count(*) FROM "a2a".rate_start WHERE key = of_key AND until > clock);
  END IF;
  SELECT * INTO head FROM (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = split_part(split_part(of_key, ':', 2), '/', 1) AND q.skill = split_part(split_part(of_key, ':', 2), '/', 2)
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) h;
  RETURN most - (SELECT count(*) FROM (SELECT FROM "a2a".task
    WHERE concurrency_key = of_key AND run_state = 'running' AND turn >= head.turn ORDER BY turn) runs);
END $function$;

CREATE OR REPLACE FUNCTION a2a.settle_posts(ids uuid[], written uuid[], changes text, shift_ms double precision)
 RETURNS boolean
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  c record;
  queued boolean := false;
BEGIN
  FOR c IN SELECT ids[place] AS id, x.* FROM json_to_recordset(changes::json)
    AS x(place integer, taken bigint[], passed bigint[], notifies uuid, topics text[])
    WHERE ids[place] = ANY(written)
  LOOP
    IF c.passed IS NOT NULL THEN
      UPDATE "a2a".inbox SET state = 'passed'
      WHERE task_id = c.id AND NOT is_taken AND id = ANY(c.passed) AND state <> 'passed';
    END IF;
    IF c.taken IS NOT NULL THEN PERFORM "a2a".use_posts(c.id, c.taken); END IF;
    IF c.notifies IS NOT NULL THEN
      INSERT INTO "a2a".inbox (task_id, is_taken, at, topic, body)
      SELECT t.id, false, clock_timestamp() + shift_ms * interval '1 ms', 'child:' || c.id, 'null'
      FROM "a2a".task t WHERE t.id = c.notifies FOR KEY SHARE;
    END IF;
    IF c.topics IS NOT NULL AND EXISTS (
      SELECT FROM "a2a".inbox WHERE task_id = c.id AND NOT is_taken AND state <> 'passed' AND topic = ANY(c.topics)
    ) THEN
      UPDATE "a2a".task t SET run_state = 'queued', queued_at = now(), due_at = NULL, topics = NULL, waits = NULL,
      turn = "a2a".next_turn(t.agent, t.skill, CASE WHEN false THEN '' ELSE coalesce(t.tenant, t.owner) END, coalesce(t.concurrency_key, t.rate_key)) WHERE t.id = c.id;
      queued := true;
    END IF;
  END LOOP;
  RETURN queued;
END $function$;

CREATE OR REPLACE FUNCTION a2a.span_bytes(of_task uuid, spans integer[], upto integer)
 RETURNS bigint
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  bytes bigint := 0;
BEGIN
  FOR n IN 1..cardinality(spans) BY 2 LOOP
    bytes := bytes + (SELECT coalesce(sum(octet_length(body)), 0) FROM "a2a".event
      WHERE task_id = of_task AND seq > spans[n] AND seq <= least(spans[n + 1], upto));
  END LOOP;
  RETURN bytes;
END $function$;

CREATE OR REPLACE FUNCTION a2a.stop_backend(pid integer, is_whole boolean)
 RETURNS boolean
 LANGUAGE plpgsql
AS $function$
DECLARE
  earlier text := current_setting('role');
  one text;
BEGIN
  FOREACH one IN ARRAY ARRAY[earlier, 'none'] LOOP
    BEGIN
      PERFORM set_config('role', one, true);
      PERFORM CASE WHEN is_whole THEN pg_terminate_backend(pid) ELSE pg_cancel_backend(pid) END;
      PERFORM set_config('role', earlier, true);
      RETURN true;
    EXCEPTION WHEN insufficient_privilege THEN NULL;
    END;
  END LOOP;
  RETURN false;
END $function$;

CREATE OR REPLACE FUNCTION a2a.usage_below(of_task uuid)
 RETURNS TABLE(id uuid, body text)
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  RETURN QUERY WITH RECURSIVE below AS (
    SELECT t.id FROM "a2a".task t WHERE t.parent_id = of_task UNION ALL
    SELECT child.id FROM below b, LATERAL (SELECT t.id FROM "a2a".task t WHERE t.parent_id = b.id OFFSET 0) child
  ) SELECT b.id, used.body FROM below b,
    LATERAL (SELECT e.body FROM "a2a".event e WHERE e.task_id = b.id AND e.kind = 'used' OFFSET 0) used;
END $function$;

CREATE OR REPLACE FUNCTION a2a.use_posts(of_task uuid, ids bigint[])
 RETURNS void
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
BEGIN
  WITH dropped AS (
    DELETE FROM "a2a".inbox WHERE task_id = of_task AND NOT is_taken AND id = ANY(ids) AND dedup_key IS NULL
  )
  UPDATE "a2a".inbox SET is_taken = true, state = 'told', body = ''
  WHERE task_id = of_task AND NOT is_taken AND id = ANY(ids) AND dedup_key IS NOT NULL;
END $function$;

CREATE OR REPLACE FUNCTION a2a.wake_tasks_v3(skills text, shift_ms double precision, OUT "hasMore" boolean, OUT "isReady" boolean, OUT "dueInMs" double precision, OUT "nowMs" double precision)
 RETURNS record
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
DECLARE
  clock timestamptz := clock_timestamp() + shift_ms * interval '1 ms';
  posted uuid[] := ARRAY(SELECT task_id FROM "a2a".inbox WHERE state = 'new' LIMIT 2000);
  locked uuid[];
BEGIN
  "hasMore" := false;
  IF posted <> '{}' THEN
    locked := ARRAY(SELECT id FROM "a2a".task WHERE id = ANY(posted) FOR NO KEY UPDATE SKIP LOCKED);
    "hasMore" := cardinality(posted) = 2000 OR NOT locked @> posted;
    WITH told AS (
      UPDATE "a2a".inbox SET state = 'told' WHERE task_id = ANY(locked) AND NOT is_taken AND state = 'new'
      RETURNING task_id, topic
    )
    UPDATE "a2a".task t SET due_at = least(t.due_at, clock + CASE WHEN p.of_children THEN (
      SELECT count(*) * interval '2 ms' FROM (
        SELECT FROM "a2a".task c WHERE c.parent_id = t.id AND c.state = ANY('{TASK_STATE_SUBMITTED,TASK_STATE_WORKING,TASK_STATE_INPUT_REQUIRED,TASK_STATE_AUTH_REQUIRED}') LIMIT 750
      ) open
    ) ELSE interval '0' END)
    FROM (
      SELECT task_id, array_agg(topic) AS topics, bool_and(topic LIKE 'child:%') AS of_children
      FROM told GROUP BY task_id
    ) p
    WHERE t.id = ANY(locked) AND t.id = p.task_id AND t.run_state = 'asleep' AND t.topics && p.topics COLLATE "default";
  END IF;

  locked := ARRAY(SELECT id FROM "a2a".task WHERE due_at <= clock
    ORDER BY due_at LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED);
  IF locked <> '{}' THEN
    UPDATE "a2a".task t SET run_state = 'queued', queued_at = coalesce(t.queued_at, now()),
      due_at = NULL, held_by = NULL, topics = NULL, waits = NULL,
      turn = CASE WHEN t.run_state = 'asleep' THEN "a2a".next_turn(t.agent, t.skill, CASE WHEN false THEN '' ELSE coalesce(t.tenant, t.owner) END, coalesce(t.concurrency_key, t.rate_key)) ELSE t.turn END
    WHERE t.id = ANY(locked);
  END IF;

  locked := ARRAY(SELECT t.id FROM json_to_recordset(skills::json) AS k(agent text, skill text), LATERAL (
    SELECT id FROM "a2a".task WHERE agent = k.agent AND skill = k.skill AND run_state = 'queued' AND turn = 0
    ORDER BY queued_at LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED) t);
  IF locked <> '{}' THEN
    UPDATE "a2a".task t SET turn = "a2a".next_turn(t.agent, t.skill, CASE WHEN t.is_retry THEN '' ELSE coalesce(t.tenant, t.owner) END, coalesce(t.concurrency_key, t.rate_key)) WHERE t.id = ANY(locked);
    "hasMore" := "hasMore" OR cardinality(locked) >= 1000;
  END IF;

  "isReady" := EXISTS (
    SELECT FROM json_to_recordset(skills::json) AS k(agent text, skill text), LATERAL (SELECT coalesce(q.turn, 0) AS turn, coalesce(q.queued_at, '-infinity') AS queued_at FROM (SELECT) one LEFT JOIN (
      SELECT q.turn, q.queued_at FROM "a2a".queue_head q WHERE q.agent = k.agent AND q.skill = k.skill
      ORDER BY q.turn DESC, q.queued_at DESC LIMIT 1) q ON true OFFSET 0) head, LATERAL (
      SELECT FROM "a2a".task t WHERE t.agent = k.agent AND t.skill = k.skill AND t.run_state = 'queued'
        AND (t.turn, t.queued_at) >= (head.turn, head.queued_at) ORDER BY t.turn, t.queued_at LIMIT 1
    ) ready
    WHERE NOT EXISTS (SELECT FROM "a2a".paused_skill p WHERE p.agent = k.agent AND p.skill = k.skill));
  "nowMs" := extract(epoch FROM clock_timestamp()) * 1000;
  "dueInMs" := (SELECT extract(epoch FROM due_at) * 1000 - "nowMs" - shift_ms FROM "a2a".task
    WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1);
END $function$;

CREATE OR REPLACE FUNCTION a2a.write_tasks_v3(ids uuid[], changes text, kinds text[], body_text text, heads text, leans text, tags uuid[], lease_ms integer, shift_ms double precision, in_transaction boolean, has_posts boolean, gives_leases boolean, owes_events boolean)
 RETURNS TABLE(places json, notes json, queued boolean)
 LANGUAGE plpgsql
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET enable_sort TO 'off'
 SET jit TO 'off'
AS $function$
#variable_conflict use_column
DECLARE
  bodies text[] := string_to_array(body_text, chr(10));
  head_of text[] := string_to_array(heads, chr(10), '');
  lean_of text[] := string_to_array(leans, chr(10), '');
  written uuid[];
  paused text[];
  has_listeners boolean := EXISTS (SELECT FROM "a2a".listener);
BEGIN
  IF gives_leases THEN paused := ARRAY(SELECT agent || '/' || skill FROM "a2a".paused_skill); END IF;
  WITH changed AS (
    UPDATE "a2a".task t SET
      seq = t.seq + c.count,
      status_seq = coalesce(t.seq + c.status_at, t.status_seq),
      state = coalesce(c.state, t.state),
      updated_at = coalesce(CASE WHEN c.at NOT BETWEEN statement_timestamp() - interval '1 s' AND statement_timestamp() + interval '1 s'
        THEN date_trunc('milliseconds', statement_timestamp()) ELSE c.at END, t.updated_at),
      block_code = CASE WHEN c.status_at IS NULL THEN t.block_code ELSE c.block_code END,
      failure = CASE WHEN c.status_at IS NULL THEN t.failure ELSE c.failure END,
      run_state = c.run_state,
      is_retry = c.is_retry,
      lease = c.holder,
      leased_at = CASE WHEN c.holder IS NOT NULL AND c.lease IS NULL THEN now() ELSE t.leased_at END,
      lease_expires_at = CASE WHEN c.holder IS NOT NULL THEN now() + lease_ms * interval '1 ms' END,
      queued_at = CASE WHEN c.run_state = 'queued' THEN now() END,
      turn = CASE WHEN c.run_state = 'queued' OR (c.holder IS NOT NULL AND c.lease IS NULL AND t.concurrency_key IS NOT NULL) THEN "a2a".next_turn(t.agent, t.skill, CASE WHEN c.is_retry THEN '' ELSE coalesce(t.tenant, t.owner) END, coalesce(t.concurrency_key, t.rate_key)) ELSE t.turn END,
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
    WHERE t.id = ids[c.place] AND t.seq = c.seq AND t.lease IS NOT DISTINCT FROM c.lease
      AND (in_transaction OR c.follows IS NULL OR NOT (t.attached OR c.attaches IS TRUE))
      AND (owes_events OR CASE WHEN has_listeners AND c.is_event
        THEN "a2a".listeners_of(t.agent, t.skill, c.state) END IS NULL)
      AND (c.lease IS NOT NULL OR c.holder IS NULL OR t.agent || '/' || t.skill <> ALL(paused))
    RETURNING c.place, c.first, c.first + c.count - 1 AS last, t.id, t.seq - c.count AS base,
      t.watched, t.attached, t.undo, CASE WHEN has_listeners AND c.is_event
        THEN "a2a".listeners_of(t.agent, t.skill, c.state) END AS listeners,
      CASE WHEN (c.holder IS NULL OR c.follows) AND (t.in_order OR coalesce(t.concurrency_key, t.rate_key) IS NOT NULL)
        THEN array_remove(ARRAY[t.concurrency_key, CASE WHEN c.lease IS NULL THEN t.rate_key END,
          CASE WHEN t.in_order THEN 'task:' || t.id END], NULL) END AS lines_left
  ), logged AS (
    INSERT INTO "a2a".event (task_id, seq, kind, body, head, lean, tag)
    SELECT id, base + n - first + 1, kinds[n], bodies[n], head_of[n], lean_of[n], tags[n]
    FROM (SELECT id, base, first, generate_series(first, last) AS n FROM changed) numbered
  )
  SELECT array_to_json(array_agg(place)), array_agg(id),
    json_agg(json_build_object('place', place, 'watched', watched, 'attached', attached, 'undo', undo,
      'linesLeft', lines_left, 'listeners', listeners))
      FILTER (WHERE watched OR attached OR num_nonnulls(undo, lines_left, listeners) > 0)
  INTO places, written, notes FROM changed;
  IF has_posts THEN queued := "a2a".settle_posts(ids, written, changes, shift_ms); END IF;
  RETURN NEXT;
END $function$;
