import { Logger } from '@nestjs/common';
import type { StepContext, StepOptions, TokenUsage } from '../../api/run-options.js';
import { RunAbortedError, TaskFailedError, TaskRejectedError } from '../../api/skill-errors.js';
import { backoffDelay } from '../../client/backoff.js';
import { isFinal, markFinal } from '../../lib/final-errors.js';
import { derivedId } from '../../lib/ids.js';
import { KeptContext } from '../../lib/kept-context.js';
import { MisuseError } from '../../lib/misuse-error.js';
import { pack, unpack, type Packed } from '../../lib/stored-value.js';
import { inSpan } from '../../lib/telemetry.js';
import type { Outcome } from '../../log/stored-calls.js';
import type { CallPromise } from '../call-promise.js';
import type { Behaviour, Driver } from '../driver.js';
import type { StepCall } from '../machine/calls.js';
import { hasSteps } from '../machine/in-flight.js';
import type { Settled, StepResult } from '../machine/inputs-and-commands.js';
import type { Scope, Try } from '../machine/scope.js';
import { isReplayBehind } from '../machine/state.js';
import type { Change } from '../run-store.js';
import { checkDuration, describeValue, MAX_MS } from '../waits/deadline.js';

const BACKOFF_MS = 200;
const MAX_BACKOFF_MS = 30_000;

const logger = new Logger('A2ARun');

export interface StepSpec extends Omit<StepCall, 'is' | 'scope' | 'kind'> {
  work(context: StepContext, scope: Try): Promise<StepResult>;
  /** The delay before the next try, or `undefined` if this failure is final. */
  retryInMs(error: unknown, tries: number): number | undefined;
  /**
   * Called before a final failure is logged. It gives the result if the work took effect after all,
   * as when a transaction committed and its reply was lost.
   */
  recover?(): Promise<Packed | undefined>;
}

/** Runs `work` until one try has a result or the failure is final, and gives every run that outcome. */
export function step(
  driver: Driver,
  spec: StepSpec,
  scope: Scope = driver.scope,
): CallPromise<unknown> {
  return driver.ask(new Step(driver, spec, scope));
}

/** Reads a step's `retries`, `backoffMs` and `timeoutMs`. Throws if one is invalid. */
export function triesOf(
  name: string,
  { retries = 0, backoffMs = BACKOFF_MS, timeoutMs }: StepOptions,
  isWorthRetrying: (error: unknown) => boolean = isRetryable,
): Pick<StepSpec, 'retryInMs' | 'timeoutMs'> {
  if (backoffMs !== BACKOFF_MS) checkDuration(`"backoffMs" of the step "${name}"`, backoffMs);
  if (timeoutMs !== undefined) checkDuration(`"timeoutMs" of the step "${name}"`, timeoutMs);
  if (timeoutMs !== undefined && timeoutMs <= 0) {
    throw new MisuseError(
      `"timeoutMs" of the step "${name}" must be more than 0, and is ${describeValue(timeoutMs)}.`,
    );
  }
  const retryInMs = (error: unknown, tries: number): number | undefined => {
    if (!(tries <= retries) || !isWorthRetrying(error)) return undefined;
    const maxMs = Math.max(MAX_BACKOFF_MS, backoffMs);
    const backoff = { firstMs: backoffMs, maxMs, jitter: [1, 1.25] } as const;
    return askedDelayOf(error) ?? backoffDelay(backoff, tries - 1);
  };
  return { retryInMs, timeoutMs };
}

export function packResult(driver: Driver, name: string, value: unknown): Packed {
  try {
    const subject = `The result of the step "${name}"`;
    if (typeof value === 'function') {
      throw new TypeError(
        `${subject} is a function, which cannot be stored. If it is the step's work, call it.`,
      );
    }
    const packed = pack(value, subject, driver.host.errors);
    driver.credentials?.refuseIn(packed, subject);
    return packed;
  } catch (error) {
    // A result that cannot be stored is no reason to repeat the work.
    throw markFinal(error);
  }
}

