import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { OutboundHttp } from '../lib/outbound-http.js';
import { A2AError } from '../protocol/errors.js';
import type { ProtocolVersion } from '../protocol/model.js';
import type { TaskPushNotificationConfig } from '../protocol/operations.js';
import { isSettled } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import type { Transaction } from '../store/connection/database.js';
import { DeliveryRepository } from '../store/webhooks/delivery.repository.js';
import { PushConfigRepository } from '../store/webhooks/push-config.repository.js';
import type { TaskRow } from '../store/task/task-row.js';

export interface Webhook {
  config: TaskPushNotificationConfig & { id: string };
  version: ProtocolVersion;
}

/** Checks and registers a task's webhook configs. */
@Injectable()
export class Webhooks {
  constructor(
    private readonly configs: PushConfigRepository,
    private readonly deliveries: DeliveryRepository,
    private readonly http: OutboundHttp,
    private readonly config: A2AConfig,
  ) {}

  checkUrl(url: string): void {
    const refusal = this.http.rules.refusal(url);
    if (refusal) throw invalidParams('the push notification url', refusal);
  }

  /**
   * Adds a config. The transaction must have locked the task's row, or the task could pause or end
   * meanwhile and the webhook miss that.
   */
  async register(
    tx: Transaction,
    task: TaskRow,
    { version, ...webhook }: Webhook,
  ): Promise<TaskPushNotificationConfig> {
    const config = { ...webhook.config, taskId: task.id };
    const limit = this.config.limits.pushConfigs;
    await this.configs.save(tx, task, { config, version });
    if ((await this.configs.count(tx, task)) > limit) {
      throw new A2AError(
        'INVALID_PARAMS',
        `The task is at its limit of ${limit} push notification configs (limits.pushConfigs).`,
      );
    }
    const line = { taskId: task.id, configId: config.id, listener: null };
    if (task.seq > 1) await this.deliveries.endBackOff(tx, line);
    if (isSettled(task.state)) await this.deliveries.enqueue(tx, task, config.id);
    return config;
  }
}
