import pg from 'pg';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { MIGRATIONS } from '../../../migrations/index.js';
import type { DatabaseOptions } from '../../api/options.js';
import { inCleanContext } from '../../lib/clean-context.js';
import { compact } from '../../protocol/json.js';
import { ENTITIES } from '../entities.js';
import { assertReadableUrl, clientConfigOf } from './credentials.js';
import { describeRefusal } from './errors.js';
import { PARSERS } from './parsers.js';

export type PostgresOptions = Extract<DataSourceOptions, { type: 'postgres' }>;

/** A pool's client class and config, for making a connection like its own outside it. */
export interface ClientFactory {
  Client: typeof pg.Client;
  clientConfig: pg.ClientConfig;
}

export function driverOf({ driver }: DataSource): ClientFactory {
  const { master } = driver as unknown as {
    master: { Client: typeof pg.Client; options: pg.ClientConfig };
  };
  return { Client: master.Client, clientConfig: master.options };
}

/** How to reach Postgres, without what a host's own DataSource maps or runs there. */
export function connectionSettings(
  database: Exclude<DatabaseOptions, { embedded: string }>,
): Partial<PostgresOptions> {
  if (!('options' in database))
    return { poolSize: database.poolSize, extra: clientConfigOf(database, 'database.url') };
  const lent = database.options as PostgresOptions;
  const { url, host, port, username, password, ssl, ...rest } = lent.replication?.master ?? lent;
  const { extra, poolSize, connectTimeoutMS, driver } = lent;
  const server = { url, host, port, username, password, ssl, database: rest.database };
  return compact({ ...server, extra, poolSize, connectTimeoutMS, driver });
}

/** A DataSource for our own tables. */
export function connect(schema: string, settings: Partial<PostgresOptions>): Promise<DataSource> {
  return openDataSource({
    applicationName: 'nest-a2a',
    connectTimeoutMS: 5000,
    schema,
    entities: ENTITIES,
    migrations: MIGRATIONS,
    migrationsTableName: 'migration',
    ...settings,
    extra: { ...settings.extra, types: PARSERS },
  });
}

export async function openDataSource(settings: Partial<PostgresOptions>): Promise<DataSource> {
  // Given the whole of `pg`, TypeORM would change to `pg-native` wherever that is installed.
  const { Pool } = (settings.driver ?? pg) as typeof pg;
  try {
    const source = new DataSource({
      type: 'postgres',
      installExtensions: false,
      ...settings,
      driver: { Pool: connectingCleanly(Pool) },
      extra: { keepAlive: true, ...settings.extra },
    });
    return await inCleanContext(() => source.initialize());
  } catch (cause) {
    assertReadableUrl(cause, 'database.url');
    throw new Error(`Cannot connect to Postgres (${describeRefusal(cause)}). Check "database".`, {
      cause,
    });
  }
}

/**
 * A pool that opens its connections in a clean async context. A socket keeps the context in which
 * it was opened, so its events would otherwise run as whichever tenant happened to open it.
 */
function connectingCleanly(Pool: typeof pg.Pool): unknown {
  return class extends (Pool as unknown as new () => { newClient(waiter: unknown): void }) {
    override newClient(waiter: unknown): void {
      inCleanContext(() => super.newClient(waiter));
    }
  };
}
