import type { Caller } from '../api/caller.js';
import type { Person } from './replies.js';

const NAME_CLAIMS = ['name', 'preferred_username', 'email', 'upn', 'username'];

/**
 * Who is signed in, with any name from their token, since many providers' ids mean nothing to a
 * person.
 */
export function personViewOf({ id, claims }: Caller): Person {
  const name = NAME_CLAIMS.map((claim) => claims[claim]).find(
    (value): value is string => typeof value === 'string' && value.trim() !== '',
  );
  return { id, name };
}
