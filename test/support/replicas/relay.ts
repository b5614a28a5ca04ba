import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** Stands between a replica and a loopback Postgres, as a network that can be made to fail. */
export async function startRelay(databaseUrl) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let doomed: string | undefined;
  let silent = false;
  let muted: string | RegExp | undefined;
  let mutesLeft = 0;
  let delayed: string | undefined;
  let held: Socket | undefined;
  const server = createServer((near) => {
    const far = connect(target);
    let losesReply = false;
    let isMute = false;
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {}).on('close', () => (sockets.delete(socket), other.destroy()));
    }
    near.on('data', (bytes) => {
      if (doomed && bytes.includes(doomed)) [losesReply, doomed] = [true, undefined];
      if (muted && (muted instanceof RegExp ? muted.test(bytes.toString()) : bytes.includes(muted)))
        [isMute, muted] = [true, --mutesLeft > 0 ? muted : undefined];
      if (delayed && bytes.includes(delayed)) {
        [held, delayed] = [far, undefined];
        far.cork();
      }
      if (!silent && !isMute) far.write(bytes);
    });
    far.on('data', (bytes) => {
      // ReadyForQuery, outside a transaction: the statement has committed.
      if (losesReply && bytes.includes('Z\0\0\0\x05I')) near.destroy();
      else if (!silent && (!losesReply || bytes.includes('Z\0\0\0\x05T'))) near.write(bytes);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  url.port = String((server.address() as AddressInfo).port);

  const reset = () => {
    silent = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: url.href,
    /** Lets the next statement that holds this text commit, with its transaction, and breaks its connection. */
    loseReplyTo: (text) => void (doomed = text),
    hasLostReply: () => doomed === undefined,
    /** The next `count` connections that carry this text or pattern go silent for good, and drop it. */
    silenceNext: (text, count = 1) => void ([muted, mutesLeft] = [text, count]),
    hasSilenced: () => muted === undefined,
    /** Holds back the next statement that carries this text, until `release`. */
    holdNext: (text) => void (delayed = text),
    isHolding: () => held !== undefined,
    release: () => {
      held?.uncork();
      held = delayed = undefined;
    },
    /** Drops everything, with no error on either side, until `reset`. */
    silence: () => void (silent = true),
    reset,
    close: () => (reset(), void server.close()),
  };
}
