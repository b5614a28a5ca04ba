import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import {
  createRemoteJWKSet,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
  type JWTVerifyOptions,
} from 'jose';
import type { CallerInput } from '../common/caller.js';
import type { JwtOptions } from '../common/options.js';
import { isUnavailable, unavailable } from '../common/unavailable.js';
import { readKeyText } from '../protocol/cards/key-text.js';
import { ASYMMETRIC_ALGORITHMS } from '../protocol/cards/verify-options.js';

const HMAC_ALGORITHMS = ['HS256', 'HS384', 'HS512'];

/** The least time between two fetches of the JWKS for tokens whose key is not in it. */
const JWKS_COOLDOWN_MS = 1000;

/** Turns a bearer JWT into its caller. */
export class JwtVerifier {
  private readonly key: JWTVerifyGetKey;
  private readonly checks: JWTVerifyOptions;

  /** Throws, naming the option, if its key or its algorithms are unusable. */
  constructor(private readonly options: JwtOptions) {
    const { issuer, audience, secret, clockToleranceSeconds = 5 } = options;
    const usable = secret === undefined ? [...ASYMMETRIC_ALGORITHMS] : HMAC_ALGORITHMS;
    const { algorithms = usable } = options;
    if (!algorithms.every((alg) => usable.includes(alg))) {
      throw new Error(
        `With this kind of key, auth.jwt.algorithms may list only ${usable.join(', ')}.`,
      );
    }
    this.key = keyOf(options);
    this.checks = {
      issuer,
      audience,
      algorithms,
      clockTolerance: clockToleranceSeconds,
      requiredClaims: ['exp'],
    };
  }

  /** Resolves to `undefined` for a bad token, and throws a 503 if the JWKS cannot be had. */
  async verify(token: string): Promise<CallerInput | undefined> {
    let claims: JWTPayload;
    try {
      claims = (await jwtVerify(token, this.key, this.checks)).payload;
    } catch (error) {
      if (isUnavailable(error)) throw error;
      return undefined;
    }
    const caller = this.options.toCaller ? await this.options.toCaller(claims) : subjectOf(claims);
    // The claims hold the issuer and the tenant, which tell namesakes apart.
    return (
      caller && {
        ...caller,
        scopes: caller.scopes ?? scopesOf(claims),
        claims: { ...claims, ...caller.claims },
      }
    );
  }
}

function subjectOf({ sub }: JWTPayload): CallerInput | undefined {
  return sub ? { id: sub } : undefined;
}

function scopesOf({ scope, scp }: JWTPayload): string[] {
  const lists = [scope ?? scp].flat().filter((list) => typeof list === 'string');
  return lists.flatMap((list) => list.split(/\s+/)).filter(Boolean);
}

function keyOf({ jwksUri, publicKey, secret }: JwtOptions): JWTVerifyGetKey {
  if (jwksUri !== undefined) return remoteKeys(new URL(jwksUri));
  const key = publicKey === undefined ? Buffer.from(secret ?? '') : loadPublicKey(publicKey);
  return () => key;
}

function remoteKeys(url: URL): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(url, { cooldownDuration: JWKS_COOLDOWN_MS });
  const faultsOfToken = [
    errors.JWKSNoMatchingKey,
    errors.JWKSMultipleMatchingKeys,
    errors.JOSENotSupported,
  ];
  return (header, token) =>
    keys(header, token).catch((error: unknown) => {
      if (faultsOfToken.some((fault) => error instanceof fault)) throw error;
      throw unavailable('The keys that verify tokens cannot be fetched. Try again shortly.', error);
    });
}

function loadPublicKey(given: string | object): KeyObject {
  const key = typeof given === 'string' ? readKeyText(given) : given;
  try {
    return createPublicKey(
      typeof key === 'string' ? key : { key: key as JsonWebKey, format: 'jwk' },
    );
  } catch (cause) {
    throw new Error('auth.jwt.publicKey must be a public key, as a PEM or a JWK.', { cause });
  }
}
