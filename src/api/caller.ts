import { hash } from 'node:crypto';
import type { AgentCard } from '../protocol/card.js';
import { A2AError } from '../protocol/errors.js';
import type { JsonObject } from '../protocol/model.js';
import { isStorable } from '../protocol/validation/rules.js';

/** A caller's id is part of an index entry, for which Postgres has room for about 2,700 bytes. */
const MAX_ID_LENGTH = 512;

/** Who made a request. It is stored with the task, so it must be JSON and hold no token. */
export interface Caller {
  id: string;
  scopes: string[];
  /** With `id`, the `iss` claim and the tenant claim decide which tasks are this caller's. */
  claims: JsonObject;
  /** The caller's verified card, where the agent demands signed callers. */
  card?: AgentCard;
}

/** A {@link Caller} as the app's own code may give it. */
export type CallerInput = Pick<Caller, 'id'> & Partial<Pick<Caller, 'scopes' | 'claims'>>;

export function toCaller({ id: given, scopes = [], claims = {} }: CallerInput): Caller {
  // Many apps put a user's numeric primary key in `sub`.
  const id = Number.isSafeInteger(given) ? String(given) : given;
  if (typeof id !== 'string' || id === '' || id.length > MAX_ID_LENGTH || !isStorable(id)) {
    throw new A2AError(
      'UNAUTHENTICATED',
      `The caller's id must be text of 1 to ${MAX_ID_LENGTH} characters.`,
      { headers: { 'WWW-Authenticate': 'Bearer error="invalid_token"' } },
    );
  }
  // On a string, `includes` would take part of one scope for another.
  if (!Array.isArray(scopes)) throw new TypeError('A caller\'s "scopes" must be an array.');
  return { id, scopes, claims };
}

/**
 * The key that a caller's tasks are stored under. It tells apart callers with the same id at other
 * issuers or in other tenants.
 */
export function ownerOf({ id, claims }: Caller, tenantClaims: readonly string[]): string {
  const named = tenantClaims.filter((name) => claims[name] != null).sort();
  const tenants = named.map((name) => [name, claims[name]]);
  const identity = JSON.stringify([id, claims.iss ?? null, ...tenants]);
  return hash('sha256', identity, 'base64url').slice(0, 22);
}

export function hasScopes(caller: Caller, scopes: readonly string[]): boolean {
  return scopes.every((scope) => caller.scopes.includes(scope));
}

/** Throws a 403 that names the scopes, unless the caller has them all. */
export function requireScopes(caller: Caller, scopes: readonly string[]): void {
  if (hasScopes(caller, scopes)) return;
  const list = scopes.join(' ');
  throw new A2AError('PERMISSION_DENIED', `insufficient_scope: this needs the scopes "${list}".`, {
    headers: { 'WWW-Authenticate': `Bearer error="insufficient_scope", scope="${list}"` },
  });
}

/** Whether this is a list of scopes as RFC 6749 spells them, which makes it safe in a header. */
export function isScopeList(value: unknown): value is string[] {
  return (
    Array.isArray(value) &&
    value.every((scope) => typeof scope === 'string' && /^[!#-[\]-~]+$/.test(scope))
  );
}
