// Checks the package as users get it: packed, and from the latest commit by a git URL.
// An argument, `pack` or `git`, picks one of the two, and a second one picks an app by its name.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Postgres } from '../support/postgres.js';
import { bundleApp } from './bundle.js';
import { CONSUMERS, manifestOf, TSCONFIG, type Consumer } from './consumers.js';

const MODEL_APP = 'test/package/model-app';
const BUNDLED_APP = 'test/package/bundled-app';
const APP_SOURCES = [
  'examples/booking',
  'examples/cities.ts',
  'test/package/consumer',
  BUNDLED_APP,
];

const sources = ['pack', 'git'].filter((source) => (process.argv[2] ?? source) === source);
if (sources.length === 0) throw new Error('The argument must be "pack" or "git".');

const consumers = CONSUMERS.filter(({ name }) => (process.argv[3] ?? name) === name);
if (consumers.length === 0) throw new Error(`No app is named "${process.argv[3]}".`);

const root = process.cwd();
const folder = mkdtempSync(join(tmpdir(), 'nest-a2a-package-'));
// `npm run` exports this repository's settings, which a user's npm would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(include|local_prefix)$/.test(name)),
);

/** Only a bound on a command that hangs. On a slow, busy machine an install from git is very slow. */
const TIMEOUT_MS = 3600_000;

function run(cwd: string, command: string, ...args: string[]): void {
  const { status } = spawnSync(command, args, { cwd, env, stdio: 'inherit', timeout: TIMEOUT_MS });
  if (status !== 0) throw new Error(`"${command} ${args.join(' ')}" failed in ${cwd}.`);
}

function pack(): string {
  run(root, 'npm', 'pack', '--loglevel=error', '--pack-destination', folder);
  const tarball = join(folder, readdirSync(folder)[0] ?? '');
  run(root, 'npx', '--no', '--', 'publint', 'run', tarball, '--strict');
  // CommonJS apps load the one ESM build with Node's require(esm), which the apps below prove.
  run(root, 'npx', '--no', '--', 'attw', tarball, '--ignore-rules', 'cjs-resolves-to-esm');
  return tarball;
}

async function tryOut(
  consumer: Consumer,
  source: string,
  spec: string,
  url: string,
): Promise<void> {
  console.log(`\n${consumer.name}, from ${source}`);
  const name = `${consumer.name}_${source}`.replace('-', '_');
  const app = join(folder, name);
  mkdirSync(app);
  for (const path of APP_SOURCES) cpSync(join(root, path), join(app, path), { recursive: true });
  writeFileSync(join(app, 'package.json'), JSON.stringify(manifestOf(consumer)));
  writeFileSync(join(app, 'tsconfig.json'), JSON.stringify(TSCONFIG));
  const node = (...args: string[]): void => run(app, process.execPath, ...args);
  const tsc = 'node_modules/typescript/bin/tsc';

  run(app, 'npm', 'install', spec, '--no-audit', '--no-fund', '--loglevel=error');
  node(tsc, ...(consumer.skipLibCheck ? ['--skipLibCheck'] : []));
  for (const flags of consumer.otherCompilerFlags) node(tsc, '--noEmit', ...flags);
  run(app, 'npx', '--no', '--', 'nest-a2a', 'migrate', '--url', url, '--schema', name);
  node('dist/test/package/consumer/main.js', JSON.stringify({ url }), name);

  // A git URL is only another way to get the files that the tarball has.
  if (source === 'git') return;

  const { withFlag, withoutFlag } = consumer.jest;
  const jest = (config: object): string[] => [
    'node_modules/jest/bin/jest.js',
    '--config',
    JSON.stringify(config),
  ];
  node('--experimental-vm-modules', ...jest(withFlag));
  if (withoutFlag) node(...jest({ ...withoutFlag, globals: { DATABASE_URL: url } }));

  node('dist/test/package/consumer/without-grpc.js');
  run(app, 'npm', 'install', consumer.grpc, '--no-audit', '--no-fund', '--loglevel=error');
  node('dist/test/package/consumer/with-grpc.js', JSON.stringify({ url }), name);

  if (existsSync(join(app, 'node_modules/@modelcontextprotocol')))
    throw new Error('The MCP SDK was installed unasked.');
  run(
    app,
    'npm',
    'install',
    '@modelcontextprotocol/server@2.6',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  );
  node('dist/test/package/consumer/with-mcp.js', JSON.stringify({ url }), name);

  await tryBundled(consumer, app, url, name);

  if (existsSync(join(app, 'node_modules/ai'))) throw new Error('"ai" was installed unasked.');
  run(app, 'npm', 'install', `ai@${consumer.ai}`, '--no-audit', '--no-fund', '--loglevel=error');
  cpSync(join(root, MODEL_APP), join(app, MODEL_APP), { recursive: true });
  // The AI SDK's own declarations need the DOM's.
  for (const flags of [[], ...consumer.otherCompilerFlags.map((other) => ['--noEmit', ...other])]) {
    node(tsc, '--skipLibCheck', ...flags);
  }
  node(`dist/${MODEL_APP}/main.js`, JSON.stringify({ url }), name);
}

/** The bundle is made with no optional peer at hand but the one that it uses, and runs with none. */
async function tryBundled(
  { bundle }: Consumer,
  app: string,
  url: string,
  name: string,
): Promise<void> {
  if (!bundle) return;
  const unused = ['@electric-sql', ...(bundle === 'GRPC' ? [] : ['@grpc'])].map((scope) =>
    join(app, 'node_modules', scope),
  );
  const entry = [...(bundle === 'GRPC' ? ['nest-a2a/grpc'] : []), `./dist/${BUNDLED_APP}/main.js`];
  for (const path of unused) renameSync(path, `${path}.hidden`);
  const file = await bundleApp(app, entry, `${app}_bundle`);
  for (const path of unused) renameSync(`${path}.hidden`, path);
  run(folder, process.execPath, file, JSON.stringify({ url }), name, bundle);
}

const postgres = await Postgres.create({ fsync: 'off' });
try {
  for (const source of sources) {
    const spec = source === 'pack' ? pack() : `git+${pathToFileURL(root).href}`;
    // npm builds the package anew for each install from git, and it is the same package each time.
    const apps = source === 'pack' ? consumers : consumers.slice(0, 1);
    for (const consumer of apps) await tryOut(consumer, source, spec, postgres.url);
  }
  console.log('\nThe package passed every check.');
} finally {
  await postgres.destroy();
  rmSync(folder, { recursive: true, force: true });
}
