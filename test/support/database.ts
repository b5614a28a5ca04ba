import { randomBytes } from 'node:crypto';
import { describe } from '@jest/globals';
import { ENCRYPTION_KEY } from './encryption-key.js';

export const databaseUrl = process.env.TEST_DATABASE_URL;

/** For a suite that needs a Postgres server. Without one it is skipped, and the set-up says why. */
export const describeOnPostgres = databaseUrl ? describe : describe.skip;

/** The options for a schema that nothing else uses. */
export function freshStore() {
  return {
    database: databaseUrl ? { url: databaseUrl } : { embedded: 'memory://' },
    schema: `t_${randomBytes(6).toString('hex')}`,
    encryptionKey: ENCRYPTION_KEY,
    ...(process.env.TEST_ENCRYPT_CONTENT && { encryptContent: true }),
  };
}
