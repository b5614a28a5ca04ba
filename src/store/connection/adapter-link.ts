import type { TransactionAdapter } from '../../api/transactions.js';
import { isJsonObject } from '../../protocol/json.js';
import { describeError, driverErrorIn, sqlStateOf } from './errors.js';
import { toText } from './parameters.js';
import type { Execute } from './sql.js';

/** Sends our statements through an ORM. They must select only types that every ORM can read: no `void`. */
export function sendVia<Tx>(adapter: TransactionAdapter<Tx>, tx: Tx): Execute {
  return async (text, values = []) => {
    let result: unknown;
    try {
      result = await adapter.query(tx, text, values.map(toScalar));
    } catch (error) {
      throw withAdvice(error);
    }
    const rows: unknown = Array.isArray(result) ? result : Reflect.get(Object(result), 'rows');
    if (Array.isArray(rows) && rows.every(isJsonObject))
      return { rows: rows.map(withoutBigInts), rowCount: null };
    throw new TypeError(
      'The "query" of a TransactionAdapter must resolve to the rows, as objects.',
    );
  };
}

function toScalar(value: unknown): string | number | boolean | null {
  return typeof value === 'number' || typeof value === 'boolean' ? value : toText(value);
}

/** Turns each `bigint` into text, which is how `pg` gives it and Prisma does not. */
function withoutBigInts(row: object): object {
  const cells = Object.entries(row) as [string, unknown][];
  return Object.fromEntries(
    cells.map(([name, cell]) => [name, typeof cell === 'bigint' ? String(cell) : cell]),
  );
}

function withAdvice(error: unknown): unknown {
  const found = driverErrorIn(error);
  if (sqlStateOf(found) !== '42501') return error;
  return new Error(
    `The role of the transaction in "via" may not use the module's tables (${describeError(found)}). ` +
      'Make it a member of the role in "database", or give the call a transaction that has not changed its role.',
    { cause: error },
  );
}
