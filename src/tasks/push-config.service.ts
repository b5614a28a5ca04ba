import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { A2AError } from '../protocol/errors.js';
import type {
  ListTaskPushNotificationConfigsRequest,
  ListTaskPushNotificationConfigsResponse,
  TaskPushNotificationConfig,
  TaskPushNotificationConfigRef,
} from '../protocol/operations.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { Webhooks, type Webhook } from '../push/webhooks.js';
import { Database, type Sql } from '../store/connection/database.js';
import { PushConfigRepository } from '../store/webhooks/push-config.repository.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { TransactionHook } from '../store/task/task-change.js';
import { found, type Call } from './call.js';

type Config = TaskPushNotificationConfig;

/** The protocol's operations on webhook configs. */
@Injectable()
export class PushConfigService {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly configs: PushConfigRepository,
    private readonly webhooks: Webhooks,
  ) {}

  /** The `set` of 0.3 names a config with no id after its task, so a second replaces the first. */
  create(call: Call, config: Config & { taskId: string }): Promise<Config> {
    const defaultId = call.version === '0.3' ? config.taskId : randomUUID();
    this.check(call, config);
    return this.add(call, config.taskId, webhookOf(call, config, config.id ?? defaultId));
  }

  /** Checks a config that came with a send, and gives the work that stores it with the message. */
  inline(call: Call, config: Config): TransactionHook {
    this.check(call, config);
    return async (tx, task) => {
      const id = await this.inlineId(tx, task.id, config);
      return this.webhooks.register(tx, task, webhookOf(call, config, id));
    };
  }

  /** Adds the config of a repeated send, in case the first copy came without it. */
  async addIfNew(call: Call, taskId: string, config: Config): Promise<void> {
    this.check(call, config);
    const known = await this.all(call, taskId);
    const id = await this.inlineId(this.database, taskId, config);
    if (!known.some((one) => one.id === id))
      await this.add(call, taskId, webhookOf(call, config, id));
  }

  /** With no id, it gives the config that was set with none, or else the task's first. */
  async get(call: Call, { taskId, id }: { taskId: string; id?: string }): Promise<Config> {
    const all = await this.all(call, taskId);
    const config = all.find((one) => one.id === (id ?? taskId)) ?? (id ? undefined : all[0]);
    if (config) return config;
    throw new A2AError('TASK_NOT_FOUND', 'The task has no such push notification config.');
  }

  async list(
    call: Call,
    { taskId, pageSize, pageToken = '0' }: ListTaskPushNotificationConfigsRequest,
  ): Promise<ListTaskPushNotificationConfigsResponse> {
    const all = await this.all(call, taskId);
    if (!/^\d+$/.test(pageToken))
      throw invalidParams('pageToken', 'is not one that this server gave');
    const end = Number(pageToken) + (pageSize || all.length);
    const configs = all.slice(Number(pageToken), end);
    return end < all.length ? { configs, nextPageToken: String(end) } : { configs };
  }

  delete(call: Call, { taskId, id }: TaskPushNotificationConfigRef): Promise<void> {
    requirePush(call);
    return this.database.transaction(async (tx) => {
      await this.configs.delete(
        tx,
        found(await this.tasks.reader.lock(tx, call.owner, taskId)),
        id,
      );
    });
  }

  private add({ owner }: Call, taskId: string, webhook: Webhook): Promise<Config> {
    return this.database.transaction(async (tx) =>
      this.webhooks.register(tx, found(await this.tasks.reader.lock(tx, owner, taskId)), webhook),
    );
  }

  private async all(call: Call, taskId: string): Promise<Config[]> {
    requirePush(call);
    const stored = await this.configs.list(
      found(await this.tasks.reader.findRow(call.owner, taskId)),
    );
    return stored.map(({ config }) => config);
  }

  /**
   * The id for a config that came with a message. With none given it is made from the URL, so that
   * sending the config with each message still registers it once.
   */
  private async inlineId(sql: Sql, taskId: string, { id, url }: Config): Promise<string> {
    return id ?? this.configs.idFor(sql, taskId, url);
  }

  private check(call: Call, config: Config): void {
    requirePush(call);
    this.webhooks.checkUrl(config.url);
  }
}

function webhookOf({ version }: Call, config: Config, id: string): Webhook {
  return { version, config: { ...config, id } };
}

function requirePush({ agent }: Call): void {
  if (agent.options.capabilities?.pushNotifications !== false) return;
  throw new A2AError('PUSH_NOTIFICATION_NOT_SUPPORTED', 'This agent sends no push notifications.');
}
