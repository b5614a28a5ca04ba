import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Lab } from './lab.js';
import type { Target } from './target.js';

// Restate is a peer of the benchmark only, and its server is large. So it is no dependency of the
// project, and is installed on first use into a folder that git ignores.

// The package of one platform has only the binary. `@restatedev/restate-server` also reports each install.
const SERVER = `@restatedev/restate-server-linux-${process.arch}`;
const VERSIONS = { server: '1.8.1', sdk: '1.17.2' };

// At each start the server asks GitHub for its latest release, and no setting turns that off. So it
// runs in a network of its own, which has a loopback interface and nothing else.
const WITH_LOOPBACK = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
const UNSHARE_ARGS = ['--map-root-user', '--net', 'sh', '-c', WITH_LOOPBACK, 'sh'];

/** Restate, or nothing where it cannot run. In that case it prints why. */
export async function restate(lab: Lab): Promise<Target[]> {
  const reason = whyNotHere();
  if (reason) {
    console.log(`\nRestate is left out: ${reason}.`);
    return [];
  }
  const folder = install();
  const binary = join(folder, 'node_modules', SERVER, 'bin', 'restate-server');
  const launcher = ['unshare', ...UNSHARE_ARGS];
  return [await lab.start('Restate', 'restate', { folder, binary, launcher })];
}

function whyNotHere(): string | undefined {
  const { node } = process.versions;
  if (Number.parseInt(node) < 22) return `its SDK needs Node 22 or later, and this is ${node}`;
  if (spawnSync('unshare', [...UNSHARE_ARGS, 'true']).status !== 0)
    return 'it checks for updates unless it is cut off from the network, which needs Linux with `unshare`, `ip` and user namespaces';
  return undefined;
}

function install(): string {
  const folder = resolve('.build', `restate-${VERSIONS.server}-${VERSIONS.sdk}`);
  // npm writes this file last.
  if (existsSync(join(folder, 'node_modules', '.package-lock.json'))) return folder;
  console.error(`Installing Restate ${VERSIONS.server} (250 MB) into ${folder}.`);
  const dependencies = { [SERVER]: VERSIONS.server, '@restatedev/restate-sdk': VERSIONS.sdk };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
  const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, '--no-update-notifier'], { stdio: ['ignore', 2, 2] });
  return folder;
}
