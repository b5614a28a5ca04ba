import type { AuthOptions } from '../api/options.js';

/** What the `auth` option says about the issuers of callers. */
export class Issuers {
  /** Those of `auth.jwt`, each once, as `plain` spells it. The app's own `verify` or guard lists none. */
  readonly listed: string[];
  /** The ids of the listed API keys that have no issuer. */
  readonly keyIds: string[];
  private readonly aliases: [alias: string, main: string][];

  constructor(auth: AuthOptions) {
    const jwt = auth !== 'none' && 'jwt' in auth ? auth.jwt : undefined;
    const keys = auth !== 'none' && 'apiKey' in auth ? auth.apiKey?.keys : undefined;
    this.aliases = Object.entries(jwt?.issuerAliases ?? {});
    this.listed = [...new Set([jwt?.issuer].flat().flatMap((one) => this.plain(one) ?? []))];
    this.keyIds = (keys ?? []).filter(({ claims }) => !claims?.iss).map(({ id }) => id);
  }

  get hasAliases(): boolean {
    return this.aliases.length > 0;
  }

  /**
   * All the spellings of an issuer that has aliases, the main one first. An issuer with no aliases
   * gives none.
   */
  spellingsOf(issuer: unknown): string[] {
    const main = this.aliases.find((pair) => pair.includes(issuer as string))?.[1];
    if (main === undefined) return [];
    return [main, ...this.aliases.filter(([, target]) => target === main).map(([alias]) => alias)];
  }

  /** The one spelling by which the issuers of people are compared. */
  plain(issuer: unknown): string | undefined {
    if (typeof issuer !== 'string') return undefined;
    const given = folded(issuer);
    const main = this.aliases.find(([alias]) => folded(alias) === given)?.[1];
    return main === undefined ? given : folded(main);
  }
}

function folded(issuer: string): string {
  return issuer.trim().replace(/\/$/, '').toLowerCase();
}
