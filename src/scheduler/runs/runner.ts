import { EventEmitter, once, setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { SkillDefinition } from '../../agents/definitions.js';
import { Execution } from '../../engine/execution.js';
import { inCleanContext } from '../../lib/clean-context.js';
import { A2AConfig } from '../../lib/config.js';
import { contextOf, inSpan } from '../../lib/telemetry.js';
import { openingOf } from '../../log/entries.js';
import { isSettled } from '../../protocol/task-state.js';
import { Hints } from '../../store/connection/hints.js';
import type { StoredTask } from '../../store/task/task-row.js';
import { RunMetrics } from '../run-metrics.js';
import type { LeasedTask } from './leased-task.js';
import { ReplicaHost } from './replica-host.js';
import { RunStores } from './run-stores.js';
import { Slots } from './slots.js';

/** A run that is loaded on this replica. */
export interface LoadedRun {
  lease: string;
  execution: Execution;
  held: LeasedTask;
}

interface RunnerEvents {
  /** No run is loaded. */
  idle: [];
  /** A run has stopped here, and its task goes on or has ended elsewhere. */
  left: [taskId: string];
}

/** How long shutdown waits for the writes that hand runs over. */
const HANDOVER_MS = 3000;

/** The runs on this replica, each from its launch until it has given up its lease. */
@Injectable()
export class Runner {
  readonly events = new EventEmitter<RunnerEvents>();
  /** By lease. */
  readonly runs = new Map<string, LoadedRun>();
  private readonly logger = new Logger('A2ARun');
  private readonly grace = new AbortController();
  /** Aborts when a shutdown's grace period is over. */
  readonly overdue: AbortSignal = this.grace.signal;
  private phase: 'starting' | 'open' | 'draining' | 'stopped' = 'starting';
  /** Runs whose leases are being written, and runs that are loaded. */
  private expected = 0;

  constructor(
    private readonly registry: AgentRegistry,
    private readonly stores: RunStores,
    private readonly host: ReplicaHost,
    private readonly slots: Slots,
    private readonly metrics: RunMetrics,
    private readonly config: A2AConfig,
    hints: Hints,
  ) {
    setMaxListeners(0, this.overdue);
    hints.on('stopped', (lease) => this.runs.get(lease)?.execution.cancel());
    hints.on('posted', (id) => this.runsOf(id).forEach(({ execution }) => execution.hint()));
  }

  get isStarting(): boolean {
    return this.phase === 'starting';
  }

  get isOpen(): boolean {
    return this.phase === 'open';
  }

  open(): void {
    this.phase = 'open';
  }

  /** Runs a write that may lead to a launch, and makes a shutdown wait for it. */
  async expecting<T>(write: () => Promise<T>): Promise<T> {
    this.expected++;
    try {
      return await write();
    } finally {
      if (--this.expected === 0) this.events.emit('idle');
    }
  }

  /**
   * Runs a leased task in a reserved slot, and resolves when the run is over. `bytes` is the size of
   * its log, and `leasedAt` a `performance.now()` from before the lease was taken.
   */
  launch(task: StoredTask, bytes: number, leasedAt: number): Promise<void> {
    return inCleanContext(() => this.load(task, bytes, leasedAt));
  }

  /** Lets runs finish for the grace period, and then hands the rest to the other replicas. */
  async drain(): Promise<void> {
    const { shutdownGraceMs } = this.config.runs;
    this.phase = 'draining';
    for (const { execution } of this.runs.values()) execution.drain();
    setTimeout(() => this.grace.abort(), shutdownGraceMs).unref();
    await this.idleWithin(shutdownGraceMs);
    this.phase = 'stopped';
    for (const { execution } of this.runs.values()) execution.handOver('shutdown');
    await this.idleWithin(HANDOVER_MS);
    for (const { execution, held } of this.runs.values()) {
      held.isAbandoned = true;
      execution.abandon('shutdown');
    }
  }

  private load(task: StoredTask, bytes: number, leasedAt: number): Promise<void> {
    const skill = this.registry.findSkill(task) as SkillDefinition;
    const slot = this.slots.hold();
    slot.memory.use(bytes);
    const { held, store } = this.stores.open(task, leasedAt, {
      onGrow: slot.memory.use,
      onLost: (cause) => execution.loseLease(cause),
    });
    const execution: Execution = new Execution(held.row, task.log, skill, store, slot, this.host);
    const run = { lease: task.lease as string, execution, held };
    this.runs.set(run.lease, run);
    if (this.phase === 'draining') execution.drain();
    if (this.phase === 'stopped') execution.handOver('shutdown');
    const trace = openingOf(task.log).trace;
    return this.expecting(async () => {
      // Runs that are launched together begin one by one, so each result is counted before the next is made.
      await nextTurn();
      await this.supervise(run, trace);
      this.runs.delete(run.lease);
      held.isAbandoned = true;
      slot.close();
    });
  }

  private async supervise(
    { execution, held }: LoadedRun,
    trace: object | undefined,
  ): Promise<void> {
    const { id, agent, skill } = held.row;
    const started = performance.now();
    const attributes = { 'a2a.task.id': id, 'a2a.agent': agent, 'a2a.skill': skill };
    const reached = await inSpan(
      'a2a.run',
      { attributes, parent: contextOf(trace) },
      async (span) => {
        const ending = await execution.run();
        const { state } = held.row;
        const hasSettled = ending !== 'interrupted' && isSettled(state);
        const named = hasSettled ? state : ending.replace('unloaded', 'waiting');
        span.setAttribute('a2a.task.state', named);
        return named;
      },
    ).catch((error: unknown) => this.logger.error(`Task ${id} could not be run.`, error));
    this.metrics.ran(held.row, reached ?? 'interrupted', performance.now() - started);
    if (reached !== held.row.state) this.events.emit('left', id);
  }

  private runsOf(taskId: string): LoadedRun[] {
    return [...this.runs.values()].filter(({ held }) => held.row.id === taskId);
  }

  private async idleWithin(ms: number): Promise<void> {
    if (this.expected === 0) return;
    await once(this.events, 'idle', { signal: AbortSignal.timeout(ms) }).catch(() => {});
  }
}
