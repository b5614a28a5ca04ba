// Makes the data files of one release's folder, with that release's code: see README.md.
import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startReceiver } from '../support/replicas/receiver.js';
import { freePort, Postgres } from '../support/postgres.js';
import { buildRelease, RELEASES } from './support/release-build.js';
import { hashesOf } from './support/released-migrations.js';
import { Stage } from './support/stage.js';

const release = Number(process.argv[2]);
if (!RELEASES[release]) throw new Error(`Name a release: ${Object.keys(RELEASES).join(' or ')}.`);
const folder = `test/upgrade/release-${release}`;
const schema = `release_${release}`;
const output = (program, ...args) => String(execFileSync(program, args, { maxBuffer: 2 ** 28 }));

const { play } = await import(`./release-${release}/scenario.js`);
const build = buildRelease(release, ['test/upgrade/support', folder]);
const postgres = await Postgres.create({ fsync: 'off', TimeZone: 'UTC' });
const receiver = await startReceiver(({ path }) => (path === '/up' ? 204 : 503));
const stage = new Stage(
  build.built('test/upgrade/support/old-replica.ts'),
  { release, port: await freePort(), url: postgres.url, schema },
  receiver.url,
);

/** Stored stack traces name the folders of the build and of its packages, which become `/app`. */
function write(file, text) {
  const roots = [build.folder, dirname(realpathSync('node_modules'))];
  const spellings = roots.flatMap((root) => [root, pathToFileURL(root).pathname]);
  const portable = spellings.reduce((rest, root) => rest.replaceAll(`${root}/`, '/app/'), text);
  writeFileSync(`${folder}/${file}`, portable);
}

try {
  const views = await play(stage);
  const [tasks, children] = [{}, {}];
  for (const [name, { id, from }] of Object.entries(stage.tasks)) {
    if (from) tasks[name] = { from, ...(await stage.callers.read(id, from)) };
    else children[name] = id;
  }
  await stage.stopReplica();
  const seen = {
    frozenAt: new Date(),
    receiver: receiver.url,
    steps: stage.effects,
    tasks,
    children,
  };

  const flags = ['--schema', `${schema}*`, '--inserts', '--no-owner', '--no-privileges'];
  // Comments and psql's own commands go, so that any client can load it.
  const dump = output('pg_dump', ...flags, postgres.url)
    .replace(/^(--|\\(un)?restrict ).*\n/gm, '')
    .replace(/\n{3,}/g, '\n\n');
  const { MIGRATIONS } = await import(pathToFileURL(build.built('migrations/index.ts')).href);

  write('dump.sql', dump.trimStart());
  write('seen.json', JSON.stringify(seen));
  write('views.jsonl', views.map((view) => `${JSON.stringify(view)}\n`).join(''));
  write('migrations.json', JSON.stringify(hashesOf(MIGRATIONS)));
  output('npx', 'prettier', '--write', `${folder}/*.json`);
} finally {
  receiver.close();
  await stage.stopReplica();
  await postgres.destroy();
  build.remove();
}
