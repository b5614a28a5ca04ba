import { AsyncLocalStorage } from 'node:async_hooks';
import { Logger } from '@nestjs/common';
import { RunAbortedError } from '../api/skill-errors.js';
import { deferred, type Deferred } from '../lib/deferred.js';
import { KeptContext } from '../lib/kept-context.js';
import type { TaskRef } from '../log/entries.js';
import type { Replay } from '../log/replay.js';
import type { Outcome, StoredCall } from '../log/stored-calls.js';
import type { Post } from '../store/inbox.repository.js';
import { CallPromise } from './call-promise.js';
import type { Credentials } from './credentials.js';
import { Failures } from './failures.js';
import type { Call } from './machine/calls.js';
import { latestWrite } from './machine/journal.js';
import type { Command, Input, Reading, RunCommand } from './machine/inputs-and-commands.js';
import { reduce } from './machine/reduce.js';
import type { Scope, Try } from './machine/scope.js';
import { isOver, type RunState } from './machine/state.js';
import type { RunHost, Slot } from './run-host.js';
import type { Change, RunStore } from './run-store.js';
import { AbortSignals } from './abort-signals.js';

/** The code behind a call, which the machine knows only as data. A call has those that fit its kind. */
export interface Behaviour<T> {
  /** The value for the skill. A stored error never gets here. */
  valueFor(outcome: Outcome | undefined): T;
  /** For a step. Each of the two ends by sending the input `settled`. */
  perform?(scope: Try): void;
  timeOut?(scope: Try): void;
  /**
   * For a wait. `open` replies with the input `opened`, and `show` with `shown`. `consult` gets the
   * posts that have come, or none if the wait has come due.
   */
  open?(earlier: StoredCall | undefined): void;
  consult?(posts: Post[] | undefined): Change | Promise<Change>;
  read?(outcome: Outcome | undefined): Promise<Reading>;
  show?(): void;
  runSideBranch?(): void;
}

type LiveCall = Call & Behaviour<unknown> & { promise: CallPromise<unknown> };

/** The longest that the alarm is set for at once. */
const MAX_TIMER_MS = 3600_000;

const current = new AsyncLocalStorage<{ driver: Driver; scope: Scope }>();
const logger = new Logger('A2ARun');

/** Gives the machine its inputs, and carries out its commands. All of a run's I/O goes through here. */
export class Driver {
  readonly task: TaskRef;
  readonly log: Replay;
  /**
   * The skill's async context. Whatever is set off from outside, such as a turn or an abort, runs
   * in it.
   */
  readonly context = new KeptContext();
  /** The credentials that the skill has been given. It is unset until there are any. */
  credentials: Credentials | undefined;
  private madeSignals: AbortSignals | undefined;
  private madeFailures: Failures | undefined;
  private alarm: NodeJS.Timeout | undefined;
  /** How many characters this run has in the replica's write buffer. */
  private buffered = 0;
  private committed: Deferred<void> | undefined;

  constructor(
    /** Others may read the state. Only `reduce` changes it. */
    readonly state: RunState,
    readonly store: RunStore,
    readonly host: RunHost,
    private readonly slot: Slot,
    private readonly onRunCommand: (command: RunCommand) => void,
  ) {
    this.task = state.rules.task;
    this.log = state.log;
  }

  get signals(): AbortSignals {
    return (this.madeSignals ??= new AbortSignals());
  }

  get failures(): Failures {
    return (this.madeFailures ??= new Failures(this.host.errors));
  }

  get callingScope(): Scope {
    const store = current.getStore();
    return store?.driver === this ? store.scope : this.state.root;
  }

  /** The scope of a new call. Throws where `run` may not be called. */
  get scope(): Scope {
    const scope = this.callingScope;
    const { forbidsCalls, name, undoes } = scope.step?.call ?? {};
    if (!forbidsCalls) return scope;
    throw new Error(
      `run cannot be called inside "${undoes ?? name}", which is a transaction or an undo. Call it before or after.`,
    );
  }

  /** Whether nothing that is done in this scope counts any more. */
  hasStopped(scope: Scope): boolean {
    return isOver(this.state) || scope.closedBy !== undefined;
  }

  within<T>(scope: Scope, work: () => T): T {
    return current.run({ driver: this, scope }, work);
  }

  /**
   * Makes a call. If the run unloads first, the promise never settles, so that no `catch` can
   * swallow a pause.
   */
  ask<T>(call: Call & Behaviour<T>): CallPromise<T> {
    const promise = new CallPromise<T>();
    Object.assign(call, { promise });
    this.send({ is: 'call', call });
    return promise;
  }

  /**
   * Sends an input from the skill's own code. If the machine refuses it, as for a name that is used
   * twice, the error is thrown to that code.
   */
  send(input: Input): void {
    const { state, host, store } = this;
    const moment = { now: host.clock.now(), isLeaseCertain: store.isLeaseCertain() };
    const commands = reduce(state, input, moment);
    if (state.journal.chars !== this.buffered) host.buffer.add(state.journal.chars - this.buffered);
    this.buffered = state.journal.chars;
    for (const command of commands) this.carryOut(command);
  }

