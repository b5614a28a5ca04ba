import { createHash } from 'node:crypto';
import { Injectable, RequestMethod } from '@nestjs/common';
import type { JSONWebKeySet } from 'jose';
import { AgentRegistry } from '../agents/agent-registry.js';
import type { AgentDefinition } from '../agents/definitions.js';
import { hasScopes, type Caller } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';
import type { HttpRequest } from '../lib/http-request.js';
import { RoutePaths } from '../lib/route-paths.js';
import { A2AError } from '../protocol/errors.js';
import type { ProtocolVersion } from '../protocol/model.js';
import { buildCard } from './build-card.js';
import { CardSigner } from './card-signer.js';
import { GrpcAddress } from './grpc-address.js';
import { securitySchemesOf, toV03Card } from './security-schemes.js';

interface ServedCard {
  card: object;
  /**
   * It is the same on every replica that has the same card and keys, even though their signatures
   * differ.
   */
  etag: string;
}

export interface CardRequest {
  version: ProtocolVersion;
  /** Gives the card its URLs, unless `publicUrl` is set. */
  request: Pick<HttpRequest, 'protocol' | 'host'>;
  /** Asks for the extended card, with the further skills that this caller may use. */
  caller?: Caller;
}

/** Builds and signs each card once. */
@Injectable()
export class CardService {
  /** A card changes only with a deploy. */
  readonly lastModified: string = new Date().toUTCString();
  private readonly cache = new Map<string, Promise<ServedCard>>();
  private signer: CardSigner | undefined;

  constructor(
    private readonly paths: RoutePaths,
    private readonly config: A2AConfig,
    private readonly registry: AgentRegistry,
    private readonly grpc: GrpcAddress,
  ) {}

  /** Whether cards may be served: they are signed, or the policy does not require that. */
  get meetsPolicy(): boolean {
    const { signing } = this.config.options;
    return this.signer !== undefined || !signing || signing.policy === 'optional';
  }

  /** The public keys; none if cards are not signed. */
  get jwks(): JSONWebKeySet {
    return this.signer?.jwks ?? { keys: [] };
  }

  /** Rejects, naming the option, if a key is unusable or the policy needs one. */
  async loadKeys(): Promise<void> {
    const { keys = [], lossySignatures = true } = this.config.options.signing ?? {};
    if (keys.length === 0 && this.meetsPolicy) return;
    this.signer = await CardSigner.create(keys, { lossySignatures });
  }

  cardOf(agent: AgentDefinition, { version, request, caller }: CardRequest): Promise<ServedCard> {
    const skills = [...agent.skills.values()].filter(
      ({ options }) =>
        !options.extendedCardOnly || (caller && hasScopes(caller, options.scopes ?? [])),
    );
    const { publicUrl, options } = this.config;
    const make = (root: string): Promise<ServedCard> => {
      const urlOf = (route: string): string =>
        `${root}${this.paths.before(route, RequestMethod.POST)}/a2a/${agent.id}`;
      const isAtRoot = options.root && agent === this.registry.defaultAgent();
      const rpcUrl = isAtRoot ? `${root}/` : urlOf('/a2a/:agent');
      const restUrl = urlOf('/a2a/:agent/:action');
      const grpcUrl = this.grpc.urlBeside(root);
      const securitySchemes = securitySchemesOf(options);
      const approvals = Boolean(options.approvals);
      const card = buildCard(agent, skills, {
        rpcUrl,
        restUrl,
        grpcUrl,
        securitySchemes,
        approvals,
      });
      return this.serve(version === '0.3' ? toV03Card(card) : card);
    };
    // This card's URLs come from the request's Host header, so it is not cached. It is never
    // signed, since `signing` needs `publicUrl`.
    if (!publicUrl) return make(originOf(request));
    const key = [version, agent.id, ...skills.map(({ id }) => id)].join(' ');
    let served = this.cache.get(key);
    if (!served) this.cache.set(key, (served = make(publicUrl)));
    return served;
  }

  private async serve(card: object): Promise<ServedCard> {
    const { keys, lossySignatures } = this.config.options.signing ?? {};
    const headers = keys?.map(({ header }) => header);
    const content = JSON.stringify([card, this.jwks, headers, lossySignatures]);
    const etag = `W/"${createHash('sha256').update(content).digest('base64url')}"`;
    return { card: (await this.signer?.sign(card)) ?? card, etag };
  }
}

export function originOf({ protocol, host }: CardRequest['request']): string {
  const url = `${protocol}://${host}`;
  if (host && /^https?$/i.test(protocol) && URL.canParse(url)) return new URL(url).origin;
  throw new A2AError('INVALID_REQUEST', "The request's Host and protocol do not make a URL.");
}
