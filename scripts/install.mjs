// Installs the dependencies, unless node_modules already holds what the lock file names.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

/**
 * @param {string} lockFile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function packagesOf(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

// npm writes this record last, so an install that was cut short has none.
const installed = packagesOf('node_modules/.package-lock.json');
const isStale = Object.entries(packagesOf('package-lock.json')).some(
  ([path, { version, optional }]) =>
    path !== '' &&
    !optional &&
    (installed[path]?.version !== version || !existsSync(join(root, path))),
);

if (isStale) {
  console.log('Installing the dependencies.');
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', {
    cwd: root,
    stdio: 'inherit',
  });
}
