import { Injectable } from '@nestjs/common';
import type { Message } from '../protocol/model.js';
import { Database, type Transaction } from './connection/database.js';
import { SecretBox } from './encryption/secret-box.js';
import { CredentialEntity, type CredentialRow } from './entities.js';
import { markAttached } from './task/task-row.js';

type CredentialKey = Omit<CredentialRow, 'sealed'>;

/** The answers to `requireAuth`, kept apart from the log so that they can be erased. */
@Injectable()
export class CredentialRepository {
  constructor(
    private readonly database: Database,
    private readonly box: SecretBox,
  ) {}

  async save(tx: Transaction, key: CredentialKey, answer: Message): Promise<void> {
    const row = { ...key, sealed: this.box.seal('credential', key.taskId, answer) };
    await markAttached(tx, this.database.schema, key.taskId);
    await tx.orm((orm) => orm.upsert(CredentialEntity, row, ['taskId', 'suspensionId']));
  }

  async find(key: CredentialKey): Promise<Message | undefined> {
    const row = await this.database.orm((orm) => orm.findOneBy(CredentialEntity, key));
    return row ? this.box.open<Message>('credential', key.taskId, row.sealed) : undefined;
  }

  async erase(tx: Transaction, taskId: string): Promise<void> {
    await tx.orm((orm) => orm.delete(CredentialEntity, { taskId }));
  }
}
