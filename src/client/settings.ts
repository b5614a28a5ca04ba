import { checkVerifyOptions } from '../protocol/cards/verify-options.js';
import { compact } from '../protocol/json.js';
import type { A2AClientOptions } from './options.js';

const DEFAULTS = {
  retries: 2,
  reconnects: 6,
  backoffMs: 250,
  maxBackoffMs: 5000,
  timeoutMs: 30_000,
  idleTimeoutMs: 120_000,
  maxResponseBytes: 32 * 1024 * 1024,
};

// A send may wait for a whole task. Node's fetch gives up by itself at five minutes.
const SEND_TIMEOUT_MS = 240_000;

/** The options, checked and with their defaults. */
export type Settings = A2AClientOptions &
  typeof DEFAULTS & {
    url: URL;
    endpoint?: URL;
    sendTimeoutMs: number;
    /** The origins that may receive credentials. */
    trustedOrigins: ReadonlySet<string>;
  };

export function toSettings(options: A2AClientOptions): Settings {
  const numbers = { ...DEFAULTS, ...compact(options) };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    const least = /timeout|bytes/i.test(name) ? 1 : 0;
    if (typeof numbers[name] !== 'number' || !(numbers[name] >= least)) {
      throw new TypeError(`The option "${name}" must be a number, at least ${least}.`);
    }
  }
  checkChoice('protocolVersion', options.protocolVersion, ['auto', '0.3', '1.0']);
  checkChoice('binding', options.binding, ['JSONRPC', 'HTTP+JSON']);
  if (options.verifySignature) checkVerifyOptions(options.verifySignature, 'verifySignature');

  const url = addressOf(options);
  const endpoint = options.endpoint ? httpUrl('endpoint', options.endpoint) : undefined;
  const allowed = (options.allowedOrigins ?? []).map((origin) => httpUrl('allowedOrigins', origin));
  return {
    ...numbers,
    url,
    endpoint,
    sendTimeoutMs: options.timeoutMs ?? SEND_TIMEOUT_MS,
    trustedOrigins: new Set([url, endpoint ?? url, ...allowed].map(({ origin }) => origin)),
  };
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
