import { Injectable, type Type } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { A2AError } from '../protocol/errors.js';
import { AgentExplorer } from './agent-explorer.js';
import { AGENT_METADATA, type A2AAgentOptions } from './agent.decorator.js';
import { checkAgents } from './check-agents.js';
import type { AgentDefinition, SkillDefinition } from './definitions.js';

const NO_AGENTS = "This app has no agent. List each @A2AAgent class in a module's providers.";

/** The agents that this replica has code for. */
@Injectable()
export class AgentRegistry {
  private byId = new Map<string, AgentDefinition>();

  constructor(
    private readonly explorer: AgentExplorer,
    private readonly config: A2AConfig,
  ) {}

  /** Call it once every provider has been made. */
  load(): void {
    const agents = this.explorer.explore();
    checkAgents(agents, this.config.options);
    this.byId = new Map(agents.map((agent) => [agent.id, agent]));
    if (this.config.options.root && !this.defaultAgent()) {
      throw new Error('A2AModule: "root" needs a default agent. Give one of them "default: true".');
    }
  }

  get agents(): AgentDefinition[] {
    return [...this.byId.values()];
  }

  get skills(): { agent: string; skill: string }[] {
    return this.agents.flatMap(({ id: agent, skills }) =>
      [...skills.keys()].map((skill) => ({ agent, skill })),
    );
  }

  find(id: string): AgentDefinition | undefined {
    return this.byId.get(id);
  }

  /** The agent of this id or, with none, the default one. */
  get(id?: string): AgentDefinition {
    const agent = id === undefined ? this.defaultAgent() : this.find(id);
    if (agent) return agent;
    if (this.byId.size === 0) throw new A2AError('AGENT_NOT_FOUND', NO_AGENTS);
    throw new A2AError(
      'AGENT_NOT_FOUND',
      id === undefined ? 'No agent is the default one.' : 'There is no agent of that id.',
    );
  }

  /** The agent that a skill names by its class or its id. */
  named(named: Type | string): AgentDefinition {
    const id =
      typeof named === 'string'
        ? named
        : (Reflect.getMetadata(AGENT_METADATA, named) as A2AAgentOptions | undefined)?.id;
    const agent = id === undefined ? undefined : this.find(id);
    if (agent) return agent;
    const name = typeof named === 'string' ? `"${named}"` : named.name;
    throw new A2AError(
      'AGENT_NOT_FOUND',
      `${name} is not an agent of this app. Give it @A2AAgent() and list it as a provider, or delegate to a RemoteAgent.`,
    );
  }

  findSkill({ agent, skill }: { agent: string; skill: string }): SkillDefinition | undefined {
    return this.find(agent)?.skills.get(skill);
  }

  defaultAgent(): AgentDefinition | undefined {
    const { agents } = this;
    return agents.length === 1 ? agents[0] : agents.find(({ options }) => options.default);
  }
}
