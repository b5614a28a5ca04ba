import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http2';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SendMessageRequest } from 'nest-a2a/protocol';
import { threadsCpuMs } from '../cpu.js';
import { reportAt } from './probe.js';

// Our three steps as a Restate service, with the Restate server that drives it.
//
// Callers go straight to the Unix socket of Restate's ingress, where the service `a2a` with the
// handler `bench` has the same path as our agent. The server streams to this process over HTTP/2, and
// keeps its defaults, so it syncs its log before a step counts. A plain service is Restate's cheapest
// form: unlike ours and DBOS, it does not look for an earlier request with the same id.

/** The part of `@restatedev/restate-sdk` that is used here. It is not installed for the compiler. */
interface Sdk {
  service(definition: { name: string; handlers: Record<string, typeof bench> }): object;
  createEndpointHandler(options: { services: object[] }): () => void;
}

interface Context {
  run<T>(name: string, action: () => T): Promise<T>;
}

const HOST = '127.0.0.1';
/** They are free, since `../restate.ts` gives this process a network of its own. */
const PORTS = { fabric: 5122, admin: 9070, ingress: 8080, service: 9080 };
const START_MS = 120_000;

const { folder, binary } = JSON.parse(process.argv[2] ?? '') as { folder: string; binary: string };

async function bench(ctx: Context, { params }: { params: SendMessageRequest }): Promise<object> {
  const { messageId: id, parts } = params.message;
  let text = parts[0]?.text ?? '';
  for (const name of ['a', 'b', 'c']) text = await ctx.run(name, () => text + name);
  const artifacts = [{ parts: [{ text }] }];
  return { result: { task: { id, status: { state: 'TASK_STATE_COMPLETED' }, artifacts } } };
}

/** Tries again for as long as the server is starting. */
async function post(url: string, body: object): Promise<void> {
  const deadline = performance.now() + START_MS;
  const headers = { 'Content-Type': 'application/json' };
  for (;;) {
    const failure = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) }).then(
      (reply) => (reply.ok ? undefined : reply.text()),
      String,
    );
    if (failure === undefined) return;
    if (performance.now() > deadline) throw new Error(`Restate did not start: ${failure}`);
    await sleep(100);
  }
}

// By default the SDK logs two lines for each call.
process.env.RESTATE_LOGGING = 'ERROR';
const sdk = createRequire(join(folder, 'package.json'))('@restatedev/restate-sdk') as Sdk;
const services = [sdk.service({ name: 'a2a', handlers: { bench } })];
createServer(sdk.createEndpointHandler({ services })).listen(PORTS.service, HOST);

// Its data lies on the same disk as that of Postgres.
const data = mkdtempSync(join(tmpdir(), 'restate-'));
const config = join(data, 'restate.toml');
writeFileSync(
  config,
  `base-dir = ${JSON.stringify(data)}
disable-telemetry = true
log-filter = "error,octocrab=off"
node-name = "bench"
bind-address = "${HOST}:${PORTS.fabric}"
advertised-host = "${HOST}"

[admin]
bind-address = "${HOST}:${PORTS.admin}"
disable-web-ui = true

[ingress]
bind-address = "${HOST}:${PORTS.ingress}"
`,
);
const server = spawn(binary, ['--no-logo', '--config-file', config], {
  // With none of the user's variables, which would override the file.
  env: { DO_NOT_TRACK: '1' },
  stdio: ['ignore', 2, 2],
}).on('exit', () => process.exit(1));
process.on('SIGINT', () => process.exit(1));
process.on('exit', () => {
  server.kill('SIGKILL');
  rmSync(data, { recursive: true, force: true, maxRetries: 5 });
});

await post(`http://${HOST}:${PORTS.admin}/deployments`, { uri: `http://${HOST}:${PORTS.service}` });
await post(`http://${HOST}:${PORTS.ingress}/a2a/bench`, { params: { message: { parts: [] } } });
reportAt(join(data, 'bench', 'ingress.sock'), () => threadsCpuMs(server.pid ?? 0));
