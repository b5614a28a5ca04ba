import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { build } from 'esbuild';
import type { Browser, Page } from 'playwright-core';
import { startApp } from '../support/app.js';
import { describeWithChromium, launchChromium } from '../support/chromium.js';
import { makeKey } from '../support/signing.js';
import { auth, DeskAgent } from '../client/support/desk.agent.js';
import { gate, hold, listen, QUICK } from '../client/support/helpers.js';
import { startProxy } from '../client/support/proxy.js';

/** The bundle, inside the page. */
declare const a2a: typeof import('nest-a2a/client');
declare function cutConnections(): Promise<void>;

/** The lists of the manual's `enableCors` call, so that what it tells users is what is tested. */
function documentedCors() {
  const lists = readFileSync('docs/reference/client.md', 'utf8').matchAll(
    /(\w+Headers|methods): \[([^\]]+)\]/g,
  );
  return Object.fromEntries([...lists].map(([, name, items]) => [name, items!.match(/[\w-]+/g)]));
}

describeWithChromium('nest-a2a/client in a browser', () => {
  const key = makeKey('ES256');
  const servers: { close(): unknown }[] = [];
  let browser: Browser;
  let page: Page;
  let options: any;
  let proxy: Awaited<ReturnType<typeof startProxy>>;

  beforeAll(async () => {
    const { outputFiles } = await build({
      entryPoints: ['src/client/index.ts'],
      bundle: true,
      platform: 'browser',
      globalName: 'a2a',
      write: false,
    });
    const site = await listen((_, response) =>
      response.setHeader('Content-Type', 'text/html').end(),
    );
    proxy = await startProxy(() => app.url);
    const app = await startApp({
      providers: [DeskAgent],
      options: {
        auth,
        publicUrl: proxy.url,
        signing: { keys: [{ privateKey: key.privateKey, kid: key.kid, alg: key.alg }] },
      },
      configure: (nest: any) => nest.enableCors({ origin: site.url, ...documentedCors() }),
    });
    servers.push(site, proxy, app);
    options = {
      url: proxy.url,
      headers: { Authorization: 'Bearer ann' },
      extensions: ['urn:a'],
      ...QUICK,
    };

    browser = await launchChromium();
    page = await browser.newPage();
    await page.goto(site.url);
    await page.addScriptTag({ content: outputFiles[0]!.text });
    await page.exposeFunction('cutConnections', () => {
      proxy.cut();
      hold.current.open();
    });
  });
  afterAll(async () => {
    await browser?.close();
    for (const server of servers) await server.close();
  });

  const ways = [{ protocolVersion: '0.3' }, { binding: 'JSONRPC' }, { binding: 'HTTP+JSON' }];

  it.each(ways)('streams across a cut connection, and answers questions, with %j', async (way) => {
    hold.current = gate();
    const seen = await page.evaluate(
      async (options) => {
        const remote = new a2a.RemoteAgent(options);
        let text = '';
        for await (const delta of (await remote.stream('slow')).textStream) {
          if (text === '') await cutConnections();
          text += delta;
        }
        const { prompt, runId } = await remote.generate('a', { metadata: { skillId: 'book' } });
        await remote.resumeGenerate('yes', { runId });
        return { text, prompt, data: (await remote.resumeGenerate('no', { runId })).data };
      },
      { ...options, ...way },
    );
    expect(seen).toEqual({
      text: 'one two three',
      prompt: 'Fly?',
      data: { flight: true, hotel: false },
    });
    expect(proxy.seen.splice(0).some((headers) => headers['last-event-id'])).toBe(true);
  });

  it("verifies the card's signature, and revalidates the card", async () => {
    const names = await page.evaluate(async (options) => {
      const verifySignature = { jwks: `${options.url}/.well-known/a2a-jwks.json`, required: true };
      const client = new a2a.A2AClient({ ...options, verifySignature });
      const first = await client.getAgentCard();
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
      return [first.name, (await client.getAgentCard().finally(() => (Date.now = now))).name];
    }, options);
    expect(names).toEqual(['Travel desk', 'Travel desk']);
    expect(proxy.seen.at(-1)).toHaveProperty('if-none-match');
  });

  it('sees why it was refused', async () => {
    const error = await page.evaluate(
      (url) =>
        new a2a.RemoteAgent({ url })
          .generate('a')
          .catch(({ reason, headers }) => ({ reason, headers })),
      options.url,
    );
    expect(error).toEqual({
      reason: 'UNAUTHENTICATED',
      headers: { 'WWW-Authenticate': expect.stringContaining('Bearer') },
    });
  });
});
