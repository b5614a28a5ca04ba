// Writes the modules that the compiler does not: node scripts/generate.mjs <its output folder>
import { bundlePages } from './bundle.mjs';
import { writeReplySchemas } from './reply-schemas.mjs';

/**
 * @param {string} outDir
 * @returns {void}
 */
export function generate(outDir) {
  bundlePages(outDir);
  writeReplySchemas(outDir);
}

if (process.argv[1] === import.meta.filename) generate(process.argv[2] ?? 'dist');
