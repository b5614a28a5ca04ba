import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import { CardService } from '../cards/card.service.js';
import { A2AConfig } from '../lib/config.js';
import type { HttpRequest } from '../lib/http-request.js';
import { PAUSED_STATES } from '../protocol/task-state.js';
import { RemoteRegistry } from '../remotes/remote-registry.js';
import { KeysInUse } from '../store/encryption/keys-in-use.js';
import { PauseRepository } from '../store/pause.repository.js';
import { DeliverySearch } from '../store/webhooks/delivery-search.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { AgentView, RemoteView, Stats } from './replies.js';
import { STATES } from './requests/requests.dto.js';
import { summaryOf } from './tasks/task-views.js';

const CARD_TIMEOUT_MS = 5000;

/** What this deployment serves and calls, and how its work stands. */
@Injectable()
export class Overview {
  constructor(
    private readonly registry: AgentRegistry,
    private readonly cards: CardService,
    private readonly remoteRegistry: RemoteRegistry,
    private readonly tasks: TaskRepository,
    private readonly deliveries: DeliverySearch,
    private readonly pauses: PauseRepository,
    private readonly keys: KeysInUse,
    private readonly config: A2AConfig,
  ) {}

  /** This replica's agents, each with all its skills and with its public card. */
  async agents(request: HttpRequest): Promise<AgentView[]> {
    const pauses = await this.pauses.describe();
    const keyIds = this.cards.jwks.keys.flatMap(({ kid }) => kid ?? []);
    return Promise.all(
      this.registry.agents.map(async (agent) => ({
        id: agent.id,
        name: agent.options.name,
        skills: [...agent.skills.values()].map(({ id, options }) => {
          const { name = id, description, scopes = [] } = options;
          const paused = pauses.find((one) => one.agent === agent.id && one.skill === id);
          return { id, name, description, scopes, paused };
        }),
        signing: { signed: keyIds.length > 0, keyIds },
        card: (await this.cards.cardOf(agent, { version: '1.0', request })).card,
      })),
    );
  }

  /**
   * The state of each remote agent's card. It is fetched as for a call, so the same cache and
   * checks apply.
   */
  remotes(): Promise<RemoteView[]> {
    const abortSignal = AbortSignal.timeout(CARD_TIMEOUT_MS);
    return Promise.all(
      this.remoteRegistry.entries.map(async ({ name, agent }) => {
        try {
          const card = await agent.getCallableCard({ abortSignal });
          const signed = Boolean(card.signatures?.length);
          return { name, usable: true, verified: signed && agent.checksSignatures, signed, card };
        } catch (error) {
          return { name, usable: false, verified: false, error: (error as Error).message };
        }
      }),
    );
  }

  /**
   * The overview's figures. They come from counters and small indexes, so their cost does not grow
   * with the stored tasks.
   */
  async stats(): Promise<Stats> {
    const [agents, backlog, oldest, undelivered, rare, blocked, pausedSkills, keys] =
      await Promise.all([
        this.tasks.counts.byState(),
        this.tasks.queue.backlog(),
        this.tasks.search.oldest(PAUSED_STATES),
        this.deliveries.undelivered(),
        this.tasks.counts.rare(),
        this.tasks.counts.blocked(),
        this.pauses.describe(),
        this.keys.list(),
      ]);
    const sum = (rows: { count: number }[]): number => rows.reduce((n, row) => n + row.count, 0);
    return {
      tasks: Object.fromEntries(
        STATES.map((state) => [state, sum(agents.filter((row) => row.state === state))]),
      ),
      agents,
      backlog: { count: sum(backlog), skills: backlog },
      oldestQuestion: oldest ? summaryOf(oldest) : null,
      deliveries: { pending: undelivered.pending, dead: undelivered.dead },
      failingDeliveries: undelivered.failing,
      failingEvents: undelivered.failingEvents,
      undos: { due: rare.undosDue, failed: rare.undosFailed },
      pausedChildren: rare.pausedChildren,
      blocked: { count: sum(blocked), skills: blocked },
      pausedSkills,
      encryption: { encryptsContent: this.config.options.encryptContent ?? false, keys },
    };
  }
}
