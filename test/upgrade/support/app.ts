// It runs on every release, so it must keep to release 1's API.
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AModule } from 'nest-a2a';
import { ShopAgent } from './shop.agent.js';
import { world } from './world.js';

const SCOPES = { operator: ['admin'], maria: ['approve'], omar: ['approve'] };

/** A token is an id, or an id and a tenant, as in `ada@acme`. */
function verify(token) {
  const [id, tid] = token.split('@');
  return { id, scopes: SCOPES[id] ?? [], claims: tid ? { tid } : {} };
}

/**
 * Serves the shop and these agents on a port, with any other options of the module. The shop is also
 * the app's remote agent, so the remote tasks are in the same database.
 */
export async function serve({ port, url, agents = [], logger = false as any, ...options }: any) {
  world.schema = options.schema;
  let onListening;
  const listening = new Promise((resolve) => (onListening = resolve));
  const remote = {
    name: 'shop',
    url: `http://127.0.0.1:${port}`,
    headers: { Authorization: 'Bearer ada' },
    // Work that was owed begins before the port is open, and a failed poll would wait for minutes.
    async fetch(address, init) {
      await listening;
      return world.isRemoteDown ? new Response(null, { status: 503 }) : fetch(address, init);
    },
  };
  const root = A2AModule.forRoot({
    database: { url },
    auth: { verify },
    admin: { scope: 'admin' },
    encryptionKey: 'a key that only the upgrade test uses',
    ...(process.env.TEST_ENCRYPT_CONTENT && { encryptContent: true }),
    push: { allowHosts: ['127.0.0.1'] },
    ...options,
  });
  @Module({ imports: [root, A2AModule.forRemote(remote)], providers: [ShopAgent, ...agents] })
  class AppModule {}
  const app = await NestFactory.create(AppModule, { logger, abortOnError: false });
  await app.listen(port, '127.0.0.1');
  onListening();
  return app;
}
