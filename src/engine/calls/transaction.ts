import type { EntityManager } from 'typeorm';
import type { StepContext, TransactionOptions } from '../../api/run-options.js';
import { unpack, type Packed } from '../../lib/stored-value.js';
import { receiptKey } from '../../log/stored-calls.js';
import type { CallPromise } from '../call-promise.js';
import type { Driver } from '../driver.js';
import { packResult, step, triesOf } from './step.js';
import type { Undos } from './undos.js';

/**
 * `run.transaction` as a step. The app's transaction commits a receipt with the result, and the run
 * then logs that as it does any step's. A run that finds a receipt and no entry only logs.
 */
export function transaction(
  run: Driver,
  undos: Undos,
  name: string,
  work: (manager: EntityManager, context: StepContext) => unknown,
  options: TransactionOptions<unknown>,
): CallPromise<unknown> {
  const { task, log, store, host } = run;
  const key = (): string => receiptKey(task.id, name, log.calls.get(name));
  if (options.undo) {
    undos.declare(name, options, async (context) => {
      const committed = await store.closeTransaction(key());
      if (!committed) return;
      const undo = async (manager: EntityManager): Promise<Packed> => {
        await options.undo?.(manager, { ...context, result: unpack(committed, host.errors) });
        return {};
      };
      await store.transact(context.undoKey, undo, context.signal);
    });
  }
  return step(run, {
    name,
    ...triesOf(name, options),
    isSealed: true,
    hasUndo: options.undo !== undefined,
    work(context) {
      const packed = async (manager: EntityManager): Promise<Packed> =>
        packResult(run, name, await work(manager, context));
      return store.transact(key(), packed, context.signal);
    },
    recover: () => store.closeTransaction(key()),
  });
}
