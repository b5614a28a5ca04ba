// Bundles the console and the approver's page.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { root } from './tsc.mjs';

/** Each page's folder in `src/console`, by the name that it is served under. */
const PAGES = { console: 'operator', inbox: 'approver' };

/** Their licences ask to be named in every copy. */
const LICENCES = ['preact/LICENSE', 'oauth4webapi/LICENSE.md'];

/**
 * Writes the module that `src/admin/pages/bundle.d.ts` describes.
 *
 * @param {string} outDir
 * @returns {void}
 */
export function bundlePages(outDir) {
  const files = Object.entries(PAGES).map(([name, folder]) => [name, filesOf(folder)]);
  const path = resolve(root, outDir, 'src/admin/pages/bundle.js');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `export const FILES = ${JSON.stringify(Object.fromEntries(files))};\n`);
}

/**
 * @param {string} folder
 * @returns {Record<string, string>}
 */
function filesOf(folder) {
  // Loaded late, since the script that imports this one may have yet to install it.
  /** @type {typeof import('esbuild')} */
  const { buildSync } = createRequire(import.meta.url)('esbuild');
  const notices = LICENCES.map(
    (file) => `/*! ${dirname(file)}\n${readFileSync(join(root, 'node_modules', file), 'utf8')}*/`,
  );
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: join(root, 'src/console'),
    entryPoints: { app: `${folder}/main.tsx`, style: `${folder}/style.css`, icon: 'icon.svg' },
    loader: { '.svg': 'copy' },
    footer: { js: notices.join('\n') },
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    outdir: '.build',
    write: false,
    metafile: true,
  });
  const stray = Object.keys(metafile.inputs).find((path) => /^\.\.\/(?!.*node_modules)/.test(path));
  if (stray) throw new Error(`src/console may import only types from ${stray}.`);
  return Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), text]));
}
