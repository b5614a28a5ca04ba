/**
 * An error's message, or else its code. A refused connection to a name with several addresses has
 * only a code.
 */
export function describeError(error: unknown): string {
  const { message, code } = Object(error) as { message?: string; code?: string };
  return message || code || 'unknown error';
}

/** What to do about a failure to connect, by its code or its message. */
const FIXES: [RegExp, string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF)|CERT_UNTRUSTED/,
    'to trust the server, give the certificate of its authority as "database.ssl: { ca }", ' +
      'or as sslrootcert=<file> in the URL. Unlike psql, pg checks it even under sslmode=require, ' +
      'and only sslmode=no-verify encrypts with no check',
  ],
  [
    /ERR_TLS_CERT_ALTNAME_INVALID/,
    'connect by a name that the certificate has, or check the name with "database.ssl: { checkServerIdentity }"',
  ],
  [
    /does not support SSL/,
    'turn TLS on in the server, or leave out "database.ssl" and the URL\'s sslmode',
  ],
  [
    /no encryption|SSL off|SSL required/,
    'if the server takes only TLS, set "database.ssl", or sslmode=verify-full in the URL',
  ],
  [
    /password must be a (non-empty )?string/i,
    'the server wants a password: put it in the URL, or give "database.password" a string or a function that returns one',
  ],
];

/** Describes a failure to connect, and names the fix if the cause is a known one. */
export function describeRefusal(error: unknown): string {
  const [text, { code = '' }] = [describeError(error), Object(error) as { code?: string }];
  const fix = FIXES.find(([sign]) => sign.test(`${code} ${text}`))?.[1];
  return fix ? `${text}: ${fix}` : text;
}

/** Prisma's codes for a server that is away or slow, and for a pool that has no free connection. */
const PRISMA_OUTAGE = /^(P100[128]|P1017|P2024|P2028.*Unable to start)/s;

/** An error and those inside it, outermost first, as TypeORM, Drizzle, Sequelize and Prisma wrap them. */
export function errorsIn(error: unknown): unknown[] {
  const found = new Set<unknown>();
  for (let next = error; typeof next === 'object' && next !== null && !found.has(next);) {
    found.add(next);
    const { driverError, cause, original, meta } = next as Record<string, unknown>;
    next = driverError ?? cause ?? original ?? Reflect.get(Object(meta), 'driverAdapterError');
  }
  return [...found];
}

/** What the driver threw, as `pg` would have it, from an error that an ORM may have wrapped. */
export function driverErrorIn(error: unknown): unknown {
  const all = errorsIn(error) as Record<string, string | undefined>[];
  // Prisma keeps no error of the server's, but only its code and message.
  const { originalCode: code, originalMessage: message } = all.at(-1) ?? {};
  if (code && /^[\dA-Z]{5}$/.test(code) && /\d/.test(code))
    return { severity: 'ERROR', code, message };
  const away = all.find((one) => PRISMA_OUTAGE.test(`${one.code} ${one.message}`));
  if (away) return { code: 'ECONNABORTED', message: away.message };
  return all.find((one) => sqlStateOf(one) ?? isOutage(one)) ?? error;
}

/** The SQLSTATE, if the error is the server's answer to a statement. */
export function sqlStateOf(error: unknown): string | undefined {
  const { severity, code } = Object(error) as { severity?: string; code?: string };
  return severity ? code : undefined;
}

/** A serialization failure or a deadlock. The server has rolled the transaction back. */
export function isConflict(error: unknown): boolean {
  return /^40(001|P01)$/.test(sqlStateOf(error) ?? '');
}

/** The statement was refused only because an earlier one of its transaction had failed. */
export function isAborted(error: unknown): boolean {
  return sqlStateOf(error) === '25P02';
}

/** For a transaction whose code went on after this error, or never saw it. */
export function nothingCommitted(cause: unknown): Error {
  const message = `A statement failed, so nothing was committed: ${describeError(cause)}`;
  return Object.assign(new Error(message, { cause }), { code: sqlStateOf(cause) });
}

/** The server works, but this statement met a conflict, a lock or a time-out. */
export function isContention(error: unknown): boolean {
  return isConflict(error) || /^(55P03|55006|57014)$/.test(sqlStateOf(error) ?? '');
}

/** The server stopped the statement, as it does at `statement_timeout`. */
export function isStatementTimeout(error: unknown): boolean {
  return sqlStateOf(error) === '57014';
}

/** The server could not be reached or could not work. */
export function isOutage(error: unknown): boolean {
  const { code, message = '', routine } = Object(error) as Record<string, string | undefined>;
  const state = sqlStateOf(error);
  // PgBouncer reports each of its faults as a protocol violation. Postgres's own names a routine.
  if (state === '08P01') return !routine;
  // Connection, resources, shutdown, input and output, read-only, and a transaction's time-outs.
  if (state) return /^(08|53[0-3]|57P|58030|25006|25P0[34])/.test(state);
  if (code) return /^(E(?!RR_)[A-Z_]+$|ERR_(SOCKET|SSL|STREAM|TLS)_)/.test(code);
  return /^(Connection terminated|Query read timeout|timeout ex)|not queryable/.test(message);
}

/** Whether the same statement may well succeed later. Any other error is permanent. */
export function isTransient(error: unknown): boolean {
  return isContention(error) || isOutage(error);
}
