import { AsyncLocalStorage } from 'node:async_hooks';
import type { DataSource } from 'typeorm';
import { markFinal } from '../../lib/final-errors.js';

const current = new AsyncLocalStorage<{ source: DataSource; isOpen: boolean }>();
const guarded = new WeakSet<DataSource>();

/**
 * Runs the function of a `run.transaction`, and keeps it from taking a second connection of the
 * app's DataSource, as an injected repository would. A write on that connection would commit by
 * itself, and a read would miss the transaction's writes. Enough such transactions at once would
 * also hold the whole pool while each waits for one connection more.
 */
export async function withoutOtherConnections<T>(
  source: DataSource,
  work: () => Promise<T>,
): Promise<T> {
  if (!guarded.has(source)) guard(source);
  const transaction = { source, isOpen: true };
  try {
    return await current.run(transaction, work);
  } finally {
    // A timer that the function has set keeps its async context, and may use the pool again.
    transaction.isOpen = false;
  }
}

function guard(source: DataSource): void {
  const create = source.createQueryRunner.bind(source);
  guarded.add(source);
  source.createQueryRunner = (mode) => {
    const transaction = current.getStore();
    if (transaction?.source !== source || !transaction.isOpen) return create(mode);
    throw markFinal(
      new Error(
        "A repository or the DataSource was used inside run.transaction, where its query would run outside the transaction. Use the function's manager, as in manager.withRepository(repository), or move the query to a step of its own.",
      ),
    );
  };
}
