import { getConstructionPlans, getMigrationPlans, PgBoss } from 'pg-boss';
import { MigrationExecutor, type DataSource } from 'typeorm';
import { MIGRATIONS } from '../../../migrations/index.js';
import type { ServerOptions } from '../../api/options.js';
import { connect, connectionSettings } from './data-source.js';
import { Pool } from './pool.js';
import { assertSupported } from './server-check.js';
import { MIGRATION_SETTINGS, withoutTimeouts } from './session-settings.js';

/** What a schema already has. */
interface Installed {
  /** The names of our migrations, if it has the table that lists them. */
  migrations?: string[];
  jobQueueVersion?: number;
}

const lockOf = (schema: string): string =>
  `SELECT pg_advisory_xact_lock(hashtext('nest-a2a:${schema}'))`;

/** Applies pending migrations in one transaction, under a lock, and returns their names. */
export async function runMigrations(dataSource: DataSource, schema: string): Promise<string[]> {
  await assertSupported(dataSource);
  // TypeORM leaves out the schema's name if the path begins with it, and we are about to change the path.
  Object.assign(dataSource.driver, { searchSchema: undefined });
  const runner = dataSource.createQueryRunner();
  try {
    // At a stricter level, a replica that had waited for the lock would not see the migrations that
    // its holder applied.
    return await runner.manager.transaction('READ COMMITTED', async () => {
      await runner.query(MIGRATION_SETTINGS.join('; '));
      await runner.query(lockOf(schema));
      // CREATE SCHEMA IF NOT EXISTS needs a right on the database even when the schema is there.
      const found: unknown[] = await runner.query('SELECT FROM pg_namespace WHERE nspname = $1', [
        schema,
      ]);
      if (found.length === 0) await runner.query(`CREATE SCHEMA "${schema}"`);
      const applied = await new MigrationExecutor(dataSource, runner).executePendingMigrations();
      return applied.map(({ name }) => name);
    });
  } finally {
    await runner.release();
  }
}

/** Brings our tables and the job queue's up to date, with no app running. */
export function migrateApart(server: string | ServerOptions, schema: string): Promise<string[]> {
  return connected(server, schema, async (dataSource) => {
    const applied = await runMigrations(dataSource, schema);
    const pool = new Pool(dataSource, undefined);
    const boss = new PgBoss({
      db: { executeSql: (text, values) => pool.execute(withoutTimeouts(text), values) },
      schema,
      createSchema: false,
      supervise: false,
      schedule: false,
      registerInstance: false,
    });
    await boss.start().finally(() => boss.stop({ graceful: false, close: false }));
    return applied;
  });
}

/** `why` says why this replica does not migrate. */
export async function assertMigrated(
  dataSource: DataSource,
  schema: string,
  why: string,
): Promise<void> {
  await assertSupported(dataSource);
  if (pendingAfter(await installedIn(dataSource, schema)).length === 0) return;
  throw new Error(
    `The schema "${schema}" has pending migrations, and ${why}. ` +
      `Run "npx nest-a2a migrate --schema ${schema}".`,
  );
}

/** A script that does what `migrateApart` would do to that database. It changes nothing there. */
export function pendingScript(server: string | ServerOptions, schema: string): Promise<string> {
  return connected(server, schema, async (dataSource) => {
    await assertSupported(dataSource);
    return migrationScript(schema, await installedIn(dataSource, schema));
  });
}

/** A script that brings a schema up to date: by default a new one. */
export function migrationScript(schema: string, installed: Installed = {}): string {
  const script = ownScript(schema, installed) + jobQueueScript(schema, installed);
  return script || `-- The schema "${schema}" is up to date.\n`;
}

function ownScript(schema: string, installed: Installed): string {
  const s = `"${schema}"`;
  const pending = pendingAfter(installed);
  if (pending.length === 0) return '';
  const firstTime = [
    `CREATE SCHEMA IF NOT EXISTS ${s}`,
    `CREATE TABLE ${s}.migration (id serial PRIMARY KEY, "timestamp" bigint NOT NULL, name varchar NOT NULL)`,
  ];
  const statements = [
    'BEGIN',
    ...MIGRATION_SETTINGS,
    lockOf(schema),
    ...(installed.migrations ? [] : firstTime),
    ...pending.flatMap((Migration) => [
      ...new Migration().statements(s),
      `INSERT INTO ${s}.migration ("timestamp", name) VALUES (${Migration.name.slice(-13)}, '${Migration.name}')`,
    ]),
    'COMMIT',
  ];
  return statements.map((sql) => `${sql};\n\n`).join('');
}

function jobQueueScript(schema: string, { jobQueueVersion: version }: Installed): string {
  const construction = getConstructionPlans(schema);
  if (version === undefined) return `${construction}\n`;
  // pg-boss exports its latest version only in the statement that records it.
  const latest = Number(/version\(version\) VALUES \('(\d+)'\)/.exec(construction)?.[1]);
  return version >= latest ? '' : `${getMigrationPlans(schema, version)}\n`;
}

function pendingAfter({ migrations = [] }: Installed): typeof MIGRATIONS {
  return MIGRATIONS.filter(({ name }) => !migrations.includes(name));
}

async function installedIn(dataSource: DataSource, schema: string): Promise<Installed> {
  const rowsOf = <Row>(table: string): Promise<Row[] | undefined> =>
    dataSource
      .query<Row[]>(`SELECT * FROM "${schema}".${table}`)
      .catch((error: { code?: string }) => {
        if (error.code === '42P01') return undefined; // undefined_table
        throw error;
      });
  return {
    migrations: (await rowsOf<{ name: string }>('migration'))?.map(({ name }) => name),
    jobQueueVersion: (await rowsOf<{ version: number }>('version'))?.[0]?.version,
  };
}

async function connected<T>(
  server: string | ServerOptions,
  schema: string,
  use: (dataSource: DataSource) => Promise<T>,
): Promise<T> {
  const options = typeof server === 'string' ? { url: server } : server;
  const dataSource = await connect(schema, connectionSettings(options));
  return use(dataSource).finally(() => dataSource.destroy());
}
