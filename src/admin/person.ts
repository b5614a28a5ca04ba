import type { Caller } from '../api/caller.js';
import type { Person } from './replies.js';

const NAME_CLAIMS = ['name', 'preferred_username', 'email', 'upn', 'username'];

/** Who is signed in. Many providers' ids mean nothing to their owners, so a token's name goes too. */
export function personViewOf({ id, claims }: Caller): Person {
  const name = NAME_CLAIMS.map((claim) => claims[claim]).find(
    (value): value is string => typeof value === 'string' && value.trim() !== '',
  );
  return { id, name };
}
