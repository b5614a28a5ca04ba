import { describe, it } from '@jest/globals';
import { pgBouncer } from '../../support/replicas/pgbouncer.js';
import { databaseUrl } from '../../support/database.js';

export { startPgBouncer } from '../../support/replicas/pgbouncer.js';

/** `describe` for a suite that needs PgBouncer. With none, it is skipped, or fails where CI is set. */
export function describeWithPgBouncer(name, suite) {
  if (pgBouncer && databaseUrl) return describe(name, suite);
  const missing = `${pgBouncer ? 'Postgres' : 'pgbouncer'} is not installed`;
  if (process.env.CI) {
    return it(name, () => Promise.reject(new Error(`CI allows no skip, and ${missing}.`)));
  }
  process.stderr.write(`Skipped "${name}": ${missing}.\n`);
  describe.skip(name, suite);
}
