import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { built } from '../support/build.js';
import { compileChecked } from '../support/typescript.js';

/**
 * Type-checks and compiles each TypeScript block of the pages that has a file's name on its first
 * line. It throws on any problem, and gives the path of a compiled block by its name. `beside` has
 * the code of further files by name, which the blocks may import.
 */
export function compileExamples(name: string, pages: string[], beside = {}) {
  const folder = built(name);
  mkdirSync(folder);
  const blocks = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/^```ts\n(\/\/ (\S+\.ts)\n.*?)^```/gms)].map(
      ([, code, file]) => [file, code],
    ),
  );
  const files = [...blocks, ...Object.entries<string>(beside)].map(([file, code]) => {
    writeFileSync(join(folder, file), code, { flag: 'wx' });
    return join(folder, file);
  });
  compileChecked(folder, files);
  return (file: string) => join(folder, file);
}
