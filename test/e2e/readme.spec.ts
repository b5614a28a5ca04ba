import { execFile, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import ts from 'typescript';
import { built } from '../support/build.js';
import { freePort } from '../support/postgres.js';
import { until } from '../support/until.js';

const run = promisify(execFile);
const readme = readFileSync('README.md', 'utf8');

/** Type-checks and compiles each TypeScript block, under the name on its first line. */
async function compileReadme(folder) {
  const blocks = [...readme.matchAll(/^```ts\n(\/\/ (\S+)\n.*?)^```/gms)];
  expect(blocks).toHaveLength(readme.split('```ts').length - 1);
  mkdirSync(folder);
  for (const [, code, name] of blocks) writeFileSync(join(folder, name), code);
  const files = blocks.map(([, , name]) => join(folder, name));
  const { config } = ts.readConfigFile('tsconfig.json', (path) => readFileSync(path, 'utf8'));
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const program = ts.createProgram(files, { ...options, declaration: false });
  for (const file of files) {
    const source = program.getSourceFile(file);
    const problems = [
      ...program.getSyntacticDiagnostics(source),
      ...program.getSemanticDiagnostics(source),
    ];
    expect(problems.map(({ messageText }) => messageText)).toEqual([]);
    program.emit(source, (_, code) => writeFileSync(file.replace(/ts$/, 'js'), code));
  }
  return (name) => join(folder, name);
}

test("the README's server and client compile, and book a flight", async () => {
  const folder = built('readme');
  const compiled = await compileReadme(folder);
  const env = { ...process.env, PORT: String(await freePort()) };
  const url = `http://127.0.0.1:${env.PORT}`;
  const server = spawn(process.execPath, ['--liftoff-only', compiled('main.js')], {
    cwd: folder,
    env,
    stdio: 'ignore',
  });
  try {
    await until(() => fetch(`${url}/.well-known/agent-card.json`).catch(() => false), 90_000);
    const client = await run(process.execPath, [compiled('client.js')], { env });
    expect(client.stdout).toMatch(/^Fly to Paris for (\d+) EUR\?\nBooked Paris for \1 EUR\.\n$/);

    const chat = run(process.execPath, [built('src/cli/main.ts'), 'chat', url]);
    chat.child.stdin.end('Paris\nyes\n');
    expect((await chat).stdout).toMatch(/Booked Paris for \d+ EUR/);
  } finally {
    server.kill('SIGKILL');
  }
}, 150_000);

test('every link between the docs leads to a page and a heading', () => {
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync('docs').map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page) =>
    [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
        .filter(([, path, anchor]) => {
          const target = path ? join(dirname(page), path) : page;
          return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
        })
        .map(([link]) => `${page} ${link}`),
    );
  expect(broken).toEqual([]);
});
