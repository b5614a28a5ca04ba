import { checkVerifyOptions } from '../protocol/cards/verify-options.js';
import { compact } from '../protocol/json.js';
import { A2AClientError } from './client-error.js';
import { Identities } from './identity/identities.js';
import { TokenSource } from './identity/token-source.js';
import type { A2AClientOptions, OAuth2Options } from './options.js';

/** The host names of this machine. */
export const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|\[::1\]|\[::ffff:7f\w\w:\w+\])$/;

/** What a server listens on when it takes calls to any of its addresses. */
export const ANY_ADDRESS = /^(0\.0\.0\.0|\[::\])$/;

const DEFAULTS = {
  retries: 2,
  reconnects: 6,
  backoffMs: 250,
  maxBackoffMs: 5000,
  timeoutMs: 30_000,
  idleTimeoutMs: 120_000,
  // By default a task of this package's server may hold 42 MiB of its caller's messages and 64 MiB of
  // output, which it shows twice if that is an open question. A list may have 16 MiB before it.
  maxResponseBytes: 256 * 1024 * 1024,
};

// A send may wait for a whole task.
const SEND_TIMEOUT_MS = 240_000;

/** The options, checked and with their defaults. */
export type Settings = Omit<A2AClientOptions, 'headers' | 'oauth2' | 'trace'> &
  typeof DEFAULTS & {
    url: URL;
    endpoint?: URL;
    sendTimeoutMs: number;
    identities: Identities;
    /** The origins that may receive credentials. */
    trustedOrigins: ReadonlySet<string>;
  };

export function toSettings({ headers, oauth2, trace, ...options }: A2AClientOptions): Settings {
  const numbers = { ...DEFAULTS, ...compact(options) };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    const least = /timeout|bytes/i.test(name) ? 1 : 0;
    if (typeof numbers[name] !== 'number' || !(numbers[name] >= least)) {
      throw new TypeError(`The option "${name}" must be a number, at least ${least}.`);
    }
  }
  checkChoice('protocolVersion', options.protocolVersion, ['auto', '0.3', '1.0']);
  checkChoice('binding', options.binding, ['JSONRPC', 'HTTP+JSON', 'GRPC']);
  if (options.verifySignature) checkVerifyOptions(options.verifySignature, 'verifySignature');

  const url = addressOf(options);
  const endpoint = options.endpoint ? httpUrl('endpoint', options.endpoint) : undefined;
  const allowed = (options.allowedOrigins ?? []).map((origin) => httpUrl('allowedOrigins', origin));
  const tokens =
    oauth2 && new TokenSource(checkOAuth2(oauth2), { ...oauth2 }, numbers.timeoutMs, options.fetch);
  return {
    ...numbers,
    identities: new Identities(headers, trace, tokens),
    url,
    endpoint,
    sendTimeoutMs: options.timeoutMs ?? SEND_TIMEOUT_MS,
    trustedOrigins: new Set([url, endpoint ?? url, ...allowed].map(({ origin }) => origin)),
  };
}

/**
 * Throws if an agent that was named with HTTPS leads to an address without TLS, by its card or by a
 * redirect. Messages would travel in the clear, and a stranger's card could aim them at a service
 * inside the caller's network.
 */
export function requireTls(address: URL, { url, trustedOrigins }: Settings): void {
  if (url.protocol === 'http:' || address.protocol === 'https:') return;
  if (trustedOrigins.has(address.origin)) return;
  const message = `${url.origin} leads to ${address.origin}, which has no TLS. If you trust that address, add it to "allowedOrigins".`;
  throw new A2AClientError('UNUSABLE_CARD', message);
}

/** The URL with these segments after its path. Its query stays. */
export function joinPath(base: URL, ...segments: string[]): URL {
  const url = new URL(base);
  const path = segments.flatMap((segment) => segment.split('/')).filter(Boolean);
  url.pathname = [url.pathname.replace(/\/$/, ''), ...path].join('/');
  return url;
}

function addressOf({ url, baseUrl, prefix = '', agent }: A2AClientOptions): URL {
  if (url && !baseUrl && !agent) return httpUrl('url', url);
  if (url || !baseUrl) throw new TypeError('Give either "url", or "baseUrl" and "agent".');
  const root = httpUrl('baseUrl', baseUrl);
  if (!agent) return joinPath(root, '.well-known/agent-card.json');
  return joinPath(root, prefix, '.well-known', encodeURIComponent(agent), 'agent-card.json');
}

/** Gives the token endpoint. */
function checkOAuth2(oauth2: OAuth2Options): URL {
  for (const name of ['clientId', 'clientSecret'] as const) {
    if (typeof oauth2[name] !== 'string' || !oauth2[name].trim()) {
      throw new TypeError(`The option "oauth2.${name}" must be a string that is not empty.`);
    }
  }
  checkChoice('oauth2.authMethod', oauth2.authMethod, [
    'client_secret_basic',
    'client_secret_post',
  ]);
  const url = httpUrl('oauth2.tokenUrl', oauth2.tokenUrl);
  if (url.protocol === 'https:' || LOOPBACK.test(url.hostname) || oauth2.allowHttp) return url;
  throw new TypeError(
    'The option "oauth2.tokenUrl" receives the secret, so it must start with https://. On a network that you trust, set "oauth2.allowHttp".',
  );
}

function httpUrl(name: string, value: string | URL): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new TypeError(`The option "${name}" must be a URL that starts with http:// or https://.`);
  }
  if (url.username || url.password) {
    throw new TypeError(`The option "${name}" must not hold credentials: put them in "headers".`);
  }
  return url;
}

function checkChoice(name: string, value: string | undefined, choices: string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new TypeError(`The option "${name}" must be one of '${choices.join("', '")}'.`);
}
