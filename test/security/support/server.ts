import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A loopback server that answers each path in `replies` with JSON, or with a number as its status. */
export async function startJsonServer() {
  const replies: Record<string, unknown> = {};
  const requests = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      requests.push({ path: request.url, headers: request.headers, body });
      const reply = replies[request.url] ?? 404;
      if (typeof reply === 'number') response.writeHead(reply, { Location: '/moved' }).end();
      else response.setHeader('Content-Type', 'application/json').end(JSON.stringify(reply));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    replies,
    requestsTo: (path) => requests.filter((request) => request.path === path),
    close: () => server.close().closeAllConnections(),
  };
}
