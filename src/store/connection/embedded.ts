import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { Logger } from '@nestjs/common';
import lockfile from 'proper-lockfile';
import { loadOptionalPeer } from '../../lib/optional-peer.js';
import { EmbeddedClient } from './embedded-client.js';

const IN_MEMORY = 'memory://';
const logger = new Logger('A2ADatabase');

export interface EmbeddedDatabase {
  /** Stands in for `pg` as TypeORM's driver. */
  driver: object;
  close(): Promise<void>;
}

export async function openEmbedded(folder: string): Promise<EmbeddedDatabase> {
  const { PGlite } = await loadOptionalPeer<typeof import('@electric-sql/pglite')>(
    '@electric-sql/pglite',
    'database.embedded',
  );
  const unlock = folder === IN_MEMORY ? undefined : await lock(folder);
  try {
    const dataDir = unlock ? join(folder, 'data') : IN_MEMORY;
    if (!existsSync(dataDir))
      logger.log('Creating the embedded database, which takes some seconds.');
    const pglite = await PGlite.create(dataDir);
    return {
      driver: { Pool: poolClassOf(pglite) },
      close: () => pglite.close().finally(unlock),
    };
  } catch (error) {
    await unlock?.();
    throw error;
  }
}

/** Two processes on one folder would lose commits silently. A killed one's lock goes stale. */
async function lock(folder: string): Promise<() => Promise<void>> {
  await mkdir(folder, { recursive: true });
  const lockfilePath = join(folder, 'lock');
  if (existsSync(lockfilePath))
    logger.warn(`Waiting for the embedded database in "${folder}", which another process locked.`);
  try {
    return await lockfile.lock(folder, {
      lockfilePath,
      stale: 10_000,
      update: 1000,
      retries: { retries: 48, factor: 1, minTimeout: 250 },
    });
  } catch (cause) {
    throw new Error(
      `The embedded database in "${folder}" is in use by another process. ` +
        'Stop that one, or use "database.url" to run several.',
      { cause },
    );
  }
}

/**
 * As much of `pg.Pool` as we and TypeORM use. It lends PGlite's one session to one user at a time,
 * whichever DataSource they come through.
 */
function poolClassOf(pglite: PGlite): new () => EventEmitter {
  let turn = Promise.resolve();
  const client = new EmbeddedClient(pglite);
  return class extends EventEmitter {
    connect(use: (error: null, client: EventEmitter, release: () => void) => void): void {
      turn = turn.then(
        // PGlite never yields to the event loop by itself, and a busy run would starve HTTP.
        () => new Promise((release) => setImmediate(use, null, client, () => release())),
      );
    }

    end(done: () => void): void {
      void turn.then(done);
    }
  };
}
