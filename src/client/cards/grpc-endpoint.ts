import type { AgentCard } from '../../protocol/card.js';
import { A2AClientError } from '../client-error.js';
import { ANY_ADDRESS, LOOPBACK, requireTls, type Settings } from '../settings.js';
import type { Endpoint } from '../transport/bindings.js';
import { hasGrpc } from '../transport/grpc-link.js';

const HOST_PORT_PATH = /^(\[[\w:.]+\]|[\w.-]+)(:\d+)?(\/.*)?$/;
const SCHEMES: Record<string, string> = {
  grpc: 'http',
  grpcs: 'https',
  http: 'http',
  https: 'https',
};

/** The card's gRPC interface for 1.0, if it has one and the options allow it. */
export function grpcEndpoint(
  card: AgentCard,
  cardUrl: URL,
  settings: Settings,
): Endpoint | undefined {
  const { binding = 'GRPC', protocolVersion, endpoint } = settings;
  if (!hasGrpc() || binding !== 'GRPC' || protocolVersion === '0.3') return undefined;
  const offered = card.supportedInterfaces.filter((entry) => entry.protocolBinding === 'GRPC');
  const entry =
    offered.find((one) => one.protocolVersion === '1.0') ??
    offered.find((one) => protocolVersion === '1.0' || one.protocolVersion.startsWith('1.'));
  if (!entry && !(endpoint && settings.binding)) return undefined;
  const url =
    endpoint ?? grpcUrl(entry?.url ?? '', cardUrl, settings.grpc?.credentials !== undefined);
  requireTls(url, settings);
  return { url, binding: 'GRPC', version: '1.0', tenant: entry?.tenant };
}

/**
 * A gRPC address as an `https` URL if it takes TLS, and else as an `http` one. A bare `host:port`
 * takes TLS if the card came over it, if the port is 443, or if the user gave channel credentials.
 */
export function grpcUrl(written: string, cardUrl: URL, hasCredentials: boolean): URL {
  const [, named, address = ''] = /^(?:dns:\/\/\/|(\w+):\/\/)?(.*)$/s.exec(written.trim()) ?? [];
  const isSecure =
    hasCredentials || cardUrl.protocol === 'https:' || !/:(?!443$)\d+\/?$/.test(address);
  const scheme = named ? SCHEMES[named.toLowerCase()] : isSecure ? 'https' : 'http';
  const text = `${scheme}://${address}`;
  const url = scheme && HOST_PORT_PATH.test(address) && URL.canParse(text) && new URL(text);
  if (!url) {
    const message = `The card's url "${written}" is not a usable address: set the option "endpoint".`;
    throw new A2AClientError('UNUSABLE_CARD', message);
  }
  // The card may give the address that its server listens on, not the one that reaches it.
  const isLocal = LOOPBACK.test(url.hostname) && !LOOPBACK.test(cardUrl.hostname);
  if (isLocal || ANY_ADDRESS.test(url.hostname)) url.hostname = cardUrl.hostname;
  return url;
}

/**
 * Whether credentials may go to this gRPC address. It has a port of its own, so a trusted origin's
 * host is enough, unless that origin has TLS and the address has none.
 */
export function isTrustedForGrpc(url: URL, trustedOrigins: ReadonlySet<string>): boolean {
  return [...trustedOrigins]
    .map((origin) => new URL(origin))
    .some(
      ({ hostname, protocol }) =>
        hostname === url.hostname && (protocol === 'http:' || url.protocol === 'https:'),
    );
}
