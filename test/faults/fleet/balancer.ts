import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** One loopback address for the fleet. `choose` gives the replica for each new connection. */
export async function startBalancer(choose: () => { url } | undefined) {
  const sockets = new Set<Socket>();
  const server = createServer((near) => {
    const replica = choose();
    if (!replica) return void near.destroy();
    const far = connect(Number(new URL(replica.url).port), '127.0.0.1');
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => other.destroy()).on('close', () => sockets.delete(socket));
      socket.pipe(other);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
