import {
  createLocalJWKSet,
  createRemoteJWKSet,
  customFetch,
  errors,
  importSPKI,
  importX509,
  type CryptoKey,
  type JWK,
  type JWSHeaderParameters,
  type KeyObject,
} from 'jose';
import { CardSignatureError } from './card-signature-error.js';
import { readKeyText } from './key-text.js';
import {
  isHttpUrl,
  isUrl,
  type VerificationKey,
  type VerifySignatureOptions,
} from './verify-options.js';

/** What a signature's protected header says of its key. */
export interface KeyHint extends JWSHeaderParameters {
  alg: string;
}

export type PublicKey = JWK | CryptoKey | KeyObject;
type KeySet = (hint: KeyHint) => Promise<CryptoKey>;

// Only configured URLs get here, so a card cannot make this grow.
const remoteSets = new WeakMap<typeof fetch, Map<string, KeySet>>();

/** The trusted keys that could have made a signature. A failed source is `CARD_KEYS_UNAVAILABLE`. */
export async function findKeys(
  hint: KeyHint,
  options: VerifySignatureOptions,
): Promise<PublicKey[]> {
  const provided = await askProvider(hint, options);
  if (provided) return [await importKey(provided, hint.alg)];
  for (const set of keySets(hint, options)) {
    const keys = await searchSet(set, hint);
    if (keys.length > 0) return keys;
  }
  return [];
}

async function askProvider(
  { kid = '', jku }: KeyHint,
  options: VerifySignatureOptions,
): Promise<VerificationKey | undefined> {
  try {
    return await options.keyProvider?.({ kid, jku });
  } catch (cause) {
    throw unavailable('keyProvider threw', cause);
  }
}

async function importKey(given: VerificationKey, alg: string): Promise<PublicKey> {
  const key = typeof given === 'string' ? readKeyText(given) : given;
  // A copy, because jose freezes a JWK that it is given.
  if (typeof key !== 'string') return 'kty' in key ? structuredClone(key) : key;
  return key.includes('BEGIN CERTIFICATE') ? importX509(key, alg) : importSPKI(key, alg);
}

function keySets({ jku }: KeyHint, options: VerifySignatureOptions): KeySet[] {
  const { jwks, allowedJku = [], fetch: fetcher = fetch } = options;
  const sets: KeySet[] = [];
  if (jwks) sets.push(isUrl(jwks) ? remoteSet(jwks, fetcher) : createLocalJWKSet(jwks));
  if (jku && isHttpUrl(jku)) {
    const allowed = allowedJku.find((url) => new URL(url).href === new URL(jku).href);
    if (allowed) sets.push(remoteSet(allowed, fetcher));
  }
  return sets;
}

function remoteSet(address: string | URL, fetcher: typeof fetch): KeySet {
  const url = new URL(address);
  const sets = remoteSets.get(fetcher) ?? new Map<string, KeySet>();
  const set = sets.get(url.href) ?? createRemoteJWKSet(url, { [customFetch]: fetcher });
  remoteSets.set(fetcher, sets.set(url.href, set));
  return set;
}

async function searchSet(set: KeySet, hint: KeyHint): Promise<CryptoKey[]> {
  try {
    return [await set(hint)];
  } catch (error) {
    if (error instanceof errors.JWKSNoMatchingKey) return [];
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) {
      throw unavailable('the JWKS could not be read', error);
    }
    const keys: CryptoKey[] = [];
    for await (const key of error) keys.push(key);
    return keys;
  }
}

function unavailable(why: string, cause: unknown): CardSignatureError {
  const message = `The keys to verify the card are unavailable: ${why}.`;
  return new CardSignatureError('CARD_KEYS_UNAVAILABLE', message, { cause });
}
