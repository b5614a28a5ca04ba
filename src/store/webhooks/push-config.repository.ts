import { Injectable } from '@nestjs/common';
import { derivedId } from '../../lib/ids.js';
import type { ProtocolVersion } from '../../protocol/model.js';
import type { TaskPushNotificationConfig } from '../../protocol/operations.js';
import { Database, type Sql, type Transaction } from '../connection/database.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import { SecretBox } from '../encryption/secret-box.js';
import { PushConfigEntity, type PushConfigRow } from '../entities.js';
import { markAttached, type TaskRow } from '../task/task-row.js';

export interface StoredPushConfig {
  config: TaskPushNotificationConfig & { id: string; taskId: string };
  /** The version that registered it, which is the version of its webhook's body. */
  version: ProtocolVersion;
}

/**
 * The fields of a config that are encrypted. With `encryptContent` the URL is among them, since its
 * path or its query may hold anything.
 */
type Secrets = Partial<Pick<TaskPushNotificationConfig, 'token' | 'authentication' | 'url'>>;

/** Webhook configs. A caller's request must give the task as a scoped read found it. */
@Injectable()
export class PushConfigRepository {
  constructor(
    private readonly database: Database,
    private readonly box: SecretBox,
    private readonly cipher: ContentCipher,
  ) {}

  async save(tx: Transaction, task: TaskRow, { config, version }: StoredPushConfig): Promise<void> {
    const { id, url, token, authentication } = config;
    const isHidden = this.cipher.encrypts(task.id);
    const secrets: Secrets = { token, authentication, url: isHidden ? url : undefined };
    const sealed = this.box.seal('webhook', task.id, secrets);
    // The column then has the origin and a hash. That is enough for operators, who see only the
    // origin, and for the limits on each receiver.
    const shown = isHidden ? `${new URL(url).origin}/${this.cipher.hash(task.id, url)}` : url;
    const row = { taskId: task.id, id, version, url: shown, sealed };
    await markAttached(tx, this.database.schema, task.id);
    await tx.orm((orm) => orm.upsert(PushConfigEntity, row, ['taskId', 'id']));
  }

  /** The id of a config that is named after its URL. It stays the same when the keys change. */
  async idFor(sql: Sql, taskId: string, url: string): Promise<string> {
    const plain = derivedId(url);
    const [known] = await sql.query<{ id: string }>(
      `SELECT id FROM ${this.database.schema}.push_config WHERE task_id = $1 AND id = ANY($2)`,
      [taskId, this.cipher.spellingsOf(plain)],
    );
    return known?.id ?? this.cipher.hash(taskId, plain);
  }

  /** Gives other tasks the webhooks that this one has. */
  async copy(tx: Transaction, from: TaskRow, to: TaskRow[]): Promise<void> {
    if (to.length === 0) return;
    const rows = await tx.orm((orm) =>
      orm.find(PushConfigEntity, { where: { taskId: from.id }, order: { position: 'ASC' } }),
    );
    for (const row of rows) {
      const stored = await this.open(row);
      for (const task of to) await this.save(tx, task, stored);
    }
  }

  /** In order of registration. */
  async list(task: TaskRow): Promise<StoredPushConfig[]> {
    const rows = await this.database.orm((orm) =>
      orm.find(PushConfigEntity, { where: { taskId: task.id }, order: { position: 'ASC' } }),
    );
    return Promise.all(rows.map((row) => this.open(row)));
  }

  async find(task: Pick<TaskRow, 'id'>, id: string): Promise<StoredPushConfig | undefined> {
    const where = { taskId: task.id, id };
    const row = await this.database.orm((orm) => orm.findOneBy(PushConfigEntity, where));
    return row ? this.open(row) : undefined;
  }

  count(tx: Transaction, task: TaskRow): Promise<number> {
    return tx.orm((orm) => orm.countBy(PushConfigEntity, { taskId: task.id }));
  }

  /** Its deliveries go with it. */
  async delete(tx: Transaction, task: TaskRow, id: string): Promise<void> {
    await tx.orm((orm) => orm.delete(PushConfigEntity, { taskId: task.id, id }));
  }

  private async open({
    taskId,
    id,
    url,
    version,
    sealed,
  }: PushConfigRow): Promise<StoredPushConfig> {
    return {
      version,
      config: { id, taskId, url, ...(await this.box.open<Secrets>('webhook', taskId, sealed)) },
    };
  }
}
