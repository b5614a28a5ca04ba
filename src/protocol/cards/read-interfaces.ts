import type { AgentInterface } from '../card.js';
import type { Fields } from '../fields.js';
import { compact } from '../json.js';

const BINDINGS = new Map([
  ['jsonrpc', 'JSONRPC'],
  ['jsonrpc20', 'JSONRPC'],
  ['httpjson', 'HTTP+JSON'],
  ['rest', 'HTTP+JSON'],
  ['grpc', 'GRPC'],
]);

/** Every interface that a card declares in either version's way, those of 1.0's list first. */
export function readInterfaces(card: Fields): AgentInterface[] {
  const hasUrl = card.has('url');
  const declared = versionsOf(card);
  const listed = (name: string, assumed: string): AgentInterface[] =>
    card.objects(name, (entry) => readInterface(entry, declared ?? [assumed]))?.flat() ?? [];

  const supported = listed('supportedInterfaces', hasUrl ? '0.3' : '1.0');
  const additional = listed('additionalInterfaces', '0.3');
  const needsMain = hasUrl || supported.length + additional.length === 0;
  const main = needsMain ? readInterface(card, ['0.3']) : [];

  const distinct = new Map(supported.map((entry) => [identity(entry) + entry.tenant, entry]));
  // The 0.3 fields have no tenant, so they repeat a listed interface whatever its tenant is.
  const repeats = new Set(supported.map(identity));
  for (const entry of [...main, ...additional]) {
    if (!repeats.has(identity(entry))) distinct.set(identity(entry), entry);
  }
  return [...distinct.values()];
}

function readInterface(entry: Fields, assumedVersions: string[]): AgentInterface[] {
  const binding =
    entry.nonEmptyString('protocolBinding') ??
    entry.nonEmptyString('transport') ??
    entry.nonEmptyString('preferredTransport') ??
    'JSONRPC';
  const protocolBinding = BINDINGS.get(binding.toLowerCase().replace(/[^a-z\d]/g, '')) ?? binding;
  const url = entry.string('url') ?? '';
  const tenant = entry.nonEmptyString('tenant');
  return (versionsOf(entry) ?? assumedVersions).map((protocolVersion) =>
    compact({ url, protocolBinding, protocolVersion, tenant }),
  );
}

function versionsOf(fields: Fields): string[] | undefined {
  const written = [...(fields.strings('protocolVersions') ?? []), fields.string('protocolVersion')];
  const versions = new Set(written.flatMap((version) => (version ? majorMinor(version) : [])));
  // The number of versions is limited, since each interface is copied for each of them.
  return versions.size > 0 ? [...versions].slice(0, 8) : undefined;
}

function majorMinor(version: string): string {
  const match = /^v?(\d+)(?:\.(\d+))?/i.exec(version.trim());
  return match ? `${match[1]}.${match[2] ?? 0}` : version;
}

function identity({ url, protocolBinding, protocolVersion }: AgentInterface): string {
  return JSON.stringify([url, protocolBinding, protocolVersion]);
}
