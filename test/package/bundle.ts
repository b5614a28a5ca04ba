import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import webpack from 'webpack';

/** What Nest itself loads only on demand, and its own webpack settings leave out too. */
const NESTS_OWN = /^@nestjs\/(microservices|websockets|platform-socket\.io)/;

/**
 * Bundles an app's compiled files, with every package that they use, into `main.cjs` of a folder.
 * Throws for an import that cannot be resolved, and for a warning about our package.
 */
export async function bundleApp(app: string, entry: string[], folder: string): Promise<string> {
  const stats = await promisify<webpack.Configuration, webpack.Stats>(webpack)({
    context: app,
    entry,
    target: 'node',
    mode: 'production',
    externals: [],
    output: { path: folder, filename: 'main.cjs', asyncChunks: false },
    // esbuild minifies instead, in a fraction of the time.
    optimization: { minimize: false, concatenateModules: false },
    plugins: [new webpack.IgnorePlugin({ resourceRegExp: NESTS_OWN })],
  });
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  const ours = warnings.filter(({ moduleName }) => /node_modules\/nest-a2a\//.test(moduleName));
  const problems = [...errors, ...ours].map(
    ({ moduleName, message }) => `${moduleName}: ${message}`,
  );
  if (problems.length > 0) throw new Error(problems.join('\n'));

  const file = join(folder, 'main.cjs');
  buildSync({
    entryPoints: [file],
    outfile: file,
    allowOverwrite: true,
    minify: true,
    logLevel: 'error',
  });
  return file;
}
