import { compact } from '../protocol/json.js';
import { ownerOf, type Caller } from '../api/caller.js';
import type { A2AOptions, Limits, PushOptions, RunOptions } from '../api/options.js';
import { derivedId } from './ids.js';
import { Issuers } from './issuers.js';
import { isKey } from './keys.js';

const MiB = 1024 * 1024;

/** The token of the options as the app gave them. */
export const A2A_OPTIONS = Symbol('A2A_OPTIONS');

/** The token of the MCP endpoint's path, in an app that imports `A2AMcpModule`. */
export const MCP_PATH = Symbol('MCP_PATH');

export const DEFAULT_SCHEMA = 'a2a';

/** What pg-boss allows, in the one letter case that means the same quoted and unquoted. */
export const SCHEMA_NAME = /^(?!pg_)[a-z_][a-z\d_]{0,49}$/;
export const SCHEMA_NAME_RULE =
  'up to 50 lower-case letters, digits and "_", and not start with a digit or "pg_"';

export const DEFAULT_LIMITS: Required<Limits> = {
  bodyBytes: 10 * MiB,
  jsonDepth: 64,
  parts: 1000,
  idLength: 256,
  pushConfigs: 20,
  answerBytes: 32 * MiB,
  outputBytes: 64 * MiB,
  streamsPerCaller: 1000,
  conversationTasks: 200,
  signals: 1000,
  signalBytes: 10 * MiB,
  delegationDepth: 8,
  children: 10_000,
};

/** A caller's key, and if its issuer has aliases, the key that it has under each of them. */
export interface OwnerKeys {
  owner: string;
  aliases?: string[];
}

/** The module's options, already checked, with their defaults filled in. */
export class A2AConfig {
  readonly schema: string;
  /** Empty, or with a slash before and none after. */
  readonly prefix: string;
  /** The MCP endpoint's path, with `prefix`. */
  readonly mcpPath: string | undefined;
  readonly publicUrl: string | undefined;
  readonly deduplicate: boolean;
  readonly isReadOnly: boolean;
  readonly limits: Required<Limits>;
  readonly runs: Required<RunOptions>;
  readonly push: Required<PushOptions>;
  readonly issuers: Issuers;
  private readonly tenantClaims: readonly string[];
  private readonly owners = new WeakMap<Caller, OwnerKeys>();

  constructor(
    readonly options: A2AOptions,
    mcpPath?: string,
  ) {
    this.schema = options.schema ?? DEFAULT_SCHEMA;
    this.prefix = toPathPrefix(options.prefix ?? '');
    this.mcpPath = mcpPath && this.prefix + mcpPath;
    this.publicUrl = options.publicUrl && new URL(options.publicUrl).href.replace(/\/+$/, '');
    this.tenantClaims = options.tenantClaims ?? [
      'tid',
      'tenant',
      'tenant_id',
      'tenantId',
      'org_id',
    ];
    this.issuers = new Issuers(options.auth);
    this.deduplicate = options.deduplicate ?? true;
    this.isReadOnly = options.readOnly ?? false;
    this.limits = {
      ...DEFAULT_LIMITS,
      ...(options.auth === 'none' && { streamsPerCaller: 10_000 }),
      ...compact(options.limits ?? {}),
    };
    this.runs = {
      concurrency: 256,
      leaseMs: 10_000,
      maxAttempts: 3,
      maxBacklog: 10_000,
      maxBacklogPerTenant: Infinity,
      shutdownGraceMs: 10_000,
      replayGraceMs: 30_000,
      ...compact(options.runs ?? {}),
    };
    this.push = {
      allowHosts: [],
      timeoutMs: 10_000,
      retryForMs: 24 * 3600_000,
      ...compact(options.push ?? {}),
    };
  }

  /** The value of the first of the tenant claims that the caller has. */
  tenantOf({ claims }: Caller): string | undefined {
    const name = this.tenantClaims.find((claim) => claims[claim] != null);
    if (name === undefined) return undefined;
    const value = claims[name];
    const tenant = typeof value === 'string' ? value : JSON.stringify(value);
    return isKey(tenant) ? tenant : derivedId(tenant);
  }

  /** Whose tasks a caller of this agent has. */
  ownerOf(agent: string, caller: Caller): OwnerKeys & { agent: string; callerId: string } {
    let keys = this.owners.get(caller);
    if (!keys) this.owners.set(caller, (keys = this.keysOf(caller)));
    return { agent, callerId: caller.id, owner: keys.owner, aliases: keys.aliases };
  }

  private keysOf(caller: Caller): OwnerKeys {
    const [owner, ...aliases] = this.issuers
      .spellingsOf(caller.claims.iss)
      .map((iss) => ownerOf({ ...caller, claims: { ...caller.claims, iss } }, this.tenantClaims));
    return owner ? { owner, aliases } : { owner: ownerOf(caller, this.tenantClaims) };
  }
}

export function toPathPrefix(path: string): string {
  const trimmed = path.trim().replace(/^\/+|\/+$/g, '');
  return trimmed && `/${trimmed}`;
}
