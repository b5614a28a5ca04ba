import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FENCE = /^const FENCE = .*;$/m;

/** Copies the compiled build with a fence that passes every write. Gives the copy's `built`. */
export function unfencedBuild(defer) {
  // Beside the original, where it finds the same node_modules.
  const copy = mkdtempSync(`${process.env.TEST_BUILD}-unfenced-`);
  defer(() => rmSync(copy, { recursive: true, force: true }));
  cpSync(process.env.TEST_BUILD, copy, { recursive: true });
  const build = (source) => join(copy, source.replace(/\.ts$/, '.js'));

  const file = build('migrations/format-3/task-functions.ts');
  const code = readFileSync(file, 'utf8');
  if (!FENCE.test(code)) throw new Error(`There is no FENCE to remove in ${file}.`);
  writeFileSync(file, code.replace(FENCE, "const FENCE = 'true';"));
  return build;
}
