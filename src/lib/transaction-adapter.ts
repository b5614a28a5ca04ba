import type { TransactionAdapter } from '../api/transactions.js';

/** Throws unless `via` has an adapter's methods. An ORM's client itself is the usual mistake. */
export function checkAdapter(via: unknown): TransactionAdapter<unknown> {
  const { transaction, query } = Object(via) as Record<string, unknown>;
  if (typeof transaction === 'function' && typeof query === 'function')
    return via as TransactionAdapter<unknown>;
  throw new TypeError(
    '"via" must be a TransactionAdapter: { transaction(work), query(tx, text, values) }.',
  );
}
