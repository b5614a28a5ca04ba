import type { AgentCard, AgentInterface } from '../../protocol/card.js';
import type { ProtocolVersion } from '../../protocol/model.js';
import { A2AClientError } from '../client-error.js';
import { ANY_ADDRESS, LOOPBACK, type Settings } from '../settings.js';
import type { Endpoint } from '../transport/bindings.js';
import { Endpoints } from '../transport/endpoints.js';
import { grpcEndpoint } from './grpc-endpoint.js';

/** The interface to call. Unless the version is pinned, JSON-RPC 1.0 may fall back on 0.3. */
export function chooseEndpoints(card: AgentCard, cardUrl: URL, settings: Settings): Endpoints {
  const { protocolVersion = 'auto' } = settings;
  const toEndpoint = (
    { url, protocolBinding, tenant }: AgentInterface,
    version: ProtocolVersion,
  ): Endpoint => ({
    url: settings.endpoint ?? resolveUrl(url.trim(), cardUrl, settings),
    binding: protocolBinding as Endpoint['binding'],
    version,
    tenant,
  });
  const offered = card.supportedInterfaces;
  const choice = choose(offered, settings) ?? choose(asOptionsSay(offered, settings), settings);
  if (!choice) {
    // Last, so that importing `nest-a2a/grpc` changes nothing for an agent that was reachable.
    const grpc = grpcEndpoint(card, cardUrl, settings);
    if (grpc) return new Endpoints(grpc);
    const names = offered.map((i) => `${i.protocolBinding} ${i.protocolVersion}`);
    throw new A2AClientError(
      'UNUSABLE_CARD',
      `The card of "${card.name}" offers ${names.join(', ')}. This client speaks JSONRPC 0.3 and 1.0 and HTTP+JSON 1.0, and GRPC 1.0 once 'nest-a2a/grpc' is imported, as far as the options "protocolVersion" and "binding" allow.`,
    );
  }
  const chosen = toEndpoint(...choice);
  if (protocolVersion !== 'auto' || chosen.binding !== 'JSONRPC' || chosen.version !== '1.0') {
    return new Endpoints(chosen);
  }
  const older = offered.find((i) => i.protocolBinding === 'JSONRPC' && versionOf(i) === '0.3');
  const isUsable = older && addressOf(older.url.trim(), cardUrl);
  return new Endpoints(chosen, toEndpoint(isUsable ? older : choice[0], '0.3'));
}

/** Whether one of the card's interfaces is at the address that the option `url` gives. */
export function namesEndpoint(card: AgentCard, cardUrl: URL, settings: Settings): boolean {
  const { url: wanted } = settings;
  const placeOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/+$/, '');
  return card.supportedInterfaces.some(({ url: written }) => {
    if (!addressOf(written.trim(), cardUrl)) return false;
    const url = resolveUrl(written.trim(), cardUrl, settings);
    // A query may hold a key that no card shows, but also the name of one agent among several.
    const agrees = [...url.searchParams].every(
      ([name, value]) => wanted.searchParams.get(name) === value,
    );
    return placeOf(url) === placeOf(wanted) && agrees;
  });
}

/** The first interface in the newest version that both sides speak, or else in one next to it. */
function choose(
  offered: AgentInterface[],
  { protocolVersion = 'auto', binding }: Settings,
): [AgentInterface, ProtocolVersion] | undefined {
  const versions = protocolVersion === 'auto' ? (['1.0', '0.3'] as const) : [protocolVersion];
  const usable = versions.flatMap((version) =>
    offered
      .filter(({ protocolBinding: name }) => name === (binding ?? name) && speaks(name, version))
      .map((entry): [AgentInterface, ProtocolVersion] => [entry, version]),
  );
  return (
    usable.find(([entry, version]) => entry.protocolVersion === version) ??
    usable.find(([entry, version]) => versionOf(entry) === version) ??
    // Many cards give no version or a wrong one, so a pinned version is tried even if not listed.
    (protocolVersion === 'auto' ? undefined : usable[0])
  );
}

function speaks(binding: string, version: ProtocolVersion): boolean {
  return binding === 'JSONRPC' || (binding === 'HTTP+JSON' && version === '1.0');
}

/** The card's interfaces with the user's word for their binding, which outranks the card's. */
function asOptionsSay(
  offered: AgentInterface[],
  { binding, endpoint }: Settings,
): AgentInterface[] {
  if (!binding) return [];
  const reachable = offered.filter(({ protocolBinding }) => endpoint || protocolBinding !== 'GRPC');
  const relabeled = reachable.map((entry) => ({ ...entry, protocolBinding: binding }));
  // An endpoint needs nothing from the card. With no minor version it ranks below an exact one.
  return endpoint
    ? [...relabeled, { url: '', protocolBinding: binding, protocolVersion: '1.x' }]
    : relabeled;
}

function versionOf({ protocolVersion }: AgentInterface): ProtocolVersion | undefined {
  if (protocolVersion.startsWith('1.')) return '1.0';
  // 0.2 has the same methods and bodies as 0.3.
  return protocolVersion.startsWith('0.') ? '0.3' : undefined;
}

function resolveUrl(written: string, cardUrl: URL, { trustedOrigins }: Settings): URL {
  if (written === '') {
    const url = new URL(cardUrl);
    url.pathname = url.pathname
      .replace(/\/\.well-known\/([^/]+)\/agent-card\.json$/, '/a2a/$1')
      .replace(/\/(\.well-known\/[^/]+|v1\/card|[^/]+\.json)$/, '');
    return url;
  }
  const url = addressOf(written, cardUrl);
  if (!url) {
    const message = `The card's url "${written}" is not a usable address: set the option "endpoint".`;
    throw new A2AClientError('UNUSABLE_CARD', message);
  }
  // A server behind a proxy that ends TLS often gives its own host with `http`.
  const lacksOnlyTls = url.host === cardUrl.host && url.protocol === 'http:';
  if (trustedOrigins.has(url.origin) || !(lacksOnlyTls || namesItself(url, cardUrl))) return url;
  return new URL(cardUrl.origin + url.pathname + url.search);
}

function addressOf(written: string, cardUrl: URL): URL | undefined {
  if (/[{}<>]/.test(written) || !URL.canParse(written, cardUrl)) return undefined;
  const url = new URL(written, cardUrl);
  return /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** Whether the card gives the address that its server listens on, not the one that reaches it. */
function namesItself(url: URL, cardUrl: URL): boolean {
  if (ANY_ADDRESS.test(url.hostname)) return true;
  if (!LOOPBACK.test(url.hostname)) return false;
  return !LOOPBACK.test(cardUrl.hostname) || url.port === cardUrl.port;
}
