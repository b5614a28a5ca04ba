import { Injectable, Logger } from '@nestjs/common';
import { ListenerRegistry } from '../../agents/listener-registry.js';
import { A2AConfig } from '../../lib/config.js';
import { BackgroundLoop } from '../../lib/background-loop.js';
import { Hints } from '../../store/connection/hints.js';
import { JobQueue } from '../../store/jobs/job-queue.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { DeliveryRepository } from '../../store/webhooks/delivery.repository.js';
import { ListenerRepository, queueOf } from '../../store/webhooks/listener.repository.js';
import { RunContext } from '../runs/run-context.js';
import { FilterCheck } from './filter-check.js';
import { ListenerWorker, type ListenerHost } from './listener-worker.js';

const SWEEP_MS = 30_000;

/** Tells the other replicas of this one's listeners, calls them, and gives up on those that no replica has. */
@Injectable()
export class Listeners {
  private readonly logger = new Logger('A2AListeners');
  private readonly sweeper = new BackgroundLoop('A2AListeners', SWEEP_MS, () => this.sweep());
  private readonly host: ListenerHost;
  private workers: ListenerWorker[] = [];

  constructor(
    private readonly registry: ListenerRegistry,
    private readonly filters: FilterCheck,
    private readonly rows: ListenerRepository,
    private readonly jobs: JobQueue,
    private readonly hints: Hints,
    private readonly config: A2AConfig,
    deliveries: DeliveryRepository,
    tasks: TaskRepository,
    context: RunContext,
  ) {
    const isHeardElsewhere: ListenerHost['isHeardElsewhere'] = (id, delivery) => {
      // The other filter may be that of a replica which has just been replaced.
      this.sweeper.wake();
      return rows.hears(id, delivery, delivery.taskState);
    };
    const graceMs = config.runs.shutdownGraceMs;
    this.host = { jobs, hints, deliveries, tasks, context, graceMs, isHeardElsewhere };
  }

  /**
   * Registers this replica's listeners, after which every replica records events for them. Call it
   * before this replica changes any task.
   */
  async subscribe(): Promise<void> {
    for (const listener of this.registry.listeners) await this.filters.assertKnown(listener);
    for (const { id } of this.registry.listeners) await this.jobs.createOrdered(queueOf(id));
    await this.register();
  }

  start(): void {
    if (this.config.isReadOnly) return;
    this.sweeper.start();
    this.workers = this.registry.listeners.map((one) => new ListenerWorker(one, this.host));
    for (const worker of this.workers) worker.start();
  }

  /**
   * Lets the calls in progress finish within the grace period. The event of one that does not is
   * delivered again.
   */
  async stop(): Promise<void> {
    await Promise.all([this.sweeper.stop(), ...this.workers.map((worker) => worker.stop())]);
  }

  private async register(): Promise<void> {
    const { listeners } = this.registry;
    if (listeners.length === 0) return;
    await this.rows.register(this.hints.replicaId, listeners);
  }

  private async sweep(): Promise<void> {
    // This replica may have been taken for dead, and its rows deleted.
    await this.register();
    await this.rows.sweep();
    for (const id of await this.rows.giveUpOrphans()) {
      this.logger.warn(
        `No replica has had the listener "${id}" for a day, so its events are dead until they are resent. If it was removed, forget it in the console.`,
      );
    }
  }
}
