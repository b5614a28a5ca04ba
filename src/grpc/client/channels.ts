import { Client, credentials, type ChannelCredentials } from '@grpc/grpc-js';
import type { Settings } from '../../client/settings.js';

/** A client has no `close`, so a channel closes by itself once it has had no call for this long. */
const IDLE_MS = 30_000;

interface Channel {
  client: Client;
  calls: number;
  idle?: NodeJS.Timeout;
}

interface Lease {
  client: Client;
  /**
   * Gives the channel back. A broken one is not used again, since it would refuse calls until its
   * own back-off was over.
   */
  release(isBroken: boolean): void;
}

const defaults: { tls?: ChannelCredentials; plain?: ChannelCredentials } = {};
const pools = new WeakMap<ChannelCredentials, Map<string, Channel>>();

/** A channel to the URL, shared by all clients of this process that have the same options. */
export function leaseChannel(url: URL, { grpc, maxResponseBytes }: Settings): Lease {
  const isTls = url.protocol === 'https:';
  // Without the scheme, gRPC would take a host named `unix` for a socket's path.
  const target = `dns:${url.hostname}:${url.port || (isTls ? 443 : 80)}`;
  const security =
    (grpc?.credentials as ChannelCredentials | undefined) ??
    (isTls
      ? (defaults.tls ??= credentials.createSsl())
      : (defaults.plain ??= credentials.createInsecure()));
  const options = {
    'grpc.max_receive_message_length': Number.isFinite(maxResponseBytes) ? maxResponseBytes : -1,
    'grpc.use_local_subchannel_pool': 1,
    'grpc.enable_channelz': 0,
    // As over HTTP, the client's own options decide on retries, and no proxy is taken unasked.
    'grpc.enable_retries': 0,
    'grpc.enable_http_proxy': 0,
    'grpc.service_config_disable_resolution': 1,
    ...grpc?.channelOptions,
  };
  const pool = pools.get(security) ?? new Map<string, Channel>();
  const key = JSON.stringify([target, options]);
  const channel = pool.get(key) ?? { client: new Client(target, security, options), calls: 0 };
  pools.set(security, pool.set(key, channel));
  clearTimeout(channel.idle);
  channel.calls++;

  const retire = (): void => {
    if (pool.get(key) === channel) pool.delete(key);
    if (channel.calls === 0) channel.client.close();
  };
  const release = (isBroken: boolean): void => {
    channel.calls--;
    if (isBroken || pool.get(key) !== channel) retire();
    else if (channel.calls === 0) channel.idle = setTimeout(retire, IDLE_MS).unref();
  };
  return { client: channel.client, release };
}
