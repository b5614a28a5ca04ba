import { Injectable } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { A2AConfig } from '../lib/config.js';
import { OutboundHttp } from '../lib/outbound-http.js';
import { contextOf, currentTrace, inSpan, meter, type TraceCarrier } from '../lib/telemetry.js';
import { openingOf } from '../log/entries.js';
import { snapshotOf } from '../log/snapshot.js';
import type { ProtocolVersion } from '../protocol/model.js';
import { v03 } from '../protocol/v03/codec.js';
import { Hints } from '../store/connection/hints.js';
import { JobQueue } from '../store/jobs/job-queue.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { DeliveryRepository, type OwedDelivery } from '../store/webhooks/delivery.repository.js';
import { PushConfigRepository } from '../store/webhooks/push-config.repository.js';
import { DeliveryWorker, type Delivered } from './delivery-worker.js';
import { postWebhook } from './post-webhook.js';
import { WebhookBodies } from './webhook-bodies.js';

/** All that is kept of a task while its webhook is in flight. */
interface Payload {
  body: Buffer;
  trace: TraceCarrier | undefined;
}

/** Sends the webhooks that are owed. */
@Injectable()
export class WebhookSender extends DeliveryWorker {
  private readonly bodies = new WebhookBodies<Payload | undefined>();

  constructor(
    jobs: JobQueue,
    hints: Hints,
    deliveries: DeliveryRepository,
    private readonly configs: PushConfigRepository,
    private readonly tasks: TaskRepository,
    private readonly http: OutboundHttp,
    private readonly config: A2AConfig,
  ) {
    super(jobs, hints, deliveries, {
      queue: 'webhooks',
      attempts: meter().createCounter('a2a.webhook.attempts', {
        unit: '{attempt}',
        description: 'Tries to deliver a webhook, by the state that they left it in.',
      }),
    });
  }

  /** It sends nothing if the config or the task has been deleted, and the delivery with it. */
  protected async deliver(delivery: OwedDelivery, signal: AbortSignal): Promise<Delivered> {
    const { id, taskId, configId, seq, bytes } = delivery;
    const webhook = await this.configs.find({ id: taskId }, configId as string);
    if (!webhook) return 'unwanted';
    const wanted = {
      key: `${taskId} ${seq} ${webhook.version}`,
      origin: new URL(webhook.config.url).origin,
      bytes,
      make: () => this.payloadOf(delivery, webhook.version),
    };
    await this.bodies.use(wanted, signal, async (payload) => {
      if (!payload) return;
      const span = {
        kind: SpanKind.CLIENT,
        parent: contextOf(payload.trace),
        attributes: { 'a2a.task.id': taskId, 'a2a.delivery.id': id },
      };
      await inSpan('a2a.webhook', span, () =>
        postWebhook(this.http, webhook, {
          headers: { ...currentTrace(), 'X-A2A-Delivery-Id': id },
          body: payload.body,
          timeoutMs: this.config.push.timeoutMs,
          signal,
        }),
      );
    });
    return 'delivered';
  }

  private async payloadOf(
    { taskId, seq }: OwedDelivery,
    version: ProtocolVersion,
  ): Promise<Payload | undefined> {
    const task = await this.tasks.reader.findAt(taskId, seq);
    if (!task) return undefined;
    const snapshot = snapshotOf(task);
    const json = JSON.stringify(version === '0.3' ? v03.encodeTask(snapshot) : { task: snapshot });
    return { body: Buffer.from(json), trace: openingOf(task.log).trace };
  }
}
