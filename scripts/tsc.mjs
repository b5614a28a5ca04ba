import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

/**
 * Runs TypeScript 7 in the repository's root, and throws if it fails. It is ten times as fast as
 * TypeScript 6, which stays for the tools that call the compiler as a library.
 *
 * @param {string[]} args
 * @returns {void}
 */
export function tsc(...args) {
  const { status } = spawnSync(process.execPath, ['node_modules/typescript-7/bin/tsc', ...args], {
    cwd: root,
    stdio: 'inherit',
  });
  if (status !== 0) throw new Error(`"tsc ${args.join(' ')}" failed.`);
}
