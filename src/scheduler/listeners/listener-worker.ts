import { Logger } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import type { Listener } from '../../agents/listener-registry.js';
import type { TaskEvent } from '../../api/task-event.js';
import { abortable } from '../../lib/abortable.js';
import { inCleanContext } from '../../lib/clean-context.js';
import { toStoredError } from '../../lib/stored-error.js';
import { contextOf, inSpan, meter, type TraceCarrier } from '../../lib/telemetry.js';
import { openingOf } from '../../log/entries.js';
import { eventFieldsOf } from '../../log/task-event.js';
import { DeliveryError, DeliveryWorker, type Delivered } from '../../push/delivery-worker.js';
import type { Hints } from '../../store/connection/hints.js';
import type { JobQueue } from '../../store/jobs/job-queue.js';
import type { TaskRepository } from '../../store/task/task.repository.js';
import type { DeliveryRepository, OwedDelivery } from '../../store/webhooks/delivery.repository.js';
import { queueOf } from '../../store/webhooks/listener.repository.js';
import type { RunContext } from '../runs/run-context.js';
import { eventInCall } from './event-in-call.js';

/** A tenant's whole share of a worker. The events of one fetch share their reads and writes. */
const BATCH_SIZE = 256;

const logger = new Logger('A2AListeners');

/** What the workers of a replica's listeners share. */
export interface ListenerHost {
  jobs: JobQueue;
  hints: Hints;
  deliveries: DeliveryRepository;
  tasks: TaskRepository;
  context: RunContext;
  graceMs: number;
  /** Whether the listener of this id takes the event on another replica, whose filter differs. */
  isHeardElsewhere(id: string, delivery: OwedDelivery): Promise<boolean>;
}

/** Calls one listener with the events that are owed to it. */
export class ListenerWorker extends DeliveryWorker {
  constructor(
    private readonly listener: Listener,
    private readonly host: ListenerHost,
  ) {
    super(host.jobs, host.hints, host.deliveries, {
      queue: queueOf(listener.id),
      graceMs: host.graceMs,
      batchSize: BATCH_SIZE,
      attributes: { 'a2a.listener': listener.id },
      attempts: meter().createCounter('a2a.listener.attempts', {
        unit: '{attempt}',
        description: 'Calls of a listener, by the state that they left its event in.',
      }),
    });
  }

  protected async deliver(delivery: OwedDelivery, stopping: AbortSignal): Promise<Delivered> {
    const { listener, host } = this;
    if (!hears(listener, delivery)) {
      return (await host.isHeardElsewhere(listener.id, delivery)) ? 'not here' : 'unwanted';
    }
    const read = await this.read(delivery);
    if (!read) return 'unwanted';
    stopping.throwIfAborted();
    try {
      await this.call(read.event, read.trace, stopping);
      return 'delivered';
    } catch (error) {
      if (stopping.aborted) throw error;
      const { name, message, stack } = toStoredError(error);
      logger.error(`${listener.name} failed for task ${delivery.taskId}: ${message}`, stack);
      // The error is wrapped, so that an outage which the listener met is not taken for one of our
      // database.
      throw new DeliveryError(`${name}: ${message}`);
    }
  }

  /**
   * Reads the event. It is separate from the call, so that the log is not kept in memory while a
   * listener hangs.
   */
  private async read(
    delivery: OwedDelivery,
  ): Promise<{ event: TaskEvent; trace: TraceCarrier | undefined } | undefined> {
    const { id, taskId, agent, skill, taskState: state, seq } = delivery;
    const task = await this.host.tasks.reader.findAt(taskId, seq, 'messages');
    if (!task) return undefined;
    const event: TaskEvent = { id, taskId, agent, skill, state, ...eventFieldsOf(task.log) };
    if (task.parentId) event.parentId = task.parentId;
    return { event, trace: openingOf(task.log).trace };
  }

  /** Calls the listener. If it ignores its signal, it is no longer waited for. */
  private async call(
    event: TaskEvent,
    trace: TraceCarrier | undefined,
    stopping: AbortSignal,
  ): Promise<void> {
    const { listener, host } = this;
    const { id, taskId, agent, skill, caller } = event;
    const controller = new AbortController();
    const { signal } = controller;
    const stop = (): void => controller.abort(new Error('The replica is shutting down.'));
    const timer = setTimeout(() => {
      const late = `It did not return within ${listener.timeoutMs} ms (timeoutMs).`;
      controller.abort(new DOMException(late, 'TimeoutError'));
    }, listener.timeoutMs);
    stopping.addEventListener('abort', stop);
    const span = {
      kind: SpanKind.CONSUMER,
      parent: contextOf(trace),
      attributes: { 'a2a.task.id': taskId, 'a2a.delivery.id': id, 'a2a.listener': listener.id },
    };
    const inContext = (): Promise<void> =>
      host.context.enter({ taskId, agent, skill, caller }, () =>
        eventInCall.run(id, () => listener.call(event, { signal })),
      );
    try {
      await inCleanContext(() =>
        inSpan('a2a.listener', span, () => abortable(inContext(), signal)),
      );
    } finally {
      clearTimeout(timer);
      stopping.removeEventListener('abort', stop);
    }
  }
}

function hears({ agent, skill, states }: Listener, delivery: OwedDelivery): boolean {
  return (
    (agent ?? delivery.agent) === delivery.agent &&
    (skill ?? delivery.skill) === delivery.skill &&
    (states?.includes(delivery.taskState) ?? true)
  );
}
