// The part of `nest build` that the compiler does not do. nest-cli.json names this file, by a path
// from node_modules.
import { bundleGrpc } from './bundle-grpc.mjs';
import { generate } from './generate.mjs';

/**
 * Nest calls this as it gathers the compiler's transformers. It has no hook for when the compiler
 * has written its files, one of which is replaced here, so the work waits for the process to end.
 *
 * @returns {import('typescript').TransformerFactory<import('typescript').SourceFile>}
 */
export function after() {
  process.once('exit', (code) => {
    if (code !== 0) return;
    generate('dist');
    bundleGrpc('dist');
  });
  return () => (file) => file;
}
