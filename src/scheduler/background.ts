import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { WebhookSender } from '../push/webhook-sender.js';
import { CacheSweeper } from './cache-sweeper.js';
import { Housekeeping } from './housekeeping.js';
import { DelegationCanceler } from './jobs/delegation-canceler.js';
import { DelegationWorker } from './jobs/delegation-worker.js';
import { RunMetrics } from './run-metrics.js';
import { LeaseKeeper } from './lease-keeper.js';
import { Listeners } from './listeners/listeners.js';
import { PauseWatch } from './pause-watch.js';
import { RunDispatcher } from './run-dispatcher.js';
import { RunRecovery } from './run-recovery.js';
import { Runner } from './runs/runner.js';

interface Worker {
  start(): void | Promise<void>;
  stop(): Promise<void>;
}

/** Starts and stops all that a replica does in the background. */
@Injectable()
export class Background {
  /** The workers that bring this replica work. They stop before the drain. */
  private readonly sources: Worker[];
  /** The workers that keep going during the drain. */
  private readonly services: Worker[];

  constructor(
    private readonly runner: Runner,
    private readonly listeners: Listeners,
    dispatcher: RunDispatcher,
    leases: LeaseKeeper,
    recovery: RunRecovery,
    webhooks: WebhookSender,
    cancellations: DelegationCanceler,
    delegations: DelegationWorker,
    metrics: RunMetrics,
    housekeeping: Housekeeping,
    sweeper: CacheSweeper,
    pauses: PauseWatch,
    config: A2AConfig,
  ) {
    const writes = !config.isReadOnly;
    const works = writes && config.runs.concurrency > 0;
    this.sources = works ? [dispatcher, cancellations, delegations] : [];
    this.services = [
      ...(works ? [leases, webhooks] : []),
      ...(writes ? [recovery, housekeeping, pauses] : []),
      metrics,
      sweeper,
    ];
  }

  /** Starts the workers that run none of the app's code. */
  async start(): Promise<void> {
    for (const worker of this.services) await worker.start();
  }

  /** From now on the replica runs skills, and calls listeners. */
  async takeWork(): Promise<void> {
    this.runner.open();
    this.listeners.start();
    for (const worker of this.sources) await worker.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.sources.map((worker) => worker.stop()));
    await Promise.all([this.runner.drain(), this.listeners.stop()]);
    await Promise.all(this.services.map((worker) => worker.stop()));
  }
}
