import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { BackgroundLoop } from '../lib/background-loop.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { causeOfLoss } from './runs/leased-task.js';
import { Runner, type LoadedRun } from './runs/runner.js';

/** How often leases are renewed and swept: several times within each. */
export function leaseTickMs({ runs }: A2AConfig): number {
  return Math.min(1000, runs.leaseMs / 5);
}

/**
 * Renews this replica's leases. It also tells its runs of cancels and posts, in case a hint was
 * lost.
 */
@Injectable()
export class LeaseKeeper {
  private readonly renewer: BackgroundLoop;
  /** A loop of its own, since the renewer may be stuck on a silent connection. */
  private readonly watchdog: BackgroundLoop;
  /**
   * How long each run has gone with no renewal. It is counted in ticks and not by the clock, so
   * that a busy event loop is not taken for a lost connection.
   */
  private readonly ticksUnrenewed = new WeakMap<LoadedRun, number>();

  constructor(
    private readonly runner: Runner,
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {
    this.renewer = new BackgroundLoop('A2ALeases', leaseTickMs(config), () => this.renew());
    this.watchdog = new BackgroundLoop('A2ALeases', leaseTickMs(config), async () =>
      this.giveUpIfCutOff(),
    );
  }

  start(): void {
    this.renewer.start();
    this.watchdog.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.renewer.stop(), this.watchdog.stop()]);
  }

  private async renew(): Promise<void> {
    const runs = [...this.runner.runs.values()];
    if (runs.length === 0) return;
    const lost = await this.tasks.leases.renew(
      runs.map(({ held, lease }) => ({ id: held.row.id, lease })),
    );
    for (const run of runs) {
      this.ticksUnrenewed.delete(run);
      if (run.execution.isListening) run.execution.hint();
    }
    for (const { lease, state, isKept } of lost) {
      const execution = this.runner.runs.get(lease)?.execution;
      if (isKept) execution?.cancel();
      else execution?.loseLease(causeOfLoss(state));
    }
  }

  /**
   * Stops the runs that have gone a whole lease with no renewal, since another replica may be
   * running their tasks. If the database was down for everyone, the lease is still ours when it
   * comes back. The hand-over then commits, and does not count as a crash.
   */
  private giveUpIfCutOff(): void {
    const most = this.config.runs.leaseMs / leaseTickMs(this.config);
    for (const run of this.runner.runs.values()) {
      const ticks = (this.ticksUnrenewed.get(run) ?? 0) + 1;
      this.ticksUnrenewed.set(run, ticks);
      if (ticks > most) run.execution.handOver('lease-lost');
    }
  }
}
