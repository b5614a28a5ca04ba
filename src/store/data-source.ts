import pg from 'pg';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { MIGRATIONS } from '../../migrations/index.js';
import type { DatabaseOptions } from '../common/options.js';
import { ENTITIES } from './entities.js';

export type PostgresOptions = Extract<DataSourceOptions, { type: 'postgres' }>;

/** How to reach Postgres, without what a host's own DataSource maps or runs there. */
export function connectionSettings(
  database: Exclude<DatabaseOptions, { embedded: string }>,
): Partial<PostgresOptions> {
  if (!('options' in database)) return { url: database.url?.trim(), poolSize: database.poolSize };
  const host = database.options as PostgresOptions;
  const {
    url,
    host: hostname,
    port,
    username,
    password,
    database: name,
    ssl,
  } = host.replication?.master ?? host;
  const { extra, poolSize } = host;
  return { url, host: hostname, port, username, password, database: name, ssl, extra, poolSize };
}

export function createDataSource(schema: string, settings: Partial<PostgresOptions>): DataSource {
  return new DataSource({
    type: 'postgres',
    driver: pg,
    applicationName: 'nest-a2a',
    connectTimeoutMS: 5000,
    installExtensions: false,
    schema,
    entities: ENTITIES,
    migrations: MIGRATIONS,
    migrationsTableName: 'migration',
    ...settings,
  });
}
