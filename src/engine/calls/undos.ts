import type { StepOptions, UndoContext } from '../../api/run-options.js';
import { derivedId } from '../../lib/ids.js';
import { unpack } from '../../lib/stored-value.js';
import { undoName } from '../../log/stored-calls.js';
import type { Driver } from '../driver.js';
import { Scope } from '../machine/scope.js';
import { step, triesOf, type StepSpec } from './step.js';

const MIN_RETRIES = 4;

interface Action extends Pick<StepSpec, 'retryInMs' | 'timeoutMs'> {
  perform(context: UndoContext<unknown>): unknown;
}

/**
 * The undos of a task. Their functions exist only in the skill's code, so the run that performs
 * them first replays the skill, which declares each as it reaches the step.
 */
export class Undos {
  private readonly actions = new Map<string, Action>();
  private whyMissing: { error: unknown } | undefined;

  constructor(private readonly driver: Driver) {}

  declare(name: string, options: StepOptions, perform: Action['perform']): void {
    const { unit } = this.driver.scope;
    if (unit.parent) {
      const [around] = unit.path.at(-1) ?? [];
      const [place, advice] =
        unit.kind === 'try'
          ? ['step', `Give the undo to "${around}"`]
          : ['loop', "Undo the loop's work in a step around it"];
      throw new Error(
        `The step "${name}" has an undo inside the ${place} "${around}", where a replay would not find it. ${advice}.`,
      );
    }
    const { retries = 0, backoffMs, timeoutMs } = options;
    const tries = { retries: retries > MIN_RETRIES ? retries : MIN_RETRIES, backoffMs, timeoutMs };
    if (!this.actions.has(name)) this.actions.set(name, { perform, ...triesOf(name, tries) });
  }

  /**
   * Records the error that kept the skill from being called. Undos that it therefore never declared
   * fail with this error.
   */
  explainMissing(error: unknown): void {
    this.whyMissing = { error };
  }

  /** Performs the undos of a task that has ended, newest first. One that fails stops no other. */
  async performAll(): Promise<void> {
    const { state, log } = this.driver;
    // The undos get a scope of their own, since nothing may begin in the root scope of an undo run.
    const scope = new Scope('branch', state.root);
    scope.replaysOnly = false;
    for (const { name } of log.owedUndos.reverse()) await this.perform(name, scope);
  }

  /** Performs the undos of a race's losers, newest first. */
  async performLost(race: string, scope: Scope): Promise<void> {
    const { calls, undos } = this.driver.log;
    const { value: winner, unseen } = calls.get(race)?.outcome ?? {};
    // A decision with no `unseen` does not say how far the losers had come, so their undos are left
    // to the end of the task.
    if (undos.size === 0 || !unseen) return;
    const lost = [...calls.inside(race)]
      .filter(({ name }) => undos.has(name))
      .filter(({ scope: path = [] }) => path.some(([one, key]) => one === race && key !== winner))
      .sort((a, b) => b.position - a.position);
    for (const { name } of lost) {
      // The replay of an undo run skips an undo that is still owed. `performAll` comes to it
      // afterwards.
      const isLeft = scope.replaysOnly && !scope.isInLoser && !calls.get(undoName(name))?.outcome;
      if (!isLeft) await this.perform(name, scope);
    }
  }

  /**
   * Performs one undo as a step. Its function is looked up only when it is needed, since on a
   * replay a slow loser may declare it after the race has resolved.
   */
  private perform(name: string, scope: Scope): Promise<unknown> {
    const { driver, actions } = this;
    const { id } = driver.task;
    const spec: StepSpec = {
      name: undoName(name),
      undoes: name,
      isInternal: true,
      forbidsCalls: true,
      get timeoutMs() {
        return actions.get(name)?.timeoutMs;
      },
      retryInMs: (error, tries) => actions.get(name)?.retryInMs(error, tries),
      work: async ({ signal }) => {
        const action = actions.get(name);
        if (!action) throw this.whyMissing ? this.whyMissing.error : unreached(name);
        const result = unpack(driver.log.calls.get(name)?.outcome ?? {}, driver.host.errors);
        const [idempotencyKey, undoKey] = [derivedId(id, name), derivedId(id, name, 'undo')];
        await action.perform({ result, idempotencyKey, undoKey, signal });
        return {};
      },
    };
    return step(driver, spec, scope);
  }
}

function unreached(name: string): Error {
  const message = `The skill has changed, and no longer reaches the undo of "${name}".`;
  return Object.assign(new Error(message), { code: 'SKILL_CHANGED' });
}
