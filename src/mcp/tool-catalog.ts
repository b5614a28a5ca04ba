import type { Tool } from '@modelcontextprotocol/server';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import type { AgentDefinition, SkillDefinition } from '../agents/definitions.js';
import { inputModesOf } from '../agents/skill-input.js';
import { hasScopes, type Caller } from '../api/caller.js';
import { A2AError } from '../protocol/errors.js';
import { Admission } from '../tasks/admission/admission.js';
import { McpSettings } from './mcp.options.js';
import { HOW_TO_GO_ON, TASK_TOOLS } from './task-tools.js';
import { toolInputOf, type ToolInput } from './tool-input.js';
import { toolName } from './tool-names.js';

export interface SkillTool {
  skill: SkillDefinition;
  input: ToolInput;
  listing: Tool;
}

/** The skills that are served as tools. */
@Injectable()
export class ToolCatalog implements OnApplicationBootstrap {
  agents: AgentDefinition[] = [];
  private readonly tools = new Map<string, SkillTool>();

  constructor(
    private readonly registry: AgentRegistry,
    private readonly admission: Admission,
    private readonly settings: McpSettings,
  ) {}

  onApplicationBootstrap(): void {
    const chosen = this.settings.agents?.map((named) => this.chosen(named));
    this.agents = [...new Set(chosen ?? this.registry.agents)];
    for (const agent of this.agents)
      for (const skill of agent.skills.values()) this.add(agent, skill);
  }

  find(name: string): SkillTool | undefined {
    return this.tools.get(name);
  }

  serves(agentId: string): boolean {
    return this.agents.some(({ id }) => id === agentId);
  }

  /** The tools that this caller may use, always in the same order. */
  async listFor(caller: Caller): Promise<Tool[]> {
    const open = new Set<string>();
    for (const { id } of this.agents) if (await this.admits(caller, id)) open.add(id);
    const own = [...this.tools.values()].filter(
      ({ skill }) => open.has(skill.agentId) && hasScopes(caller, skill.options.scopes ?? []),
    );
    return own.length > 0 ? [...own.map(({ listing }) => listing), ...TASK_TOOLS] : [];
  }

  private async admits(caller: Caller, agentId: string): Promise<boolean> {
    try {
      await this.admission.authorize(caller, agentId);
      return true;
    } catch (error) {
      if (error instanceof A2AError && error.reason === 'PERMISSION_DENIED') return false;
      throw error;
    }
  }

  private chosen(named: Parameters<AgentRegistry['named']>[0]): AgentDefinition {
    try {
      return this.registry.named(named);
    } catch {
      const name = typeof named === 'string' ? `"${named}"` : named.name;
      const ids = this.registry.agents.map(({ id }) => id).join(', ');
      throw new Error(`A2AMcpModule: "agents" has ${name}, which is none of this app's: ${ids}.`);
    }
  }

  private add(agent: AgentDefinition, skill: SkillDefinition): void {
    const name = toolName(agent.id, skill.id);
    const twin = this.tools.get(name)?.skill;
    if (twin || TASK_TOOLS.some((tool) => tool.name === name)) {
      const other = twin ? `the skill "${twin.id}" of "${twin.agentId}"` : 'one of its own tools';
      throw new Error(
        `A2AMcpModule: the skill "${skill.id}" of "${agent.id}" would be the tool ${name}, as ${other} is. ` +
          'Give it another "id", or leave its agent out of "agents".',
      );
    }
    const input = toolInputOf(skill, inputModesOf(agent.options, skill));
    const title = `${agent.options.name}: ${skill.options.name || skill.id}`;
    const listing = { name, title, description: descriptionOf(skill), inputSchema: input.schema };
    this.tools.set(name, { skill, input, listing });
  }
}

function descriptionOf({
  options: { description, examples = [], reply },
}: SkillDefinition): string {
  const shown = examples.length > 0 ? `For example: ${examples.join(' / ')}` : '';
  return [description, shown, reply === 'message' ? '' : HOW_TO_GO_ON].filter(Boolean).join('\n\n');
}
