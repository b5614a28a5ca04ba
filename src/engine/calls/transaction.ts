import type { StepContext, StepOptions } from '../../api/run-options.js';
import type { TransactionClient } from '../../api/transactions.js';
import { unpack, type Packed } from '../../lib/stored-value.js';
import { checkAdapter } from '../../lib/transaction-adapter.js';
import { receiptKey } from '../../log/stored-calls.js';
import type { CallPromise } from '../call-promise.js';
import type { Driver } from '../driver.js';
import { packResult, step, triesOf } from './step.js';
import type { Undos } from './undos.js';

/** The skill's function or its undo. The overloads of `SkillRun.transaction` say what each one gets. */
export type TransactionFunction = (tx: never, context: never) => unknown;

export interface AnyTransactionOptions extends StepOptions {
  via?: unknown;
  undo?: TransactionFunction;
}

/**
 * `run.transaction` as a step. The app's transaction commits a receipt with the result, and the run
 * then logs that as it does any step's. A run that finds a receipt and no entry only logs.
 */
export function transaction(
  driver: Driver,
  undos: Undos,
  name: string,
  work: TransactionFunction,
  options: AnyTransactionOptions,
): CallPromise<unknown> {
  const { task, log, store, host } = driver;
  const key = (): string => receiptKey(task.id, name, log.calls.get(name));
  // `via: undefined`, as from a provider that was not injected, is refused. Otherwise the function
  // would get an `EntityManager` in place of its ORM's transaction.
  const via = 'via' in options ? checkAdapter(options.via) : undefined;
  if (options.undo) {
    undos.declare(name, options, async (context) => {
      const committed = await store.closeTransaction(key());
      if (!committed) return;
      const undo = async (tx: unknown, client?: TransactionClient): Promise<Packed> => {
        const result = unpack(committed, host.errors);
        const given = { ...context, result, ...(client && { client }) };
        refuseUnsent(name, await options.undo?.(tx as never, given as never));
        return {};
      };
      await store.transact(context.undoKey, undo, context.signal, via);
    });
  }
  return step(driver, {
    name,
    ...triesOf(name, options),
    forbidsCalls: true,
    hasUndo: options.undo !== undefined,
    work(context) {
      const packed = async (tx: unknown, client?: TransactionClient): Promise<Packed> => {
        const result = await work(tx as never, withClient(context, client) as never);
        refuseUnsent(name, result);
        return packResult(driver, name, result);
      };
      return store.transact(key(), packed, context.signal, via);
    },
    recover: () => store.closeTransaction(key()),
  });
}

/**
 * Throws if the function returned a query builder of Kysely or TypeORM. `await` does not send such
 * a query, so the transaction would commit without it.
 */
function refuseUnsent(name: string, result: unknown): void {
  // An entity may have an `execute` method too, so a second method of a builder is required.
  const isQuery = (value: unknown): boolean => {
    const { execute, toOperationNode, getSql } = Object(value) as Record<string, unknown>;
    return typeof execute === 'function' && typeof (toOperationNode ?? getSql) === 'function';
  };
  if (!(Array.isArray(result) ? result.some(isQuery) : isQuery(result))) return;
  throw new TypeError(
    `The transaction "${name}" returned a query that was never sent, so nothing was committed. Call its execute(), and await that.`,
  );
}

/**
 * A copy of the context with this transaction's client, since one try may begin several
 * transactions. The key stays a getter, so that it is hashed only if it is read.
 */
function withClient(context: StepContext, client: TransactionClient | undefined): StepContext {
  return {
    get idempotencyKey() {
      return context.idempotencyKey;
    },
    signal: context.signal,
    recordUsage: (usage) => context.recordUsage(usage),
    ...(client && { client }),
  };
}
