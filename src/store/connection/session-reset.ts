import pg from 'pg';
import { PARSERS } from './parsers.js';
import type { Client } from './session.js';

/** `DISCARD ALL` cannot share a round trip, and would drop the statements that `pg` has prepared. */
const RESET = [
  'RESET SESSION AUTHORIZATION',
  'RESET ALL',
  'CLOSE ALL',
  'DISCARD TEMP',
  'DISCARD SEQUENCES',
  'SELECT pg_catalog.pg_advisory_unlock_all()',
];

/** What a pooler sets on a session for its client. Any other setting there is another client's. */
const POOLER_SETTINGS = /^(application_name|client_encoding|DateStyle|TimeZone|standard_conf)/;

/** Statements that may leave something on the session. */
const LEAVES_STATE = [
  /(?:^|;|\*\/|--.*[\r\n])\s*(?:(?:re)?set\b(?!\s+(?:local|constraints|transaction)\b)|do\b|call\b)/i,
  /\bset_config\b(?!\s*\([^()]*,\s*true\s*\))/i,
  /\b(?:(?:create|global|local|replace|into)\s+temp|pg_temp|with\s+hold|pg_(?:try_)?advisory_lock)/i,
];

const scripts = new WeakMap<Client, string>();

/** Whose pool a connection is from, and whether it leads to a pooler such as PgBouncer. */
interface PoolKind {
  isLent: boolean;
  isPooled: boolean;
}

/**
 * Keeps a transaction's session state (settings, a role, temporary tables) from reaching the next
 * user of the connection, who may be another tenant.
 *
 * A session of our own pool is always reset. A session of the app's pool may hold the app's own
 * locks and settings, which we could not restore. Its connection is replaced instead, and only if a
 * statement of the transaction may have changed the session.
 */
export class SessionReset {
  private wasChanged = false;

  private constructor(
    private readonly reset: string,
    private readonly pool: PoolKind,
  ) {}

  /** Call it outside a transaction. It asks each connection once for the settings to put back. */
  static async of(client: Client, pool: PoolKind): Promise<SessionReset> {
    if (pool.isLent && !pool.isPooled) return new SessionReset('', pool);
    const script = scripts.get(client) ?? (await scriptFor(client, pool.isPooled));
    scripts.set(client, script);
    return new SessionReset(script, pool);
  }

  /**
   * The statements that reset the session. They must go in the round trip that ends the
   * transaction, since a pooler gives the session away after that.
   */
  get script(): string {
    return !this.pool.isLent || this.wasChanged ? this.reset : '';
  }

  get needsNewConnection(): boolean {
    return this.wasChanged;
  }

  readonly note = (text: string): void => {
    this.wasChanged ||= this.pool.isLent && LEAVES_STATE.some((pattern) => pattern.test(text));
  };
}

/**
 * The script that resets a session. It restores the user explicitly, because PGlite has no default
 * one.
 */
async function scriptFor(client: Client, isPooled: boolean): Promise<string> {
  const { rows } = await client.query<{ name: string; setting: string }>({
    text: `SELECT name, setting FROM pg_catalog.pg_settings
           WHERE source = 'session' AND name NOT LIKE 'transaction%'
           UNION ALL SELECT 'session_authorization', session_user`,
    types: PARSERS,
  });
  const restored = rows
    .filter(({ name }) => !isPooled || POOLER_SETTINGS.test(name))
    .map(
      ({ name, setting }) =>
        `SELECT pg_catalog.set_config('${name}', ${pg.escapeLiteral(setting)}, false)`,
    );
  // The role comes last, since a change of user clears it.
  return [...RESET, ...restored, 'RESET ROLE'].join('; ');
}
