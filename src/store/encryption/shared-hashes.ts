import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { A2AConfig } from '../../lib/config.js';
import { timeOrderedId } from '../../lib/ids.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { isContention } from '../connection/errors.js';
import { ContentCipher } from './content-cipher.js';
import { Hasher } from './hasher.js';
import { rehashTasks } from './rehash-tasks.js';

const RETRY_MS = 1000;

interface HashSecret {
  id: string;
  /** In base64. */
  value: string;
}

const UNKEYED = new Hasher();

/**
 * Keys the hashes by which tasks are compared with one another: of a repeated send, of a group of
 * failures, and of a limit's `per`. With no key, anyone with a dump could test guesses at the content.
 *
 * All replicas must agree on these, whatever their options are. So the secret is the store's: the
 * first replica with `encryptContent` makes it, and it is kept under every key that a replica has
 * listed, so a rotation changes no hash. A replica without the option uses it too, once it exists.
 */
@Injectable()
export class SharedHashes {
  /** The hasher for new rows. */
  current = UNKEYED;
  /** The hashers under which an earlier copy of a send may have been stored. */
  earlier: Hasher[] = [];
  /** Whether another replica may yet make a secret that this one would have to use. */
  mayChange: boolean;
  private readonly table: string;

  constructor(
    private readonly database: Database,
    private readonly cipher: ContentCipher,
    private readonly config: A2AConfig,
  ) {
    this.table = `${database.schema}.hash_secret`;
    this.mayChange = cipher.keys.length > 0;
  }

  /** At start-up, before any task is written. */
  async load(): Promise<void> {
    if (!this.mayChange) return;
    let secrets = await this.refresh(this.database);
    if (this.config.isReadOnly) return;
    while (this.cipher.isOn && secrets.length === 0) {
      await this.tryToMake();
      secrets = await this.refresh(this.database);
    }
    for (const secret of secrets) await this.store(this.database, secret);
  }

  /**
   * Reads the secrets that this replica can open, the oldest first. There are several only if a
   * replica has started with none of the keys that the store had.
   */
  async refresh(sql: Sql): Promise<HashSecret[]> {
    const rows = await sql.query<{ id: string; keyId: string; sealed: string }>(
      `SELECT id, key_id AS "keyId", sealed FROM ${this.table} ORDER BY id`,
    );
    const values = new Map<string, string>();
    for (const { id, keyId, sealed } of rows) {
      const value = this.cipher.keys.find((key) => key.id === keyId)?.open(placeOf(id), sealed);
      if (value) values.set(id, value);
    }
    const [current, ...later] = [...values.values()].map((value) => new Hasher(value));
    if (current) [this.current, this.earlier] = [current, [UNKEYED, ...later]];
    if (rows.length > 0) this.mayChange = false;
    return [...values].map(([id, value]) => ({ id, value }));
  }

  private async tryToMake(): Promise<void> {
    try {
      await this.database.transaction((tx) => this.make(tx));
    } catch (error) {
      if (!isContention((error as Error).cause)) throw error;
      new Logger('A2AEncryption').warn(
        'Turning "encryptContent" on must wait for an open transaction to end.',
      );
      await sleep(RETRY_MS);
    }
  }

  /**
   * Makes the store's secret. A replica without a secret takes a shared lock on this table whenever
   * it makes a task. So the exclusive lock here waits for the tasks that are being made with
   * unkeyed hashes, and no more are made after it.
   */
  private async make(tx: Transaction): Promise<void> {
    await tx.query(`SET LOCAL lock_timeout = '500ms'`);
    await tx.query(`LOCK ${this.table} IN EXCLUSIVE MODE`);
    if ((await this.refresh(tx)).length > 0) return;
    const isFirst = (await tx.query(`SELECT FROM ${this.table}`)).length === 0;
    const secret = { id: timeOrderedId(), value: randomBytes(32).toString('base64') };
    await this.store(tx, secret);
    if (isFirst) await rehashTasks(tx, this.database.schema, new Hasher(secret.value));
  }

  private async store(sql: Sql, { id, value }: HashSecret): Promise<void> {
    const { keys } = this.cipher;
    await sql.query(
      `INSERT INTO ${this.table} (id, key_id, sealed)
       SELECT $1, * FROM unnest($2::text[], $3::text[]) ORDER BY 2 ON CONFLICT DO NOTHING`,
      [id, keys.map((key) => key.id), keys.map((key) => key.seal(placeOf(id), value))],
    );
  }
}

function placeOf(id: string): Buffer {
  return Buffer.from(`hash secret ${id}`);
}
