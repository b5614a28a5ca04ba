import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import type { ServerOptions } from '../api/options.js';
import { DEFAULT_SCHEMA, SCHEMA_NAME, SCHEMA_NAME_RULE } from '../lib/config.js';
import { isJsonObject } from '../protocol/json.js';
import { describeError } from '../store/connection/errors.js';
import { migrateApart, migrationScript, pendingScript } from '../store/connection/migrator.js';

export async function migrate(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      url: { type: 'string' },
      schema: { type: 'string' },
      sql: { type: 'boolean' },
      database: { type: 'string' },
    },
  });
  const { schema = DEFAULT_SCHEMA } = values;
  if (!SCHEMA_NAME.test(schema)) throw new Error(`--schema must be ${SCHEMA_NAME_RULE}.`);
  const given = values.database === undefined ? undefined : await load(values.database);
  const server = { ...given, url: values.url ?? given?.url ?? process.env.DATABASE_URL };
  const isNamed = 'url' in values || given !== undefined;
  if (values.sql) return void process.stdout.write(await scriptFor(schema, server, isNamed));
  if (!server.url?.trim())
    throw new Error('Name the database with --url, --database or DATABASE_URL.');
  const applied = await migrateApart(server, schema);
  const lines = [
    ...applied.map((name) => `Applied ${name}.`),
    `The schema "${schema}" is up to date.`,
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
}

/**
 * Loads the options from a module, which can hold what no URL can, such as a function that gives
 * the password.
 */
async function load(file: string): Promise<ServerOptions> {
  type Exports = { database?: unknown; default?: Exports };
  const exports = (await import(pathToFileURL(resolve(file)).href)) as Exports;
  // What CommonJS exports is the default export.
  const found = exports.database ?? exports.default?.database;
  if (isJsonObject(found) && 'url' in found) return found as unknown as ServerOptions;
  throw new Error(`${file} must export "database", with the { url, ssl, password } of A2AModule.`);
}

async function scriptFor(schema: string, server: ServerOptions, isNamed: boolean): Promise<string> {
  if (!server.url?.trim()) return migrationScript(schema);
  try {
    return await pendingScript(server, schema);
  } catch (error) {
    if (isNamed) throw error;
    // A build may have DATABASE_URL and no way to reach it, so it gets the script for a new schema.
    // That is safe: on an existing schema the script fails.
    process.stderr.write(`${describeError(error)}\nThis is the script for a new schema.\n`);
    return migrationScript(schema);
  }
}
