import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from '../../scripts/compile.mjs';

export default async function setUp() {
  const build = (process.env.TEST_BUILD = compile());
  process.once('exit', () => rmSync(build, { recursive: true, force: true }));
  process.env.MASTRA_TELEMETRY_DISABLED = process.env.DO_NOT_TRACK = '1';
  // The tests' child processes load the same modules, which Node 22 and later then compile only once.
  process.env.NODE_COMPILE_CACHE ??= join(build, 'cache');
  if (process.env.TEST_DATABASE_URL) return;

  const { Postgres, findPostgres } = await import(
    pathToFileURL(join(build, 'test/support/postgres.js')).href
  );
  if (findPostgres()) {
    globalThis.postgres = await Postgres.create({
      fsync: 'off',
      full_page_writes: 'off',
      max_connections: 500,
    });
    process.env.TEST_DATABASE_URL = globalThis.postgres.url;
  } else if (process.env.CI) {
    throw new Error('CI allows no skipped suite, and Postgres is not installed.');
  } else {
    console.warn(
      '\nPostgres is not installed and TEST_DATABASE_URL is not set: the tests run on PGlite, ' +
        'and the suites that need several processes on one database are skipped.',
    );
  }
}
