import { Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { Listener } from '../../agents/listener-registry.js';
import { skillName } from '../../store/task/task-row.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { ListenerRepository } from '../../store/webhooks/listener.repository.js';

/** Refuses a listener for a misspelled agent or skill, which would never be called. */
@Injectable()
export class FilterCheck {
  constructor(
    private readonly agents: AgentRegistry,
    private readonly rows: ListenerRepository,
    private readonly tasks: TaskRepository,
  ) {}

  /**
   * Throws unless the filter matches a skill of this app, of another replica, or of a stored task.
   */
  async assertKnown(listener: Listener): Promise<void> {
    const { agent, skill, name } = listener;
    if (agent === undefined && skill === undefined) return;
    const withTasks = this.agents.skills.filter(
      (one) => this.agents.findSkill(one)?.options.reply !== 'message',
    );
    const isOwn = withTasks.some(
      (one) => one.agent === (agent ?? one.agent) && one.skill === (skill ?? one.skill),
    );
    if (isOwn || (await this.isStored(listener))) return;

    const wanted = skillName({ agent: agent ?? '*', skill: skill ?? '*' });
    const problem = `@OnTaskEvent of ${name}: "${wanted}" matches no skill that makes tasks, in this app or on any other replica.`;
    // An app that only listens has nothing to compare with, and may well be the first to start.
    if (this.agents.agents.length === 0) return new Logger('A2AListeners').warn(problem);
    throw new Error(
      `${problem} This app has ${withTasks.map(skillName).join(', ') || 'none'}. If it is ` +
        "another service's, start that first, or leave out the filter and compare in the method.",
    );
  }

  private async isStored(listener: Listener): Promise<boolean> {
    const { agent, skill } = listener;
    const local =
      agent !== undefined && skill !== undefined && this.agents.findSkill({ agent, skill });
    // If this app has the skill, that is one with `reply: 'message'`. Seeing it on other replicas
    // then proves nothing.
    if (!local && (await this.rows.hasSeen(listener))) return true;
    return (await this.tasks.search.rows({ agent, skill }, { size: 1 })).tasks.length > 0;
  }
}
