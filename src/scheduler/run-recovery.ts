import { Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { A2AConfig } from '../lib/config.js';
import { BackgroundLoop } from '../lib/background-loop.js';
import { encode } from '../log/entries.js';
import { Database } from '../store/connection/database.js';
import { Hints } from '../store/connection/hints.js';
import { ReceiptRepository } from '../store/receipt.repository.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { TaskChange } from '../store/task/task-change.js';
import { TaskChanges } from './changes/task-changes.js';
import { DeployWatch } from './deploy-watch.js';
import { leaseTickMs } from './lease-keeper.js';

/**
 * How many sweeps are skipped after an outage or a stall, so that live replicas can renew their
 * leases first.
 */
const HOLD_OFF = 3;

/**
 * Writes this replica's heartbeat, queues the tasks whose leases have run out, and drives
 * `DeployWatch`.
 */
@Injectable()
export class RunRecovery {
  private readonly logger = new Logger('A2ARecovery');
  private readonly sweeper: BackgroundLoop;
  /** A loop of its own, since the sweeper waits while the task table is locked. */
  private readonly announcer: BackgroundLoop;
  private holdOff = 0;

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly receipts: ReceiptRepository,
    private readonly deploys: DeployWatch,
    private readonly changes: TaskChanges,
    private readonly registry: AgentRegistry,
    private readonly hints: Hints,
    private readonly config: A2AConfig,
  ) {
    this.sweeper = new BackgroundLoop('A2ARecovery', leaseTickMs(config), () => this.sweep());
    this.announcer = new BackgroundLoop('A2ARecovery', leaseTickMs(config), () => this.announce());
  }

  async start(): Promise<void> {
    await this.announce();
    this.announcer.start();
    this.sweeper.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.announcer.stop(), this.sweeper.stop()]);
    await this.tasks.leases.withdraw(this.hints.replicaId).catch(() => {});
  }

  private announce(): Promise<void> {
    return this.tasks.leases.announce(this.hints.replicaId, this.registry.skills);
  }

  private async sweep(): Promise<void> {
    const started = performance.now();
    const expired = await this.tasks.leases.expiredIds().catch((error: unknown) => {
      this.holdOff = HOLD_OFF;
      throw error;
    });
    if (performance.now() - started > this.config.runs.leaseMs / 2) this.holdOff = HOLD_OFF;
    if (this.holdOff-- > 0) return;
    if (expired.length > 0) await this.requeue(expired);
    if (await this.deploys.sweep()) this.sweeper.wake();
  }

  private async requeue(ids: string[]): Promise<void> {
    let lost: string[] = [];
    const requeued = await this.database.transaction(async (tx) => {
      const changes = (await this.tasks.leases.lockExpired(tx, ids)).map(
        ({ outlived, ...task }): TaskChange => ({
          task,
          entries: [encode({ kind: 'interrupted', cause: outlived ? 'handover' : 'crash' })],
          next: { to: 'queue', crashed: !outlived },
        }),
      );
      lost = changes.map(({ task }) => task.lease as string);
      return this.changes.applyIn(tx, changes);
    });
    for (const { id } of requeued) this.logger.warn(`Task ${id} lost its replica, and is queued.`);
    if (requeued.length === 0) return;
    this.sweeper.wake();
    await this.receipts.endAllUnder(lost);
  }
}
