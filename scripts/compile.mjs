import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

/**
 * Compiles the package, the examples, the benchmark and the tests' programs into a new folder under
 * `.build`, with no type check. There `nest-a2a` means that copy of the package.
 *
 * @returns {string} The folder, which the caller removes.
 */
export function compile() {
  mkdirSync(join(root, '.build'), { recursive: true });
  const folder = mkdtempSync(join(root, '.build', 'run-'));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.programs.json', '--outDir', folder], {
    cwd: root,
    stdio: 'inherit',
  });
  const { name, version, type, exports } = JSON.parse(
    readFileSync(join(root, 'package.json'), 'utf8'),
  );
  const manifest = JSON.stringify({ name, version, type, exports }).replaceAll('./dist/', './');
  writeFileSync(join(folder, 'package.json'), manifest);
  return folder;
}
