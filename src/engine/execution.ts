import { Logger } from '@nestjs/common';
import type { HandlerWatch, SkillDefinition } from '../agents/definitions.js';
import type { CheckProblem } from '../api/repair.js';
import { RunAbortedError, type AbortCause } from '../api/skill-errors.js';
import { deferred } from '../lib/deferred.js';
import { isForCaller } from '../lib/stored-error.js';
import { openingOf, type LogEntry, type OpenedEntry } from '../log/entries.js';
import { isTerminal } from '../protocol/task-state.js';
import type { TaskRow } from '../store/task/task-row.js';
import { Driver } from './driver.js';
import { invoke } from './invoke.js';
import type { RunCommand } from './machine/inputs-and-commands.js';
import { createState, isOver, type Closing } from './machine/state.js';
import type { RunHost, Slot } from './run-host.js';
import type { RunStore } from './run-store.js';
import { RunParts } from './run-parts.js';
import { WAIT_KINDS } from './waits/kinds.js';

export type Problem = Omit<CheckProblem, 'taskId'>;

/**
 * A name that no call has. Requiring it keeps a replay from catching up, and so keeps a check open.
 */
const NO_CALL = '';

const logger = new Logger('A2ARun');

/**
 * One run of a task, from the top of its skill until it ends, only waits, or is stopped. The run of a
 * task that has ended performs its undos. With no lease it only checks the replay, and writes nothing.
 */
export class Execution {
  private readonly driver: Driver;
  private readonly parts: RunParts;
  private readonly opened: OpenedEntry;
  /**
   * The promise that `aroundRun` gets from `next()`. It settles when the run closes, whereas the
   * promise of a skill that waits never does.
   */
  private readonly left = deferred();
  private readonly closed = deferred<Closing['reason']>();
  private aroundRun: Promise<void> | undefined;
  /**
   * How far the call of the skill has come: `guard` if a guard refused it, and `skill` once its
   * method has been entered.
   */
  private reached: 'outside' | 'guard' | 'skill' = 'outside';
  private readonly result: { value?: unknown; error?: unknown } = {};

  constructor(
    private readonly task: TaskRow,
    log: readonly LogEntry[],
    private readonly skill: SkillDefinition,
    store: RunStore,
    slot: Slot,
    private readonly host: RunHost,
  ) {
    const { timeoutMs, onCrash, onError, concurrency } = skill.options;
    const work = isTerminal(task.state) ? 'undo' : 'work';
    const rules = {
      task,
      purpose: task.lease === null ? 'check' : work,
      kinds: WAIT_KINDS,
      outputBytes: host.limits.outputBytes,
      maxAttempts: host.maxAttempts,
      replayGraceMs: host.replayGraceMs,
      timeoutMs,
      failsOnCrash: onCrash === 'fail',
      blocksOnError: onError === 'block',
      // A loaded run counts against its skill's `concurrency`, and can be hit by a crash.
      mayStayLoaded: !concurrency && onCrash !== 'fail' && !host.onLateWake,
    } as const;
    const state = createState(rules, log, task.seq);
    this.opened = openingOf(log);
    this.driver = new Driver(state, store, host, slot, (command) => this.carryOut(command));
    this.parts = new RunParts(this.driver, this.opened, skill.options, task.agent);
    this.left.promise.catch(() => {});
  }

  /** Whether a post could change what the run does. */
  get isListening(): boolean {
    return Boolean(this.driver.state.waits?.byTopic.size);
  }

  get hasEntered(): boolean {
    return this.reached === 'skill';
  }

  /**
   * The problem that a check has found. A guard's refusal is one only if the task has already made
   * calls, since refusing a new task is a guard's job.
   */
  get problem(): Problem | undefined {
    const { closing, log, skill } = this.driver.state;
    const [hasRun] = log.calls.all();
    if (this.reached === 'guard' && skill.is === 'threw' && hasRun) {
      const message = `A guard now refuses the task, which would end it: ${skill.failure.error.message}`;
      return { code: 'REFUSED', message };
    }
    const blocked = closing?.reason === 'blocked' ? log.blocked : undefined;
    return blocked && { code: blocked.code, message: blocked.message };
  }

  /** Resolves once the lease is given up or lost. */
  run(): Promise<Closing['reason']> {
    this.driver.tell({ is: 'start' });
    return this.closed.promise;
  }

  /** Goes over the skill as a check does, but on to the end of its log, or until it is abandoned. */
  inspect(): Promise<unknown> {
    this.driver.state.root.unreached = new Set([NO_CALL]);
    return this.run();
  }

  /** Keeps a check from ending before `work` has, which may need what the skill has opened. */
  stayFor(work: Promise<unknown>): void {
    const unreached = (this.driver.state.root.unreached ??= new Set()).add(NO_CALL);
    void work.then(() => {
      unreached.delete(NO_CALL);
      this.hint();
    }, this.driver.fail);
  }

  /** There may be new posts, or the clock may have jumped. */
  hint(): void {
    this.driver.tell({ is: 'hint' });
  }

