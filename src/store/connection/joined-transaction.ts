import type { EntityManager } from 'typeorm';
import { checkAdapter } from '../../lib/transaction-adapter.js';
import { sendVia } from './adapter-link.js';
import { PARSERS } from './parsers.js';
import type { RoleSwitch } from './roles.js';
import type { Client } from './session.js';
import { merged, type Execute, type StatementResult } from './sql.js';

/** Selects the id of the transaction. Postgres assigns one if there is none yet. */
export const TRANSACTION_ID = 'pg_catalog.pg_current_xact_id()::text AS xid';

/** A condition that holds only inside that transaction. */
export const isInside = (xid: string): string =>
  `pg_catalog.pg_current_xact_id_if_assigned()::text = '${xid}'`;

/** The way into a transaction that the app began, and will end. */
interface TransactionLink {
  send: Execute;
  /**
   * Sends a statement between two others, with none of the app's in between. A link through an ORM
   * cannot promise that, and lacks this method.
   */
  sendBetween?(
    before: string,
    after: string,
    ...statement: Parameters<Execute>
  ): Promise<StatementResult>;
}

/** Our latest statement on each of the app's connections. */
const latest = new WeakMap<Client, Promise<unknown>>();

/** Throws a `TypeError` that names the fix if `transaction` is plainly no open transaction. */
export async function linkTo(transaction: unknown, via: unknown): Promise<TransactionLink> {
  if (via !== undefined) {
    const adapter = checkAdapter(via);
    if (transaction) return { send: sendVia(adapter, transaction) };
    throw new TypeError('"via" begins no transaction here. Give the open one as "transaction".');
  }
  const given = Object(transaction) as Record<string, unknown>;
  if ('totalCount' in given) throw notOpen('a pool, where each statement commits by itself');
  if (typeof given.query === 'function' && typeof given.on === 'function')
    return linkToClient(transaction as Client, () => true);
  if (transaction && !('queryRunner' in given || 'manager' in given || 'getRepository' in given)) {
    throw new TypeError(
      '"transaction" is neither an EntityManager nor a pg client. ' +
        'For the transaction of another ORM, also give its TransactionAdapter as "via".',
    );
  }
  const { queryRunner: runner, connection: source } = given as unknown as EntityManager;
  const isOpen = (): boolean => Boolean(runner?.isTransactionActive && !runner.isReleased);
  if (!isOpen()) throw notOpen();
  if (source.options.type !== 'postgres') throw onAnotherDatabase('"transaction"');
  return linkToClient((await runner?.connect()) as Client, isOpen);
}

function linkToClient(client: Client, isOpen: () => boolean): TransactionLink {
  const query: Execute = async (text, values) =>
    merged(await client.query({ text, values, types: PARSERS }));
  const whenFree = (send: () => Promise<StatementResult>): Promise<StatementResult> => {
    const result = (latest.get(client) ?? Promise.resolve()).then(async () => {
      // A statement that queued behind the app's ROLLBACK would commit by itself.
      while (isOpen() && client.readyForQuery === false) await client.query(';');
      // The status is null if the client has never connected, and undefined in versions of `pg`
      // that keep none.
      const status = client.getTransactionStatus?.();
      if (!isOpen() || status === 'I' || status === null) throw notOpen();
      return send();
    });
    latest.set(
      client,
      result.catch(() => {}),
    );
    return result;
  };
  return {
    send: (text, values) => whenFree(() => query(text, values)),
    sendBetween: (before, after, text, values) =>
      whenFree(
        async () => (await Promise.all([query(before), query(text, values), query(after)]))[1],
      ),
  };
}

/**
 * Runs statements only inside the transaction `xid`. Once the app has ended that, its connection
 * may be in no transaction, or in someone else's.
 *
 * A `SELECT` gets the check as its own `WHERE`, and nearly all our writes are the `SELECT` of a
 * function. Any other statement is preceded by a check. With `roles`, statements run under our role
 * if the link has `sendBetween`.
 */
export function onlyInside(xid: string, link: TransactionLink, roles?: RoleSwitch): Execute {
  const fenced = (text: string): string =>
    `SELECT * FROM (${text}\n) fenced WHERE ${isInside(xid)}`;
  const assertOpen = async (): Promise<void> => {
    const { rows } = await link.send(`SELECT 1 AS open WHERE ${isInside(xid)}`);
    if (rows.length === 0) throw notOpen();
  };
  const send: Execute = (text, values) =>
    roles && link.sendBetween
      ? link.sendBetween(fenced(roles.enter), fenced(roles.leave), text, values)
      : link.send(text, values);
  return async (text, values) => {
    if (!/^\s*SELECT\b/.test(text)) return assertOpen().then(() => send(text, values));
    const result = await send(fenced(text), values);
    if (result.rows.length === 0) await assertOpen();
    return result;
  };
}

function notOpen(what = 'in none, or its transaction has ended'): Error {
  return new TypeError(
    `"transaction" must be an open transaction, and is ${what}. Give the EntityManager that ` +
      'dataSource.transaction() passes to its callback, a pg client after its BEGIN, or with "via" ' +
      'what that ORM passes to its callback. Await the call before the transaction ends.',
  );
}

export function onAnotherDatabase(subject: string, advice = ''): Error {
  return new TypeError(
    `${subject} is on another database than the one in A2AModule's "database", ` +
      `so the two cannot commit together.${advice}`,
  );
}
