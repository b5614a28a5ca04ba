import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import { invalidParams } from '../../protocol/validation/read-dto.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import { skillName, type SkillRef } from '../../store/task/task-row.js';
import { TaskRepository } from '../../store/task/task.repository.js';

/** Refuses a misspelled agent or skill in a filter, which would look as if no task needed repair. */
@Injectable()
export class FilterNames {
  constructor(
    private readonly registry: AgentRegistry,
    private readonly tasks: TaskRepository,
  ) {}

  /** A removed skill, or another service's, is known by its tasks. */
  async assertKnown({ agent, skill }: TaskFilter): Promise<void> {
    if (agent === undefined && skill === undefined) return;
    const { skills } = this.registry;
    const matches = (one: SkillRef): boolean =>
      one.agent === (agent ?? one.agent) && one.skill === (skill ?? one.skill);
    if (skills.some(matches)) return;
    if ((await this.tasks.search.rows({ agent, skill }, { size: 1 })).tasks.length > 0) return;
    const isAgent = agent !== undefined && (skill === undefined || !this.registry.find(agent));
    const name = skillName({ agent: agent ?? '*', skill: skill ?? '*' }).slice(0, 200);
    throw invalidParams(
      isAgent ? 'agent' : 'skill',
      `is unknown: "${name}" matches no stored task, and none of this app's skills, which are ${skills.map(skillName).join(', ')}`,
    );
  }
}
