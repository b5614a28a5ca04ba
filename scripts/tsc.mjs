import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

/**
 * Runs the TypeScript compiler in the repository's root, and throws if it fails.
 *
 * @param {string[]} args
 * @returns {void}
 */
export function tsc(...args) {
  const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], {
    cwd: root,
    stdio: 'inherit',
  });
  if (status !== 0) throw new Error(`"tsc ${args.join(' ')}" failed.`);
}
