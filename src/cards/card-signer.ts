import { FlattenedSign, type JSONWebKeySet } from 'jose';
import type { SigningKey } from '../api/signing-key.js';
import type { AgentCardSignature } from '../protocol/card.js';
import { canonicalForms } from '../protocol/cards/canonical-forms.js';
import { MAX_SIGNATURES } from '../protocol/cards/verify-card.js';
import { loadSigningKey, type LoadedKey } from './load-signing-key.js';

const MAX_KEYS = 8;

/** Signs cards once for each key and each payload that a known verifier expects. */
export class CardSigner {
  /** The public keys. */
  readonly jwks: JSONWebKeySet;

  private constructor(
    private readonly keys: readonly LoadedKey[],
    private readonly lossySignatures: boolean,
  ) {
    this.jwks = { keys: keys.map(({ publicJwk }) => publicJwk) };
  }

  /** Rejects with a message that names the unusable option and its fix. */
  static async create(
    keys: readonly SigningKey[],
    options: { lossySignatures: boolean },
  ): Promise<CardSigner> {
    if (!Array.isArray(keys) || keys.length === 0 || keys.length > MAX_KEYS) {
      throw new Error(
        `signing.keys must list 1 to ${MAX_KEYS} keys. Run \`npx nest-a2a keygen\` to make one.`,
      );
    }
    const loaded: LoadedKey[] = [];
    for (const [index, key] of keys.entries()) {
      const path = `signing.keys[${index}]`;
      const next = await loadSigningKey(key, path);
      if (loaded.some(({ header }) => header.kid === next.header.kid)) {
        throw new Error(`${path}.kid is also an earlier key's. Give each key its own id.`);
      }
      loaded.push(next);
    }
    return new CardSigner(loaded, options.lossySignatures);
  }

  /** Takes a card of either version exactly as it will be served, and replaces its signatures. */
  async sign<T extends object>(card: T): Promise<T & { signatures: AgentCardSignature[] }> {
    const payloads = canonicalForms(JSON.parse(JSON.stringify(card)))
      .filter(({ lossy, signerOnly }) => !signerOnly && (this.lossySignatures || !lossy))
      // Our own verifier refuses a card with more signatures. With many keys the last payloads,
      // which are the Python SDK's, go unsigned.
      .slice(0, Math.floor(MAX_SIGNATURES / this.keys.length))
      .map(({ payload }) => Buffer.from(payload));
    const signatures = await Promise.all(
      payloads.flatMap((payload) => this.keys.map((key) => signPayload(payload, key))),
    );
    return { ...card, signatures };
  }
}

async function signPayload(payload: Uint8Array, key: LoadedKey): Promise<AgentCardSignature> {
  const jws = await new FlattenedSign(payload).setProtectedHeader(key.header).sign(key.privateKey);
  return { protected: jws.protected as string, signature: jws.signature };
}
