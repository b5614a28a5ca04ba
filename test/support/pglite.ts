// What `@electric-sql/pglite` means under Jest. Creating a database takes PGlite ten times as long as
// loading one, so a run creates one empty database, and the others start as copies of it. The tests'
// child processes use PGlite as it is.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { PGlite as Real } from '../../node_modules/@electric-sql/pglite/dist/index.js';
import { built } from './build.js';

const TEMPLATE = built('pglite.tar');

async function emptyDatabase() {
  if (!existsSync(TEMPLATE)) {
    const pglite = await Real.create();
    const dump = await pglite.dumpDataDir('none').finally(() => pglite.close());
    // Another worker may look for it meanwhile, and must not find half of it.
    writeFileSync(`${TEMPLATE}.${process.pid}`, await dump.bytes());
    renameSync(`${TEMPLATE}.${process.pid}`, TEMPLATE);
  }
  return new Blob([readFileSync(TEMPLATE)]);
}

export const PGlite = {
  create: async (dataDir = 'memory://') =>
    Real.create(dataDir, existsSync(dataDir) ? {} : { loadDataDir: await emptyDatabase() }),
};
