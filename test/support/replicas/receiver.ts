import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A webhook receiver on a loopback port. `answer` gives a status, or nothing to leave it hanging. */
export async function startReceiver(answer: (hit, response) => number | undefined = () => 204) {
  const hits = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const body = JSON.parse(raw);
    const { url: path, headers } = request;
    const task = body.task ?? body;
    const id = headers['x-a2a-delivery-id'];
    const hit: any = { id, path, headers, body, task, state: task.status.state, at: Date.now() };
    hits.push(hit);
    hit.status = answer(hit, response);
    if (hit.status) response.writeHead(hit.status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    hits,
    of: ({ id }) => hits.filter(({ task }) => task.id === id),
    close() {
      server.close().closeAllConnections();
    },
  };
}

/** The fields of a send that register a webhook with it. */
export const withWebhook = (url, config = {}) => ({
  configuration: { taskPushNotificationConfig: { url, ...config } },
});
