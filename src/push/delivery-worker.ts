import { Logger } from '@nestjs/common';
import type { Attributes, Counter } from '@opentelemetry/api';
import { DecryptionError } from '../lib/decryption-error.js';
import { isUnavailable } from '../lib/unavailable.js';
import type { Hints } from '../store/connection/hints.js';
import type { JobQueue } from '../store/jobs/job-queue.js';
import { JobWorker, type JobOutcome, type JobWorkerOptions } from '../store/jobs/job-worker.js';
import type {
  DeliveryJob,
  DeliveryRepository,
  OwedDelivery,
} from '../store/webhooks/delivery.repository.js';

const CONCURRENCY = 2048;

/** A try that failed, with how long the receiver asked us to stay away. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly retryInMs?: number,
  ) {
    super(message);
  }
}

/** `'not here'` leaves a delivery to another replica, and `'unwanted'` drops it. Neither is a try. */
export type Delivered = 'delivered' | 'not here' | 'unwanted';

interface DeliveryWorkerOptions extends Omit<JobWorkerOptions, 'concurrency'> {
  /** Counts the tries, with these attributes beside their agent and outcome. */
  attempts: Counter;
  attributes?: Attributes;
}

/** Delivers what is owed to webhooks or to a listener, each task's in order, and records each try. */
export abstract class DeliveryWorker extends JobWorker<DeliveryJob> {
  constructor(
    jobs: JobQueue,
    hints: Hints,
    private readonly deliveries: DeliveryRepository,
    private readonly settings: DeliveryWorkerOptions,
  ) {
    super(jobs, hints, { ...settings, concurrency: CONCURRENCY });
  }

  /** Throws if the try fails. */
  protected abstract deliver(delivery: OwedDelivery, stopping: AbortSignal): Promise<Delivered>;

  protected async handle(job: DeliveryJob, stopping: AbortSignal): Promise<JobOutcome> {
    const delivery = await this.deliveries.nextInSeries(job.deliveryId);
    if (!delivery) return 'done';
    const retryAt = await this.deliveries.backsOffUntil(delivery);
    if (retryAt) return { retryAt };
    let delivered: Delivered;
    try {
      delivered = await this.deliver(delivery, stopping);
    } catch (error) {
      // A missing key does not count as a try, so the delivery is not given up however long the key
      // is away.
      if (error instanceof DecryptionError) {
        await this.deliveries.recordUndecrypted(delivery, error);
        throw error;
      }
      if (stopping.aborted || isUnavailable(error)) return 'retry';
      const { message, code } = error as NodeJS.ErrnoException;
      if (!(await this.record(delivery, message || code || 'The request failed.'))) return 'done';
      const retryInMs = error instanceof DeliveryError ? error.retryInMs : undefined;
      return retryInMs ? { retryInMs } : 'retry';
    }
    if (delivered === 'not here') return 'elsewhere';
    if (delivered === 'unwanted') {
      await this.deliveries.drop(delivery.id);
      // The dropped delivery's own job will find nothing, so this one goes on to the next in line.
      return this.handle(job, stopping);
    }
    return (await this.record(delivery)) ? 'retry' : 'done';
  }

  /** Resolves to whether the delivery is still owed. */
  private async record(delivery: OwedDelivery, failure?: string): Promise<boolean> {
    const { id, taskId, agent } = delivery;
    const { attempts, attributes } = this.settings;
    const state = await this.deliveries.recordAttempt(delivery, failure);
    if (state) attempts.add(1, { ...attributes, 'a2a.agent': agent, 'a2a.delivery.state': state });
    if (state === 'dead') {
      new Logger('A2ADeliveries').warn(`The delivery ${id} of task ${taskId} is dead.`);
    }
    return state === 'pending';
  }
}
