// Runs the official MCP conformance suite's scenarios for tools, tasks and input, which needs Node 24.
// It fails unless the scenarios that fail are exactly those that docs/reference/peers.md explains.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AModule } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { Postgres } from '../../support/postgres.js';
import { AGENTS } from './agents.js';

const SUITE = 'node_modules/@modelcontextprotocol/conformance/dist/index.js';
const OURS = /^(tools-|tasks-|input-required-|server-initialize$|ping$|dns-rebinding)/;
/** The calls that must become tasks. They go to a replica that does not wait, so no timing decides. */
const SLOW_CALL = /"seconds":[1-9]|_job"/;

const suite = (...args: string[]) =>
  promisify(execFile)(process.execPath, [SUITE, ...args]).catch((failed) => failed);

/** The suite calls a tool `greet`, and each of ours has an agent's id before its own. */
async function renamingProxy(patient: string, hasty: string) {
  const server = createServer(async (request, response) => {
    const { connection: _, 'content-length': __, ...headers } = request.headers as any;
    if (headers['mcp-name'] === 'greet') headers['mcp-name'] = 'say_greet';
    const body = (await text(request)).replace('"name":"greet"', '"name":"say_greet"');
    const target = `${SLOW_CALL.test(body) ? hasty : patient}/mcp`;
    const reply = await fetch(target, { method: request.method, headers, body: body || undefined });
    response.writeHead(reply.status, { 'Content-Type': reply.headers.get('Content-Type') ?? '' });
    Readable.from(reply.body ?? []).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

const postgres = await Postgres.create({ fsync: 'off' });
const options = { database: { url: postgres.url }, encryptionKey: 'none', auth: 'none' } as const;

async function startReplica(waitMs: number) {
  @Module({
    imports: [A2AModule.forRoot(options), A2AMcpModule.forRoot({ waitMs })],
    providers: AGENTS,
  })
  class AppModule {}
  const app = await NestFactory.create(AppModule, { logger: false });
  await app.listen(0, '127.0.0.1');
  return app;
}

const [patient, hasty] = [await startReplica(600_000), await startReplica(0)];
const proxy = await renamingProxy(await patient.getUrl(), await hasty.getUrl());
const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
const folder = mkdtempSync(join(tmpdir(), 'nest-a2a-conformance-'));

try {
  const listed: string = (await suite('list', '--server')).stdout;
  const scenarios = [...listed.matchAll(/^ +- (\S+)/gm)]
    .map(([, name]) => name)
    .filter((name) => OURS.test(name));
  if (scenarios.length === 0) throw new Error('The suite listed no scenario. It needs Node 24.');

  const checks = [];
  const failing: string[] = [];
  const left = [...scenarios];
  const runSome = async () => {
    for (let next; (next = left.shift());)
      await suite('server', '--url', url, '--scenario', next, '--output-dir', join(folder, next));
  };
  await Promise.all([runSome(), runSome(), runSome()]);
  for (const scenario of scenarios) {
    const results = join(folder, scenario);
    const file = join(results, readdirSync(results)[0], 'checks.json');
    const own = JSON.parse(readFileSync(file, 'utf8'));
    checks.push(...own);
    const failed = own.filter(({ status }) => status === 'FAILURE');
    for (const { id, errorMessage } of failed) console.log(`${scenario}: ${id}: ${errorMessage}`);
    if (failed.length > 0) failing.push(scenario);
  }

  const count = (wanted) => checks.filter(({ status }) => status === wanted).length;
  const score = `${count('SUCCESS')} of ${count('SUCCESS') + count('FAILURE')} checks`;
  console.log(
    `\n${score} pass, and ${scenarios.length - failing.length} of ${scenarios.length} scenarios pass whole.`,
  );

  const page = readFileSync('docs/reference/peers.md', 'utf8');
  const explained = scenarios.filter((name) => page.includes(`\`${name}\``));
  if (explained.join() !== failing.join() || !page.includes(score))
    throw new Error(
      `docs/reference/peers.md must give this score, and name only ${failing.join(', ')}.`,
    );
} finally {
  proxy.close().closeAllConnections();
  await Promise.all([patient.close(), hasty.close()]);
  await postgres.destroy();
  rmSync(folder, { recursive: true, force: true });
}
