import { request as forward, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { listen } from './helpers.js';

/** A proxy to a loopback server, which can cut the connections that pass through it. */
export async function startProxy(target: () => string) {
  const open = new Set<ServerResponse>();
  const seen: IncomingHttpHeaders[] = [];
  const server = await listen((request, response) => {
    const { method, headers } = request;
    seen.push(headers);
    const upstream = forward(target() + request.url, { method, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    upstream.on('error', () => response.destroy());
    open.add(response);
    response.on('close', () => {
      open.delete(response);
      upstream.destroy();
    });
    request.pipe(upstream);
  });
  return { ...server, seen, open, cut: () => open.forEach((response) => response.destroy()) };
}