  /**
   * Sends an input from outside the skill. An error here is a fault of the engine's, and stops this
   * run but not the process.
   */
  tell(input: Input): void {
    this.context.run(() => {
      try {
        this.send(input);
      } catch (error) {
        logger.error(`Task ${this.task.id} could not be run.`, error);
        if (input.is !== 'abandon') this.tell({ is: 'abandon', cause: 'failed' });
      }
    });
  }

  /** Ends the run as if the skill had thrown this. */
  readonly fail = (error: unknown): void => {
    if (!isOver(this.state)) this.tell({ is: 'threw', failure: this.failures.of(error) });
  };

  /**
   * Waits until all that is logged so far has been committed. Resolves to false if the run is over
   * by then.
   */
  async flushed(): Promise<boolean> {
    const { state } = this;
    const write = latestWrite(state);
    while (state.journal.committed < write && !isOver(state)) {
      await (this.committed ??= deferred()).promise;
    }
    return !isOver(state);
  }

  /** If memory is short, resolves once there is room for a result. See `WriteBuffer.setAside`. */
  roomFor(holder: { value?: unknown }): Promise<void> | undefined {
    const { buffer } = this.host;
    const { memory } = this.slot;
    return buffer.isFull || memory?.isLow() ? buffer.setAside(holder, memory) : undefined;
  }

  private carryOut(command: Command): void {
    switch (command.do) {
      case 'perform':
      case 'timeOut':
        return (command.scope.call as LiveCall)[command.do]?.(command.scope);
      case 'deliver':
        return this.deliver(command.call as LiveCall, command.outcome);
      case 'refuse':
        return this.reject(command.call as LiveCall, new RunAbortedError(command.cause));
      case 'abort':
        return this.context.run(() => this.madeSignals?.abort(command.scope));
      case 'open':
        return (command.call as LiveCall).open?.(command.earlier);
      case 'show':
      case 'runSideBranch':
        return (command.call as LiveCall)[command.do]?.();
      case 'consult': {
        const changes = command.arrivals.map(async ({ call, posts }) => {
          return (call as LiveCall).consult?.(posts) as Change | Promise<Change>;
        });
        return this.reply(Promise.all(changes), (all) => ({ is: 'consulted', changes: all }));
      }
      case 'read': {
        const { call, outcome } = command;
        const reading = (call as LiveCall).read?.(outcome) as Promise<Reading>;
        const failed = (error: unknown): Reading => {
          this.fail(error);
          return 'failed';
        };
        return this.reply(reading.catch(failed), (read) => ({ is: 'read', call, reading: read }));
      }
      case 'write':
        return void this.store.write(command.write).then((result) => {
          this.tell({ is: 'written', result });
          this.noteCommit();
        });
      case 'readInbox': {
        const askedAt = this.state.now;
        return this.reply(this.store.inbox(command.known), (posts) => ({
          is: 'posts',
          posts,
          askedAt,
        }));
      }
      case 'bookTurns':
        for (let n = 0; n < command.count; n++) setImmediate(this.takeTurn);
        return;
      case 'setAlarm':
        return this.setAlarm();
      case 'releaseSlot':
        return this.slot.release();
      case 'acquireSlot':
        return this.reply(this.slot.acquire(), () => ({ is: 'slot' }));
      default:
        if (command.do === 'closed') this.setAlarm();
        this.noteCommit();
        return this.onRunCommand(command);
    }
  }

  /**
   * Sets the timer from the present state and not from the command, since the commands before it
   * may have led to further inputs.
   */
  private setAlarm(): void {
    const { alarmAt, now, phase } = this.state;
    clearTimeout(this.alarm);
    if (phase === 'closed' || alarmAt === Infinity) return;
    this.alarm = setTimeout(this.ring, Math.min(alarmAt - now, MAX_TIMER_MS));
  }

  private deliver(call: LiveCall, outcome: Outcome | undefined): void {
    if (outcome?.error) this.reject(call, this.failures.revive(call.name, outcome.error));
    else call.promise.resolve(call.valueFor(outcome));
  }

  private reject({ promise, scope }: LiveCall, error: Error): void {
    this.failures.reject(promise, error, scope);
  }

  private reply<T>(work: Promise<T>, inputFor: (value: T) => Input): void {
    work.then((value) => this.tell(inputFor(value)), this.fail);
  }

  private noteCommit(): void {
    this.committed?.resolve();
    this.committed = undefined;
  }

  private readonly takeTurn = (): void => this.tell(TURN);
  private readonly ring = (): void => this.tell(ALARM);
}

const TURN: Input = { is: 'turn' };
const ALARM: Input = { is: 'alarm' };
