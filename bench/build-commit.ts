import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Compiles a commit of this repository against today's dependencies, into a folder that it gives. */
export async function buildCommit(commit: string): Promise<string> {
  const source = mkdtempSync(resolve('.build', 'commit-'));
  process.once('exit', () => rmSync(source, { recursive: true, force: true }));
  const archive = join(source, 'source.tar');
  execFileSync('git', ['archive', '--output', archive, '--end-of-options', commit]);
  execFileSync('tar', ['-xf', archive, '-C', source]);
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  const script = pathToFileURL(join(source, 'scripts', 'compile.mjs'));
  const { compile } = (await import(script.href)) as { compile: () => string };
  // It would take today's compiled files for its own.
  delete process.env.COMPILED;
  return compile();
}
