import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from './generate.mjs';
import { root, tsc } from './tsc.mjs';

/**
 * Compiles the package, the examples, the benchmark and the tests into a new folder under
 * `.build`, with no type check. There `nest-a2a` means that copy of the package.
 *
 * @returns {string} The folder, which is removed when this process exits.
 */
export function compile() {
  mkdirSync(join(root, '.build'), { recursive: true });
  const folder = mkdtempSync(join(root, '.build', 'run-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  tsc('-p', 'test', '--noCheck', '--noResolve', '--outDir', folder);
  generate(folder);
  const { name, version, type, exports, imports } = JSON.parse(
    readFileSync(join(root, 'package.json'), 'utf8'),
  );
  const manifest = JSON.stringify({ name, version, type, exports, imports }).replaceAll(
    './dist/',
    './',
  );
  writeFileSync(join(folder, 'package.json'), manifest);
  return folder;
}
