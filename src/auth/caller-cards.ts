import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import getRawBody from 'raw-body';
import type { AgentDefinition } from '../agents/definitions.js';
import type { Caller } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';
import { OutboundHttp } from '../lib/outbound-http.js';
import { unavailable } from '../lib/unavailable.js';
import type { AgentCard } from '../protocol/card.js';
import { CardSignatureError, verifyCard } from '../protocol/cards/verify-card.js';
import { A2AError } from '../protocol/errors.js';
import { parseJson } from '../protocol/json.js';

const MAX_CARD_BYTES = 256 * 1024;
const TIMEOUT_MS = 5000;
const MAX_CACHED = 256;
const VERIFIED_FOR_MS = 300_000;
const REFUSED_FOR_MS = 1000;

/** The cards of signed callers: fetched under the address rules, verified by `trust`, and cached. */
@Injectable()
export class CallerCards {
  private readonly cache = new LRUCache<string, Promise<AgentCard>>({
    max: MAX_CACHED,
    ttl: VERIFIED_FOR_MS,
  });

  constructor(
    private readonly http: OutboundHttp,
    private readonly config: A2AConfig,
  ) {}

  /** The caller, with its verified card if the agent demands one. Throws a 403 if it has none. */
  async attach(caller: Caller, { options }: AgentDefinition): Promise<Caller> {
    const demand = options.signedCallers;
    if (!demand || caller.card) return caller;
    const claim = demand === true ? 'agent_card' : demand.claim;
    const url = caller.claims[claim];
    if (typeof url === 'string') return { ...caller, card: await this.verified(url) };
    throw untrustedCaller(`the token has no claim "${claim}" with a card's URL`);
  }

  private verified(url: string): Promise<AgentCard> {
    const known = this.cache.get(url);
    if (known) return known;
    const card = this.load(url);
    this.cache.set(url, card);
    card.catch(() => this.cache.set(url, card, { ttl: REFUSED_FOR_MS }));
    return card;
  }

  private async load(url: string): Promise<AgentCard> {
    const refusal = this.http.rules.refusal(url);
    if (refusal) throw untrustedCaller(`its card's URL ${refusal}`);
    const raw = await this.fetch(url).catch((error: { type?: string }) => {
      // The refusal gives no details of the fetch, or a caller could use it to probe the network.
      throw untrustedCaller(
        error.type === 'entity.too.large'
          ? `its card is larger than the limit of ${MAX_CARD_BYTES} bytes`
          : 'its card could not be fetched',
      );
    });
    try {
      return (await verifyCard(raw, { ...this.config.options.trust, required: true })).card;
    } catch (error) {
      if (error instanceof CardSignatureError && error.code === 'CARD_KEYS_UNAVAILABLE') {
        throw unavailable(
          'The keys that verify cards cannot be fetched. Try again shortly.',
          error,
        );
      }
      throw untrustedCaller('its card is not signed by a trusted key');
    }
  }

  private async fetch(url: string): Promise<unknown> {
    const headers = { Accept: 'application/json', 'A2A-Version': '1.0' };
    const response = await this.http.request(url, { headers, timeoutMs: TIMEOUT_MS });
    try {
      if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
      return parseJson(await getRawBody(response, { limit: MAX_CARD_BYTES, encoding: true }));
    } finally {
      response.destroy();
    }
  }
}

function untrustedCaller(why: string): A2AError {
  return new A2AError('PERMISSION_DENIED', `This agent takes only signed callers, and ${why}.`);
}
