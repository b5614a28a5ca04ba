// A set-up that is legal, and as unlike the default as it can be. `npm run test:pgbouncer` runs the
// suites named `*.pgbouncer.spec.ts` on it.
import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { startPgBouncer } from './pgbouncer.js';

export const isHostile = Boolean(globalThis.BEHIND_PGBOUNCER);

export const HOSTILE_SETTINGS = {
  default_transaction_isolation: 'serializable',
  statement_timeout: '1s',
  lock_timeout: '500ms',
  DateStyle: 'German',
  IntervalStyle: 'sql_standard',
  TimeZone: 'Asia/Kathmandu',
  search_path: 'nowhere',
  extra_float_digits: '-10',
  bytea_output: 'escape',
  array_nulls: 'off',
  standard_conforming_strings: 'off',
};

/** Makes a role with these settings, and resolves to the URL that signs in with it. */
export async function roleWith(databaseUrl, settings) {
  const url = new URL(databaseUrl);
  const role = (url.username = `role_${randomBytes(6).toString('hex')}`);
  url.password = role;
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const statements = [
    `CREATE ROLE ${role} SUPERUSER LOGIN PASSWORD '${role}'`,
    ...Object.entries<string>(settings).map(
      ([name, to]) => `ALTER ROLE ${role} SET ${name} = '${to}'`,
    ),
  ];
  await client.query(statements.join(';')).finally(() => client.end());
  return url.href;
}

/** Has `pg` read every type wrongly, in the whole process, until the result is called. */
export function spoilTypeParsers(spared: number[] = []) {
  const all = [...Object.values(pg.types.builtins), 1007, 1009, 1015, 2951];
  const ids = all.filter((id) => !spared.includes(id));
  const before = ids.map((id) => pg.types.getTypeParser(id));
  for (const id of ids) pg.types.setTypeParser(id, (text) => ({ spoiled: text }));
  return () => ids.forEach((id, n) => pg.types.setTypeParser(id, before[n]));
}

/** A role with the hostile settings, and PgBouncer in transaction mode before it. */
export async function startHostile(databaseUrl) {
  const direct = await roleWith(databaseUrl, HOSTILE_SETTINGS);
  const bouncer = await startPgBouncer(12, direct);
  return {
    /** A replica that has a way of its own to Postgres, such as a relay, gets only the role. */
    optionsFor(database) {
      if (!database.url) return {};
      if (database.url === databaseUrl) {
        return { database: { ...database, url: bouncer.url }, listen: { url: direct } };
      }
      const { username, password } = new URL(direct);
      const { href } = Object.assign(new URL(database.url), { username, password });
      return { database: { ...database, url: href } };
    },
    stop: () => bouncer.stop(),
  };
}
