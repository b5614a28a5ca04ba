import { lookup as dnsLookup, type LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

type Resolver = (
  hostname: string,
  options: { all: true },
  callback: (error: Error | null, addresses: LookupAddress[]) => void,
) => void;

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');

/** Decides which addresses a URL from a caller may lead to: public ones, and the allowed hosts. */
export class AddressRules {
  private readonly names = new Set<string>();
  private readonly ranges: [Address, number][] = [];

  /** Throws if an entry is not a name, an address or a CIDR range. */
  constructor(
    allowHosts: readonly string[],
    private readonly resolve: Resolver = dnsLookup,
  ) {
    for (const entry of allowHosts.map((host) => host.trim())) {
      if (entry.includes('/')) {
        this.ranges.push(ipaddr.parseCIDR(entry));
        continue;
      }
      const url = new URL(`http://${ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry}:1`);
      const address = literalOf(url);
      if (address) this.ranges.push([address, address.kind() === 'ipv4' ? 32 : 128]);
      else this.names.add(nameOf(url.hostname));
    }
  }

  /** Why the URL is refused, as far as that shows without DNS. */
  refusal(text: string): string | undefined {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      return 'must be an absolute http or https URL';
    }
    if (url.username || url.password) return 'must not hold a user name or password';
    const name = nameOf(url.hostname);
    if (this.names.has(name)) return undefined;
    const isLocalName = name === 'localhost' || name.endsWith('.localhost');
    const address = isLocalName ? ipaddr.parse('127.0.0.1') : literalOf(url);
    return address && !this.permits(address) ? notPublic(url.hostname) : undefined;
  }

  /** For a socket's `lookup`, so that the address which is checked is the one connected to. */
  readonly lookup: LookupFunction = (hostname, options, callback) => {
    this.resolve(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, '');
      const usable = this.names.has(nameOf(hostname))
        ? found
        : found.filter(({ address }) => this.permits(ipaddr.process(address)));
      const [first] = usable;
      if (!first) return callback(new Error(`The URL ${notPublic(hostname)}.`), '');
      if (options.all) callback(null, usable);
      else callback(null, first.address, first.family);
    });
  };

  private permits(address: Address): boolean {
    const within = (range: [Address, number]): boolean =>
      range[0].kind() === address.kind() && address.match(range);
    const isPublic =
      address.range() === 'unicast' && (address.kind() === 'ipv4' || within(GLOBAL_UNICAST));
    return isPublic || this.ranges.some(within);
  }
}

/** The URL parser has already rewritten decimal, octal and hex spellings of an address. */
function literalOf({ hostname }: URL): Address | undefined {
  const host = hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(host) ? ipaddr.process(host) : undefined;
}

function nameOf(hostname: string): string {
  return hostname.toLowerCase().replace(/\.$/, '');
}

function notPublic(host: string): string {
  return `leads to a private, loopback or link-local address (${host}) that is not in push.allowHosts`;
}
