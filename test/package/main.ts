// Checks the package as users get it: packed, and by a git URL. An argument picks one app by its
// name. It builds in a copy of the working tree, so it can run beside other checks.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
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

const consumers = CONSUMERS.filter(({ name }) => (process.argv[2] ?? name) === name);
if (consumers.length === 0) throw new Error(`No app is named "${process.argv[2]}".`);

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

/** Makes a git repository whose one commit is the working tree. */
function copyRepository(): string {
  const copy = join(folder, 'repository');
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ':!node_modules'];
  for (const file of execFileSync('git', list, { encoding: 'utf8' }).split('\0')) {
    if (existsSync(file)) cpSync(file, join(copy, file));
  }
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false'];
  run(copy, 'git', 'init', '--quiet');
  run(copy, 'git', 'add', '--all');
  run(copy, 'git', ...settings.flatMap((one) => ['-c', one]), 'commit', '--quiet', '-m', 'Copy');
  symlinkSync(realpathSync('node_modules'), join(copy, 'node_modules'), 'junction');
  return copy;
}

function pack(repository: string): string {
  run(repository, 'npm', 'pack', '--loglevel=error');
  const tarball = join(
    repository,
    readdirSync(repository).find((name) => name.endsWith('.tgz')),
  );
  run(root, 'npx', '--no', '--', 'publint', 'run', tarball, '--strict');
  // CommonJS apps load the one ESM build with Node's require(esm), which the apps below prove.
  run(root, 'npx', '--no', '--', 'attw', tarball, '--ignore-rules', 'cjs-resolves-to-esm');
  return tarball;
}

async function tryOut(consumer: Consumer, spec: string, url: string): Promise<void> {
  console.log(`\n${consumer.name}, from ${consumer.source}`);
  const name = consumer.name.replace('-', '_');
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
  const repository = copyRepository();
  const specs = { tarball: pack(repository), git: `git+${pathToFileURL(repository).href}` };
  for (const consumer of consumers) await tryOut(consumer, specs[consumer.source], postgres.url);
  console.log('\nThe package passed every check.');
} finally {
  await postgres.destroy();
  rmSync(folder, { recursive: true, force: true });
}
