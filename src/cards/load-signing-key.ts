import { createPrivateKey, createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { importJWK, type CompactJWSHeaderParameters, type CryptoKey, type JWK } from 'jose';
import { SIGNING_ALGORITHMS, type SigningKey } from '../api/signing-key.js';
import { readKeyText } from '../protocol/cards/key-text.js';
import { isJsonObject } from '../protocol/json.js';

/** A checked key, ready to sign. */
export interface LoadedKey {
  privateKey: CryptoKey;
  publicJwk: JWK;
  header: CompactJWSHeaderParameters;
}

const RESERVED_HEADERS = ['alg', 'kid', 'typ', 'crit', 'b64'];
const KEYGEN_HINT = 'Run `npx nest-a2a keygen` to make one.';

/**
 * Parses and checks a key. An error names the option by `path`, and has no `cause`, since that
 * could quote the key.
 */
export async function loadSigningKey(key: SigningKey, path: string): Promise<LoadedKey> {
  if (!isJsonObject(key)) throw new Error(`${path} must be { privateKey, kid, alg }.`);
  const { kid, alg, header = {} } = key;
  if (typeof kid !== 'string' || !kid.trim()) {
    throw new Error(`${path}.kid must be a name for the key, such as "cards-1".`);
  }
  if (!SIGNING_ALGORITHMS.includes(alg)) {
    throw new Error(`${path}.alg must be one of ${SIGNING_ALGORITHMS.join(', ')}.`);
  }
  if (!isJsonObject(header) || RESERVED_HEADERS.some((name) => name in header)) {
    throw new Error(`${path}.header must be an object without ${RESERVED_HEADERS.join(', ')}.`);
  }

  const privateKey = parsePrivateKey(key.privateKey, `${path}.privateKey`);
  const suited = algorithmsFor(privateKey);
  if (suited.length === 0) {
    throw new Error(
      `${path}.privateKey must be a P-256 key, an Ed25519 key or a plain RSA key of at least ` +
        `2048 bits. ${KEYGEN_HINT}`,
    );
  }
  if (!suited.includes(alg)) {
    throw new Error(`${path}.alg is ${alg}, which its key cannot do: use ${suited.join(' or ')}.`);
  }
  const publicJwk = createPublicKey(privateKey).export({ format: 'jwk' });
  try {
    return {
      privateKey: (await importJWK({ ...privateKey.export({ format: 'jwk' }) }, alg)) as CryptoKey,
      publicJwk: { ...publicJwk, kid, alg, use: 'sig' },
      header: { alg, kid, typ: 'JOSE', ...header },
    };
  } catch {
    throw new Error(`${path}.privateKey is damaged: its parts do not match. ${KEYGEN_HINT}`);
  }
}

function parsePrivateKey(given: string | JWK, path: string): KeyObject {
  if (!given) throw new Error(`${path} is empty: is its environment variable set? ${KEYGEN_HINT}`);
  const key = typeof given === 'string' ? readKeyText(given) : given;
  try {
    return createPrivateKey(
      typeof key === 'string' ? key : { key: key as JsonWebKey, format: 'jwk' },
    );
  } catch {
    throw new Error(`${path} ${diagnose(key)}`);
  }
}

function diagnose(key: string | JWK): string {
  if (typeof key === 'string' && key.includes('ENCRYPTED')) {
    return 'is encrypted. Decrypt it first, with `openssl pkey -in key.pem`.';
  }
  const isPublic =
    typeof key === 'string'
      ? /BEGIN (.*PUBLIC KEY|CERTIFICATE)/.test(key)
      : (key.x ?? key.n) && !key.d;
  return isPublic
    ? 'is a public key. Give the private key of the pair.'
    : `must be a private key, as a PEM or a JWK. ${KEYGEN_HINT}`;
}

function algorithmsFor(key: KeyObject): SigningKey['alg'][] {
  const { namedCurve, modulusLength = 0 } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'ed25519') return ['EdDSA'];
  if (key.asymmetricKeyType === 'rsa' && modulusLength >= 2048) return ['RS256', 'PS256'];
  return namedCurve === 'prime256v1' ? ['ES256'] : [];
}
