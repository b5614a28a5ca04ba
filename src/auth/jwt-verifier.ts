import { createPublicKey, hash, type JsonWebKey, type KeyObject } from 'node:crypto';
import { Logger } from '@nestjs/common';
import {
  createRemoteJWKSet,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
  type JWTVerifyOptions,
} from 'jose';
import { LRUCache } from 'lru-cache';
import type { CallerInput } from '../api/caller.js';
import type { JwtOptions } from '../api/options.js';
import { isUnavailable, unavailable } from '../lib/unavailable.js';
import { readKeyText } from '../protocol/cards/key-text.js';
import { ASYMMETRIC_ALGORITHMS } from '../protocol/cards/verify-options.js';
import { claimAt, scopesOf } from './claims.js';
import { invalidToken } from './unauthenticated.js';

const HMAC_ALGORITHMS = ['HS256', 'HS384', 'HS512'];

/** The least time between two fetches of the JWKS for tokens whose key is not in it. */
const JWKS_COOLDOWN_MS = 1000;
const VERIFIED_FOR_MS = 10_000;
const OUTAGE_WARNING_EVERY_MS = 60_000;

/** Turns a bearer JWT into its caller. */
export class JwtVerifier {
  private readonly key: JWTVerifyGetKey;
  private readonly checks: JWTVerifyOptions;
  /**
   * The claims of recently verified tokens, by the token's hash. They are kept as JSON, so that a
   * skill which changes its copy affects no other.
   */
  private readonly verified = new LRUCache<string, string>({ max: 1000, ttlResolution: 0 });

  /** Throws, naming the option, if its key or its algorithms are unusable. */
  constructor(private readonly options: JwtOptions) {
    const {
      issuer,
      issuerAliases = {},
      audience,
      audienceClaim,
      secret,
      clockToleranceSeconds = 5,
    } = options;
    const usable = secret === undefined ? [...ASYMMETRIC_ALGORITHMS] : HMAC_ALGORITHMS;
    const { algorithms = usable } = options;
    if (!algorithms.every((alg) => usable.includes(alg))) {
      throw new Error(
        `With this kind of key, auth.jwt.algorithms may list only ${usable.join(', ')}.`,
      );
    }
    this.key = keyOf(options);
    this.checks = {
      issuer: [...trimmed(issuer), ...Object.keys(issuerAliases)],
      audience: audienceClaim ? undefined : trimmed(audience),
      algorithms,
      clockTolerance: clockToleranceSeconds,
      requiredClaims: ['exp'],
    };
  }

  /** Throws a 401 for a bad token, and a 503 if the JWKS cannot be had. */
  async verify(token: string): Promise<CallerInput | undefined> {
    const claims = await this.claimsOf(token);
    const caller = this.options.toCaller ? await this.options.toCaller(claims) : subjectOf(claims);
    // The caller keeps the claims, whose issuer and tenant tell apart two users with the same id.
    return (
      caller && {
        id: caller.id,
        scopes: caller.scopes ?? scopesOf(claims, this.options.scopeClaims),
        claims: { ...claims, ...caller.claims },
      }
    );
  }

  /**
   * The token's verified claims. They are cached, because checking a signature costs half as much
   * as a whole send, and callers repeat their tokens.
   */
  private async claimsOf(token: string): Promise<JWTPayload> {
    const digest = hash('sha256', token, 'base64');
    const known = this.verified.get(digest);
    if (known) return JSON.parse(known) as JWTPayload;
    const claims = await this.check(token).catch((error: unknown) => {
      throw isUnavailable(error) ? error : invalidToken(faultOf(error));
    });
    this.checkAudienceClaim(claims);
    const aliases = Object.entries(this.options.issuerAliases ?? {});
    claims.iss = aliases.find(([alias]) => alias === claims.iss)?.[1] ?? claims.iss;
    const ttl = Math.min((claims.exp ?? 0) * 1000 - Date.now(), VERIFIED_FOR_MS);
    // An expired token can pass within the clock tolerance. It must not be cached, since a `ttl` of
    // 0 means for ever.
    if (ttl > 0) this.verified.set(digest, JSON.stringify(claims), { ttl });
    return claims;
  }

  /**
   * Checks the audience under the option `audienceClaim`, since `jose` looks for it only in `aud`.
   */
  private checkAudienceClaim(claims: JWTPayload): void {
    const { audience, audienceClaim } = this.options;
    if (!audienceClaim) return;
    const named = claimAt(claims, audienceClaim);
    if (trimmed(audience).some((one) => [named].flat().includes(one))) return;
    throw invalidToken(claimFault(audienceClaim, named === undefined));
  }

  private async check(token: string): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, this.key, this.checks)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // Several keys match a token with no `kid` while the issuer rotates its keys, so each is
      // tried.
      for await (const key of error) {
        try {
          return (await jwtVerify(token, key, this.checks)).payload;
        } catch (next) {
          if (!(next instanceof errors.JWSSignatureVerificationFailed)) throw next;
        }
      }
      throw error;
    }
  }
}

/**
 * Says which claim of a token was wrong. Claims are checked after the signature, so only the holder
 * of a real token learns this.
 */
function faultOf(error: unknown): string | undefined {
  if (error instanceof errors.JWTExpired) return 'The token has expired.';
  if (!(error instanceof errors.JWTClaimValidationFailed)) return undefined;
  return claimFault(error.claim, error.reason === 'missing');
}

function claimFault(claim: string, isMissing: boolean): string {
  return `The token's "${claim}" claim is ${isMissing ? 'missing' : 'not accepted'}.`;
}

function trimmed(names: string | string[]): string[] {
  return [names].flat().map((name) => name.trim());
}

function subjectOf({ sub }: JWTPayload): CallerInput {
  if (sub != null) return { id: sub };
  throw invalidToken(claimFault('sub', true));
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
  let warnedAt = 0;
  return (header, token) =>
    keys(header, token).catch((error: unknown) => {
      if (faultsOfToken.some((fault) => error instanceof fault)) throw error;
      if (Date.now() - warnedAt > OUTAGE_WARNING_EVERY_MS) {
        warnedAt = Date.now();
        new Logger('A2AAuth').warn(`auth.jwt.jwksUri cannot be read: ${String(error)}`);
      }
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
