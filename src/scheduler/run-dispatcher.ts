import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { BackgroundLoop } from '../lib/background-loop.js';
import { Hints } from '../store/connection/hints.js';
import { SUSPECTS, type Claimable, type Claimed } from '../store/task/task-queue.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { skillName } from '../store/task/task-row.js';
import { Runner } from './runs/runner.js';
import { Slots } from './runs/slots.js';
import { UndecryptedRuns, type UndecryptedRun } from './undecrypted-runs.js';

const POLL_MS = 500;
const MAX_CLAIM = 128;

/**
 * How many claims pass between two moves of a queue's head. While an old transaction is open, each
 * scan of the queue reads all the tasks that were claimed since the last move.
 */
const CLAIMS_PER_HEAD = 16;

/** The wait before another look at posts whose task's row was locked. */
const SOON_MS = 20;

/** Wakes the tasks that are due, and takes queued runs of this replica's skills as its room allows. */
@Injectable()
export class RunDispatcher {
  private readonly waker = new BackgroundLoop('A2ADispatcher', POLL_MS, () => this.wakeDue());
  private readonly claimer = new BackgroundLoop('A2ADispatcher', undefined, () => this.claim());
  private skills: Claimable[] = [];
  /** By skill, the tasks that this replica has claimed since it moved the head of that queue. */
  private readonly claimsSinceHead = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined;
  /**
   * A suspect, which is a task on its last attempt after crashes, is running here. A replica runs
   * one at a time, since a crash caused by one would also use up the other's last attempt.
   */
  private hasSuspect = false;

  constructor(
    private readonly runner: Runner,
    private readonly slots: Slots,
    private readonly registry: AgentRegistry,
    private readonly tasks: TaskRepository,
    private readonly undecrypted: UndecryptedRuns,
    hints: Hints,
  ) {
    hints.on('ready', (name) => {
      if (name === '*' || this.skills.some((skill) => skillName(skill) === name))
        this.claimer.wake();
    });
    hints.on('posted', () => this.waker.wake());
    slots.events.on('free', () => {
      if (slots.isContended) this.claimer.wake();
    });
  }

  start(): void {
    this.skills = this.registry.skills.map((ref) => {
      const { concurrency, rate } = this.registry.findSkill(ref)?.options ?? {};
      return { ...ref, concurrency: concurrency?.limit, rate: rate?.limit, per_ms: rate?.perMs };
    });
    this.claimer.start();
    this.waker.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.waker.stop(), this.claimer.stop()]);
    clearTimeout(this.timer);
  }

  /** Looks now for what is due. */
  wake(): void {
    this.waker.wake();
  }

  private async wakeDue(): Promise<void> {
    const { hasMore, isReady, dueInMs } = await this.tasks.queue.wake(this.skills);
    if (isReady || this.slots.isContended) this.claimer.wake();
    const againInMs = hasMore ? SOON_MS : Math.max(dueInMs ?? Infinity, 1);
    clearTimeout(this.timer);
    if (againInMs < POLL_MS) this.timer = setTimeout(() => this.waker.wake(), againInMs);
  }

  private async claim(): Promise<void> {
    const { slots } = this;
    // The skills are rotated, since the first gets the slots that cannot be shared evenly.
    this.skills.push(...this.skills.splice(0, 1));
    const reserved = slots.reserve(MAX_CLAIM);
    if (reserved === 0) return void (slots.isContended = true);
    let claimed: Claimed[] = [];
    let undecrypted: UndecryptedRun[] = [];
    const leasedAt = performance.now();
    try {
      const result = await this.tasks.queue.claim({
        skills: this.skills,
        slots: reserved,
        bytes: slots.memory.free,
        oneAnyway: slots.memory.isNearlyEmpty,
        takesSuspect: !this.hasSuspect,
      });
      ({ claimed, undecrypted } = result);
      slots.isContended = result.stoppedBy === 'memory' || claimed.length === reserved;
      if (result.stoppedBy === 'more') this.claimer.wake();
    } finally {
      slots.release(reserved - claimed.length);
    }
    for (const one of claimed) this.launch(one, leasedAt);
    await this.undecrypted.giveUp(undecrypted, true);
    await this.moveHeads(claimed);
  }

  private async moveHeads(claimed: Claimed[]): Promise<void> {
    const counts = this.claimsSinceHead;
    for (const name of claimed.map(({ task }) => skillName(task)))
      counts.set(name, (counts.get(name) ?? 0) + 1);
    const due = this.skills.filter(
      (skill) => (counts.get(skillName(skill)) ?? 0) >= CLAIMS_PER_HEAD,
    );
    for (const skill of due) {
      if (await this.tasks.queue.moveHead(skill)) counts.delete(skillName(skill));
    }
  }

  private launch({ task, entry, bytes, watched, isSuspect }: Claimed, leasedAt: number): void {
    this.tasks.writer.publish(task, [{ seq: task.seq, entry, size: 200 }], watched);
    const run = this.runner.launch(task, bytes, leasedAt);
    if (!isSuspect) return;
    this.hasSuspect = true;
    void run.then(() => {
      this.hasSuspect = false;
      this.tasks.queue.moveLines([SUSPECTS]);
    });
  }
}
