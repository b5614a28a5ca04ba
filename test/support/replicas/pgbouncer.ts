import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort } from '../postgres.js';
import { until } from '../until.js';

export const pgBouncer = [...(process.env.PATH?.split(delimiter) ?? []), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((path) => existsSync(path));

/** PgBouncer in transaction mode before the tests' Postgres, on a loopback port. */
export async function startPgBouncer(poolSize, databaseUrl = process.env.TEST_DATABASE_URL) {
  if (!pgBouncer) throw new Error('pgbouncer is not installed.');
  const url = new URL(databaseUrl);
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'nest-a2a-pgbouncer-'));
  const file = join(folder, 'pgbouncer.ini');
  const password = url.password && `password='${decodeURIComponent(url.password)}'`;
  const settings = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port || 5432} user=${url.username} ${password}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    `default_pool_size = ${poolSize}`,
    // So that a client's next statement lands on another session, whose state is not its own.
    'server_round_robin = 1',
    'server_login_retry = 1',
  ];
  writeFileSync(file, settings.join('\n'));
  chmodSync(folder, 0o755);
  // It refuses to run as root.
  const child = spawn(
    pgBouncer,
    [file],
    process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {},
  );
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await until(() => {
    if (child.exitCode !== null) throw new Error(`PgBouncer exited:\n${log}`);
    return log.includes('process up');
  });
  url.host = `127.0.0.1:${port}`;
  return {
    url: url.href,
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