  /** The replica has begun to shut down. */
  drain(): void {
    this.driver.tell({ is: 'drain' });
  }

  /** An operator has paused the run's skill. */
  pause(): void {
    if (!this.driver.state.isPaused) this.driver.tell({ is: 'pause' });
  }

  /** The task has been canceled. A run that owes undos stays until its steps in flight are over. */
  cancel(): void {
    this.driver.tell({ is: 'cancel' });
  }

  /** Stops the skill and, if the lease still holds, puts the task back in the queue. */
  handOver(cause: AbortCause): void {
    this.driver.tell({ is: 'handOver', cause });
  }

  /** Stops the skill and writes nothing more: the task is someone else's now. */
  abandon(cause: AbortCause): void {
    this.driver.tell({ is: 'abandon', cause });
  }

  loseLease(cause: AbortCause): void {
    this.driver.tell({ is: 'leaseLost', cause });
  }

  private carryOut(command: RunCommand): void {
    const { driver, task } = this;
    switch (command.do) {
      case 'invoke':
        return this.enter();
      case 'undo':
        return void this.parts.undos.performAll().then(
          () => driver.tell({ is: 'undone' }),
          () => {},
        );
      case 'conclude':
        return void this.conclude().catch(driver.fail);
      case 'leave':
        return this.leave(driver.state.closing as Closing);
      case 'closed':
        this.parts.closers.close();
        return this.closed.resolve((driver.state.closing as Closing).reason);
      case 'wake':
        this.host.onLateWake?.(task, command.entry);
        return void this.closed.promise
          .then(() => driver.store.wake(command.entry))
          .catch((error: unknown) => logger.error(`Task ${task.id} could not be woken.`, error));
      case 'reportDropped': {
        const ended =
          command.step === undefined ? 'completed' : `finished the step "${command.step}"`;
        return logger.error(
          `Task ${task.id} of ${task.agent}/${task.skill} had ${ended} when its skill came to "${command.name}", which was not run. Await each branch of a skill.`,
        );
      }
    }
  }

  /** Calls the skill inside the app's `aroundRun`. */
  private enter(): void {
    const { driver, task, opened } = this;
    const info = { taskId: task.id, agent: task.agent, skill: task.skill, caller: opened.caller };
    const watch: HandlerWatch = {
      skipsGuards: isTerminal(task.state),
      onRefused: () => (this.reached = 'guard'),
      onEnter: () => (this.reached = 'skill'),
      onClose: (fn) => this.parts.closers.add(fn),
    };
    const returned = (value: unknown): void => {
      this.result.value = value;
      driver.tell({ is: 'returned' });
    };
    this.aroundRun = (async () =>
      this.host.context.enter(info, () => {
        driver.context.keep();
        if (!isOver(driver.state)) invoke(this.skill, this.parts, watch).then(returned, this.threw);
        return this.left.promise;
      }))();
    this.aroundRun.catch((error: unknown) => isOver(driver.state) || this.threw(error));
  }

  private readonly threw = (error: unknown): void => {
    const { driver, reached } = this;
    const from = reached === 'skill' ? undefined : reached;
    if (!('error' in this.result)) this.result.error = error;
    if (from === 'outside') this.parts.undos.explainMissing(error);
    driver.tell({ is: 'threw', failure: driver.failures.of(error), from });
  };

  /** The result counts once `aroundRun` has returned too, since that may have something to commit. */
  private async conclude(): Promise<void> {
    const { driver, result } = this;
    const ignored = driver.failures.firstIgnored();
    if (ignored) return this.threw(ignored.error);
    this.left.resolve();
    await this.aroundRun;
    const holder = { value: this.parts.output.result(result.value) };
    result.value = undefined;
    const room = driver.roomFor(holder);
    if (room) await room;
    driver.tell({ is: 'concluded', entries: holder.value ? [holder.value] : [] });
  }

  private leave({ cause, awaitsSteps }: Closing): void {
    const { task, result, driver } = this;
    const hasThrown = 'error' in result && driver.state.rules.purpose === 'work';
    if (!cause) this.left.resolve();
    else this.left.reject(hasThrown ? result.error : new RunAbortedError(cause));
    if (!awaitsSteps) this.parts.closers.close();
    if (!cause || driver.state.rules.purpose === 'check') return;

    const { ended, stumbled, blocked } = driver.log;
    const subject = `Task ${task.id} of ${task.agent}/${task.skill}`;
    if (cause === 'blocked' && stumbled) {
      const { stack, message } = stumbled.error;
      logger.warn(`${subject} could not be replayed, and is tried again: ${stack ?? message}`);
    } else if (cause === 'blocked') {
      logger.error(
        `${subject} is blocked (${blocked?.code}). The reason, which may quote its data, is given by A2ATasksService.failures(), and by the admin API if that is on.`,
        ...[blocked?.error?.stack ?? []].flat(),
      );
    } else if (
      cause === 'failed' &&
      driver.state.skill.is === 'threw' &&
      ended?.error &&
      !isForCaller(ended.error)
    ) {
      logger.error(`${subject} failed.`, ended.error.stack ?? ended.error.message);
    }
  }
}
