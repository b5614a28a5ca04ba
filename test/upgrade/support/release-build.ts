import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { tsc } from '../../support/typescript.js';

/** The commit of each release, by its number. */
export const RELEASES = { 1: 'd124a88', 2: 'd447444' };

/** A shallow clone, or a copy with no history, cannot build a release. */
export const hasRelease = (release) =>
  spawnSync('git', ['cat-file', '-e', RELEASES[release]]).status === 0;

/** Copies a release's files from git's history into a new temporary folder. */
export function checkOut(release) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'nest-a2a-release-')));
  const archive = execFileSync('git', ['archive', RELEASES[release]], { maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  return { folder, remove: () => rmSync(folder, { recursive: true }) };
}

/**
 * Compiles a release with these files and folders of today's tests, in which `nest-a2a` then means
 * the old package. `built` gives the compiled form of one.
 */
export function buildRelease(release, sources) {
  const { folder, remove } = checkOut(release);
  for (const source of sources) cpSync(source, join(folder, source), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const project = join(folder, 'tsconfig.some.json');
  const include = ['src', 'migrations', ...sources];
  writeFileSync(project, JSON.stringify({ extends: './tsconfig.programs.json', include }));
  tsc('-p', project);
  return {
    folder,
    built: (source) => join(folder, 'dist', source.replace(/\.ts$/, '.js')),
    remove,
  };
}
