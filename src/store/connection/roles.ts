import pg from 'pg';
import type { Execute } from './sql.js';

/** Who a connection is: the role that logged in, and the one whose rights it has. */
export interface Roles {
  login: string;
  role: string;
}

/** A select list with the session's `Roles`. */
export const CURRENT_ROLES = 'session_user::text AS login, current_user::text AS role';

const set = (name: string, value: string): string =>
  `pg_catalog.set_config('${name}', ${value}, true)`;
const get = (name: string): string => `pg_catalog.current_setting('${name}')`;

/**
 * An app may take another role inside its transaction, as for row-level security, and that role has
 * no rights in our schema. So our statements run under the role of our own pool, and the app's is put
 * back after them: its deferred triggers must not run with our rights. A connection that logged in
 * as someone else goes back to the role that it began with.
 */
export class RoleSwitch {
  /** The statement that notes the app's role and takes ours. */
  readonly enter: string;
  readonly leave = `SELECT CASE WHEN session_user <> ${get('nest_a2a.login')}
    THEN ${set('session_authorization', get('nest_a2a.login'))} END AS a,
    ${set('role', get('nest_a2a.role'))} AS b`;
  /**
   * The statement that asks whether the role has changed. Every `run.transaction` pays for it, so
   * it is minimal.
   */
  private readonly differs: string;

  constructor(
    readonly ours: Roles,
    isEmbedded: boolean,
  ) {
    const [login, role] = [pg.escapeLiteral(ours.login), pg.escapeLiteral(ours.role)];
    // NULL resets the setting to the session's first user, which PGlite does not remember.
    const firstUser = isEmbedded ? login : 'NULL';
    // A select list is worked out from left to right.
    this.enter = `SELECT ${set('nest_a2a.login', 'session_user')} AS a, ${set('nest_a2a.role', get('role'))} AS b,
      CASE WHEN session_user <> ${login} THEN ${set('session_authorization', firstUser)} END AS c,
      ${set('role', `CASE WHEN session_user = ${login} THEN ${role} END`)} AS d`;
    this.differs = `SELECT 1 AS differs WHERE current_user <> ${role}`;
  }

  /**
   * Runs `work` under our role. The app must send nothing meanwhile. After an error, the rollback
   * restores the app's role.
   */
  async around<T>(execute: Execute, work: () => Promise<T>): Promise<T> {
    if ((await execute(this.differs)).rows.length === 0) return work();
    await execute(this.enter);
    const result = await work();
    await execute(this.leave);
    return result;
  }
}