class Step implements StepCall, Behaviour<unknown> {
  readonly is = 'step';
  readonly kind = 'step';
  readonly name: string;
  readonly asks: StepCall['asks'];
  readonly isInternal: boolean | undefined;
  readonly isFailure: StepCall['isFailure'];
  readonly hasUndo: boolean | undefined;
  readonly undoes: string | undefined;
  readonly forbidsCalls: boolean | undefined;
  readonly isPassive: boolean | undefined;
  readonly isDispensable: boolean | undefined;
  hasTicket = false;
  latestTry: Try | undefined;
  /** A try that begins in a later turn still has the async context of the call. */
  private readonly context = new KeptContext();
  /**
   * For each try that has timed out: a promise that resolves once its failure has been reported.
   */
  private timeOuts: WeakMap<Try, Promise<void>> | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly spec: StepSpec,
    readonly scope: Scope,
  ) {
    ({
      name: this.name,
      asks: this.asks,
      isInternal: this.isInternal,
      isFailure: this.isFailure,
    } = spec);
    ({ hasUndo: this.hasUndo, undoes: this.undoes, forbidsCalls: this.forbidsCalls } = spec);
    ({ isPassive: this.isPassive, isDispensable: this.isDispensable } = spec);
    if (!driver.log.calls.get(spec.name)?.outcome) this.context.keep();
  }

  get timeoutMs(): number | undefined {
    return this.spec.timeoutMs;
  }

  valueFor(outcome: Outcome | undefined): unknown {
    return unpack(outcome as Outcome, this.driver.host.errors);
  }

  /** Called when the step's back-off is over. */
  consult(): Change {
    return { entries: [{ kind: 'resolved', name: this.name }] };
  }

  perform(scope: Try): void {
    this.context.run(() => void this.attempt(scope));
  }

  timeOut(scope: Try): void {
    const { name, undoes, timeoutMs } = this;
    const subject = undoes === undefined ? `The step "${name}"` : `The undo of "${undoes}"`;
    const error = Object.assign(new Error(`${subject} timed out after ${timeoutMs} ms.`), {
      code: 'STEP_TIMED_OUT',
    });
    const report = Promise.resolve().then(() => this.fail(scope, error));
    (this.timeOuts ??= new WeakMap()).set(scope, report);
  }

  private async attempt(scope: Try): Promise<void> {
    const { driver, name, undoes } = this;
    const attributes = { 'a2a.task.id': driver.task.id, 'a2a.step': undoes ?? name };
    let isTurnedBack = false;
    const context = this.contextOf(scope, () => (isTurnedBack = true));
    const work = (): Promise<StepResult> =>
      driver.within(scope, () => this.spec.work(context, scope));
    try {
      const result = await inSpan(
        undoes === undefined ? 'a2a.step' : 'a2a.undo',
        { attributes },
        work,
      );
      if (scope.hasTimedOut) this.reportLateResult();
      if (scope.names && !driver.hasStopped(scope) && hasSteps(scope)) await this.innerSteps(scope);
      // No replay goes inside a finished step, so a failure that nothing awaited there must count now.
      const ignored = scope.names && driver.failures.takeIgnored(scope);
      if (ignored) throw ignored.error;
      const room = driver.roomFor(result);
      if (room) await room;
      if (!scope.hasTimedOut && !isTurnedBack) return driver.tell({ is: 'settled', scope, result });
    } catch (error) {
      if (!scope.hasTimedOut && !isTurnedBack) return this.fail(scope, error);
    }
    if (!scope.hasTimedOut) return driver.tell({ is: 'settled', scope, isTurnedBack });
    await this.timeOuts?.get(scope);
    driver.tell({ is: 'finished', scope });
  }

  /**
   * A step with an undo has an effect, which the skill may now believe did not happen. A
   * transaction needs no report, since `recover` finds out whether it committed.
   */
  private reportLateResult(): void {
    if (!this.hasUndo || this.spec.recover) return;
    logger.warn(
      `The step "${this.name}" of task ${this.driver.task.id} returned after it had timed out, so its work may have taken effect. It is not undone if the task completes.`,
    );
  }

  /** Resolves once the steps that the try left in flight have ended, and those that they lead to. */
  private innerSteps(scope: Try): Promise<void> {
    const call = { is: 'note', kind: 'end', name: this.name, scope, ends: scope } as const;
    return this.driver.ask({ ...call, change: { entries: [] }, valueFor: () => {} });
  }

  private async fail(scope: Try, error: unknown): Promise<void> {
    const { driver, spec } = this;
    if (scope.names) driver.failures.takeIgnored(scope);
    const retryInMs = spec.retryInMs(error, scope.number);
    let ending: Omit<Settled, 'scope'> = { failure: { ...driver.failures.of(error), retryInMs } };
    if (retryInMs === undefined && spec.recover && !driver.hasStopped(this.scope)) {
      // If it cannot be found out whether the work took effect, the run fails, and the step gets no
      // outcome.
      const result = await spec.recover().catch(driver.fail);
      if (result) ending = { result };
    }
    driver.tell({ is: 'settled', scope, ...ending, isRunning: this.timeOuts?.has(scope) });
  }

  /**
   * The context uses getters, since the hash and the signal are much of a step's cost, and many
   * steps use neither.
   */
  private contextOf(scope: Try, onTurnedBack: () => void): StepContext {
    const { driver, name } = this;
    return {
      get idempotencyKey() {
        // A step that wants its key before it has made any call does its own work. See `unplaced.ts`.
        if (scope.isTentative && !scope.names && isReplayBehind(driver.state)) {
          onTurnedBack();
          throw new RunAbortedError('blocked');
        }
        return derivedId(driver.task.id, name);
      },
      get signal() {
        return driver.signals.of(scope);
      },
      recordUsage(usage) {
        driver.send({
          is: 'fact',
          change: { entries: [{ kind: 'used', name, usage: checked(usage) }] },
        });
      },
    };
  }
}

/**
 * Whether an error is worth another try. A skill throws `TaskRejectedError` and `TaskFailedError`
 * on purpose, so those are not.
 */
function isRetryable(error: unknown): boolean {
  const isVerdict = error instanceof TaskRejectedError || error instanceof TaskFailedError;
  return !isVerdict && !isFinal(error);
}

function askedDelayOf(error: unknown): number | undefined {
  try {
    const { retryAfterMs: ms } = error as { retryAfterMs?: unknown };
    return typeof ms === 'number' && ms >= 0 ? Math.min(ms, MAX_MS) : undefined;
  } catch {
    return undefined;
  }
}

function checked({ model, inputTokens, outputTokens }: TokenUsage): TokenUsage {
  if (![inputTokens, outputTokens].every((count) => Number.isSafeInteger(count) && count >= 0)) {
    throw new TypeError('recordUsage needs "inputTokens" and "outputTokens" as whole numbers.');
  }
  return { model, inputTokens, outputTokens };
}
