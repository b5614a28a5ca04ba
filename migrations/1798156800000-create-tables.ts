import { SqlMigration } from './sql-migration.js';

export class CreateTables1798156800000 extends SqlMigration {
  statements(s: string): string[] {
    return [...tasks(s), ...counts(s), ...webhooks(s), ...operations(s)];
  }
}

// Users' content is JSON in `text` columns: `jsonb` refuses \u0000 and lone surrogates, while
// JSON.stringify escapes both.
const tasks = (s: string): string[] => [
  `CREATE TABLE ${s}.task (
  id uuid PRIMARY KEY,
  dedup_key uuid,
  lease uuid,
  lease_until timestamptz,
  queued_at timestamptz,
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL,
  seq integer NOT NULL,
  watched boolean NOT NULL DEFAULT false,
  attached boolean NOT NULL DEFAULT false,
  state text COLLATE "C" NOT NULL,
  agent text COLLATE "C" NOT NULL,
  skill text COLLATE "C" NOT NULL,
  caller_id text COLLATE "C" NOT NULL,
  owner text COLLATE "C" NOT NULL,
  context_id text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05)`,
  `CREATE UNIQUE INDEX task_dedup ON ${s}.task (dedup_key) WHERE dedup_key IS NOT NULL`,
  `CREATE INDEX task_by_caller ON ${s}.task (caller_id, agent, state, updated_at, id)`,
  `CREATE INDEX task_by_state ON ${s}.task (state, updated_at, id)`,
  `CREATE INDEX task_by_context ON ${s}.task (context_id, created_at)`,
  `CREATE INDEX task_queued ON ${s}.task (agent, skill, queued_at) WHERE queued_at IS NOT NULL`,
  // No foreign key: checking one for each streamed chunk costs as much as storing the chunk.
  `CREATE TABLE ${s}.event (
  task_id uuid NOT NULL,
  at timestamptz NOT NULL DEFAULT now(),
  seq integer NOT NULL,
  kind text NOT NULL,
  body text NOT NULL,
  PRIMARY KEY (task_id, seq)
)`,
  `CREATE FUNCTION ${s}.delete_task_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM ${s}.event WHERE task_id = OLD.id;
  RETURN NULL;
END $$`,
  `CREATE TRIGGER delete_events AFTER DELETE ON ${s}.task
FOR EACH ROW EXECUTE FUNCTION ${s}.delete_task_events()`,
  `CREATE TABLE ${s}.credential (
  task_id uuid NOT NULL REFERENCES ${s}.task ON DELETE CASCADE,
  suspension_id uuid NOT NULL,
  sealed text NOT NULL,
  PRIMARY KEY (task_id, suspension_id)
)`,
  `CREATE TABLE ${s}.replica (
  id uuid PRIMARY KEY,
  alive_until timestamptz NOT NULL,
  skills text[] NOT NULL
)`,
];

// How many tasks each owner has in each state; the owner '' stands for all of them. Each connection
// adds to rows of its own (`slot`), so that writers never wait for one another.
const counts = (s: string): string[] => {
  const added = 'SELECT owner, agent, state, 1 AS n FROM added';
  const removed = 'SELECT owner, agent, state, -1 AS n FROM removed';
  const trigger = (operation: string, tables: string, changes: string): string[] => [
    `CREATE FUNCTION ${s}.count_${operation}() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO ${s}.task_count AS c (owner, agent, state, slot, n)
  SELECT coalesce(owner, ''), agent, state, pg_backend_pid(), sum(n)
  FROM (${changes}) changes
  GROUP BY GROUPING SETS ((agent, state, owner), (agent, state)) HAVING sum(n) <> 0
  ON CONFLICT (owner, agent, state, slot) DO UPDATE SET n = c.n + excluded.n;
  RETURN NULL;
END $$`,
    `CREATE TRIGGER count_${operation} AFTER ${operation.toUpperCase()} ON ${s}.task
REFERENCING ${tables} FOR EACH STATEMENT EXECUTE FUNCTION ${s}.count_${operation}()`,
  ];
  return [
    `CREATE TABLE ${s}.task_count (
  owner text COLLATE "C" NOT NULL,
  agent text COLLATE "C" NOT NULL,
  state text COLLATE "C" NOT NULL,
  slot integer NOT NULL,
  n bigint NOT NULL,
  PRIMARY KEY (owner, agent, state, slot)
) WITH (fillfactor = 50)`,
    `CREATE INDEX task_count_unmerged ON ${s}.task_count (slot) WHERE slot <> 0`,
    ...trigger('insert', 'NEW TABLE AS added', added),
    ...trigger(
      'update',
      'NEW TABLE AS added OLD TABLE AS removed',
      `${added} UNION ALL ${removed}`,
    ),
    ...trigger('delete', 'OLD TABLE AS removed', removed),
  ];
};

const webhooks = (s: string): string[] => [
  `CREATE TABLE ${s}.push_config (
  task_id uuid NOT NULL REFERENCES ${s}.task ON DELETE CASCADE,
  id text NOT NULL,
  position bigserial,
  version text NOT NULL,
  url text NOT NULL,
  sealed text NOT NULL,
  PRIMARY KEY (task_id, id)
)`,
  `CREATE TABLE ${s}.delivery (
  id uuid PRIMARY KEY,
  task_id uuid NOT NULL,
  config_id text NOT NULL,
  seq integer NOT NULL,
  task_state text NOT NULL,
  state text NOT NULL DEFAULT 'pending',
  attempts integer NOT NULL DEFAULT 0,
  last_error text,
  created_at timestamptz NOT NULL DEFAULT now(),
  queued_at timestamptz NOT NULL DEFAULT now(),
  attempted_at timestamptz,
  FOREIGN KEY (task_id, config_id) REFERENCES ${s}.push_config ON DELETE CASCADE
)`,
  `CREATE INDEX delivery_by_config ON ${s}.delivery (task_id, config_id)`,
  `CREATE INDEX delivery_undelivered ON ${s}.delivery (state, id) WHERE state <> 'delivered'`,
];

const operations = (s: string): string[] => [
  `CREATE TABLE ${s}.audit (
  id bigserial PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  actor text NOT NULL,
  action text NOT NULL,
  task_id uuid,
  details text NOT NULL
)`,
  `CREATE INDEX audit_by_task ON ${s}.audit (task_id, id)`,
];
