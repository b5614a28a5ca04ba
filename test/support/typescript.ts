import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Runs the compiler, and throws with what it found wrong. */
export function tsc(...args: string[]) {
  const program = 'node_modules/typescript-7/bin/tsc';
  const { status, stdout, stderr } = spawnSync(process.execPath, [program, ...args]);
  if (status !== 0) throw new Error(`The compiler failed:\n${String(stdout)}${String(stderr)}`);
}

/** Type-checks files in a folder with the project's settings, and compiles each beside its source. */
export function compileChecked(folder: string, files: string[]) {
  const config = { extends: resolve('tsconfig.json'), files, include: [resolve('src/**/*.d.ts')] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  const project = ['-p', folder, '--declaration', 'false'];
  tsc(...project, '--noEmit');
  tsc(...project, '--noCheck', '--noResolve', '--rootDir', folder, '--outDir', folder);
}
