import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { RemoteAgent, type A2AClientOptions } from 'nest-a2a/client';
import 'nest-a2a/grpc';
import { toSettings } from '../../src/client/settings.js';
import { DEFAULT_LIMITS } from '../../src/lib/config.js';
import { startApp } from '../support/app.js';
import { GRPC } from '../support/bindings.js';

const FILE = Buffer.alloc(26_000_000, 'file').toString('base64');

@A2AAgent({ id: 'files', name: 'Files', description: 'Gives a large file.' })
class FilesAgent {
  @Skill({ description: 'Gives it.' }) async give(@Run() run) {
    await run.artifact({ parts: [{ raw: FILE, mediaType: 'application/pdf' }] });
  }
}

let server;
beforeAll(async () => {
  server = await startApp({ providers: [FilesAgent], options: { grpc: GRPC } });
});
afterAll(() => server.close());

it('takes a file of more than 32 MiB in base64, as an event and over every binding', async () => {
  const remote = (options?: A2AClientOptions) => new RemoteAgent({ url: server.url, ...options });
  const { handle, artifacts } = await (await remote().stream('go')).result;
  // Compared as a boolean, so that a failure does not print the file.
  expect(artifacts[0].parts[0].raw === FILE).toBe(true);
  const ways: A2AClientOptions[] = [
    { protocolVersion: '0.3' },
    { binding: 'HTTP+JSON' },
    { binding: 'GRPC' },
  ];
  for (const options of ways) {
    const read = await remote(options).wait({ handle });
    expect(read.artifacts[0].parts[0].raw === FILE).toBe(true);
  }
});

it("has room by default for the largest task that the server's defaults allow", () => {
  const { bodyBytes, answerBytes, outputBytes } = DEFAULT_LIMITS;
  const { maxResponseBytes } = toSettings({ url: server.url });
  expect(maxResponseBytes).toBeGreaterThan(bodyBytes + answerBytes + 2 * outputBytes);
});
