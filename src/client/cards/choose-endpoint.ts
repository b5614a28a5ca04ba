import type { AgentCard, AgentInterface } from '../../protocol/card.js';
import type { ProtocolVersion } from '../../protocol/model.js';
import { A2AClientError } from '../client-error.js';
import type { Settings } from '../settings.js';
import type { Endpoint } from '../transport/bindings.js';

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|\[::1\]|\[::ffff:7f\w\w:\w+\])$/;
const ANY_ADDRESS = /^(0\.0\.0\.0|\[::\])$/;

/** The card's first interface in the newest version that both sides speak. */
export function chooseEndpoint(card: AgentCard, cardUrl: URL, settings: Settings): Endpoint {
  const { protocolVersion = 'auto' } = settings;
  const versions = protocolVersion === 'auto' ? (['1.0', '0.3'] as const) : [protocolVersion];
  for (const version of versions) {
    const usable = card.supportedInterfaces.filter(
      ({ protocolBinding: binding }) =>
        binding === (settings.binding ?? binding) &&
        (binding === 'JSONRPC' || (binding === 'HTTP+JSON' && version === '1.0')),
    );
    // Many cards give no version or a wrong one, so a pinned version is tried even if not listed.
    const chosen =
      usable.find((entry) => versionOf(entry) === version) ??
      (protocolVersion === 'auto' ? undefined : usable[0]);
    if (!chosen) continue;
    const url = settings.endpoint ?? resolveUrl(chosen.url.trim(), cardUrl, settings);
    const binding = chosen.protocolBinding as Endpoint['binding'];
    return { url, binding, version, tenant: chosen.tenant };
  }
  const offered = card.supportedInterfaces.map((i) => `${i.protocolBinding} ${i.protocolVersion}`);
  throw new A2AClientError(
    'UNUSABLE_CARD',
    `The card of "${card.name}" offers ${offered.join(', ')}. This client speaks JSONRPC 0.3 and 1.0 and HTTP+JSON 1.0, as far as the options "protocolVersion" and "binding" allow.`,
  );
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
  const isFilled = !/[{}<>]/.test(written);
  const url = isFilled && URL.canParse(written, cardUrl) ? new URL(written, cardUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message = `The card's url "${written}" is not a usable address: set the option "endpoint".`;
    throw new A2AClientError('UNUSABLE_CARD', message);
  }
  if (trustedOrigins.has(url.origin) || !namesItself(url, cardUrl)) return url;
  return new URL(cardUrl.origin + url.pathname + url.search);
}

/** Whether the card gives the address that its server listens on, not the one that reaches it. */
function namesItself(url: URL, cardUrl: URL): boolean {
  if (ANY_ADDRESS.test(url.hostname)) return true;
  if (!LOOPBACK.test(url.hostname)) return false;
  return !LOOPBACK.test(cardUrl.hostname) || url.port === cardUrl.port;
}
