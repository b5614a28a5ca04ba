import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { A2AConfig } from '../lib/config.js';
import { isSettled } from '../protocol/task-state.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { Launcher } from './launcher.js';
import { Runner } from './runs/runner.js';

const POLL_MS = 100;

/**
 * No task runs until the app's start-up hooks have finished, so a hook that awaits a task would
 * never finish. This runs that one task early, or else tells the hook why it cannot.
 */
@Injectable()
export class EarlyRuns {
  /** How long other code may wait for a task while the app has still not started. */
  patienceMs = 30_000;

  constructor(
    private readonly launcher: Launcher,
    private readonly runner: Runner,
    private readonly tasks: TaskRepository,
    private readonly registry: AgentRegistry,
    private readonly config: A2AConfig,
  ) {}

  /** Call it from the code that waits for the task. It rejects if that wait would never end. */
  async runIfAwaitedByHook(id: string): Promise<void> {
    if (this.config.runs.concurrency === 0) return;
    const hook = awaitingHook();
    if (hook === 'onModuleInit') throw cannotWait(id, 'onModuleInit is too early for any skill');
    if (!hook) return this.untilStarted(id);
    for (; this.runner.isStarting; await sleep(POLL_MS)) {
      const task = await this.tasks.reader.find('all', id, 'whole');
      const skill = task && this.registry.findSkill(task);
      if (!task || !skill || isSettled(task.state)) return;
      if (task.lease) continue;
      const { concurrency, rate } = skill.options;
      if (concurrency || rate || this.registry.get(task.agent).options.whenBusy === 'queue')
        throw cannotWait(id, 'it must take its turn in the queue');
      if (!task.isDue) throw cannotWait(id, 'it waits for something else');
      await this.launcher.claim(task);
    }
  }

  /**
   * Waits for the app to start, and throws if that takes too long. The waiting code may be
   * harmless, such as a queue consumer, or may be a hook that the stack trace did not show.
   */
  private async untilStarted(id: string): Promise<void> {
    const deadline = performance.now() + this.patienceMs;
    for (; this.runner.isStarting; await sleep(POLL_MS, undefined, { ref: false })) {
      if (performance.now() > deadline)
        throw cannotWait(id, 'no task runs until the hooks are over');
    }
  }
}

/**
 * The start-up hook that awaits the calling code, if any. It is found in the async stack trace,
 * which V8 can follow as long as each promise on the way has only one listener.
 */
function awaitingHook(): 'onModuleInit' | 'onApplicationBootstrap' | undefined {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  if (stack.includes('.callBootstrapHook ')) return 'onApplicationBootstrap';
  return stack.includes('.callInitHook ') ? 'onModuleInit' : undefined;
}

function cannotWait(id: string, reason: string): Error {
  return new Error(
    `A start-up hook cannot await the task ${id}, since ${reason}. The task is stored, and goes on once the app has started: use tasks.start() in the hook, or await the task after app.init() or app.listen().`,
  );
}
