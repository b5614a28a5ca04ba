import { Injectable, Logger } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { A2AConfig } from '../lib/config.js';
import { OutboundHttp } from '../lib/outbound-http.js';
import { contextOf, currentTrace, inSpan, meter, type TraceCarrier } from '../lib/telemetry.js';
import { isUnavailable } from '../lib/unavailable.js';
import { openingOf } from '../log/entries.js';
import { snapshotOf } from '../log/snapshot.js';
import type { ProtocolVersion } from '../protocol/model.js';
import { v03 } from '../protocol/v03/codec.js';
import { Hints } from '../store/connection/hints.js';
import { JobQueue } from '../store/jobs/job-queue.js';
import { JobWorker, type JobOutcome } from '../store/jobs/job-worker.js';
import { TaskRepository } from '../store/task/task.repository.js';
import {
  DeliveryRepository,
  type DeliveryJob,
  type OwedDelivery,
} from '../store/webhooks/delivery.repository.js';
import { PushConfigRepository } from '../store/webhooks/push-config.repository.js';
import { postWebhook, RefusedError } from './post-webhook.js';
import { WebhookBodies } from './webhook-bodies.js';

const CONCURRENCY = 2048;

/** All that is kept of a task while its webhook is in flight. */
interface Payload {
  body: Buffer;
  trace: TraceCarrier | undefined;
}

/** Sends the webhooks that are owed, and records each try. */
@Injectable()
export class WebhookSender extends JobWorker<DeliveryJob> {
  private readonly attempts = meter().createCounter('a2a.webhook.attempts', {
    unit: '{attempt}',
    description: 'Tries to deliver a webhook, by the state that they left it in.',
  });

  private readonly bodies = new WebhookBodies<Payload | undefined>();

  constructor(
    jobs: JobQueue,
    hints: Hints,
    private readonly deliveries: DeliveryRepository,
    private readonly configs: PushConfigRepository,
    private readonly tasks: TaskRepository,
    private readonly http: OutboundHttp,
    private readonly config: A2AConfig,
  ) {
    super(jobs, hints, { queue: 'webhooks', concurrency: CONCURRENCY });
  }

  protected async handle(job: DeliveryJob, stopping: AbortSignal): Promise<JobOutcome> {
    const delivery = await this.deliveries.nextInLine(job.deliveryId);
    if (!delivery) return 'done';
    let failure: string | undefined;
    let retryInMs: number | undefined;
    try {
      await this.send(delivery, stopping);
    } catch (error) {
      if (stopping.aborted || isUnavailable(error)) return 'retry';
      const { message, code } = error as NodeJS.ErrnoException;
      failure = message || code || 'The request failed.';
      if (error instanceof RefusedError) ({ retryInMs } = error);
    }
    const { id, taskId, agent } = delivery;
    const state = await this.deliveries.recordAttempt(id, failure);
    if (state) this.attempts.add(1, { 'a2a.agent': agent, 'a2a.delivery.state': state });
    if (state === 'dead') {
      new Logger('A2AWebhooks').warn(`The delivery ${id} of task ${taskId} is dead.`);
    }
    if (state !== 'pending') return 'done';
    return retryInMs ? { retryInMs } : 'retry';
  }

  /** It sends nothing if the config or the task has been deleted, and the delivery with it. */
  private async send(delivery: OwedDelivery, signal: AbortSignal): Promise<void> {
    const { id, taskId, configId, seq, bytes } = delivery;
    const webhook = await this.configs.find({ id: taskId }, configId);
    if (!webhook) return;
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
