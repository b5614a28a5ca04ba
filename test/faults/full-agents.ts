import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, OnTaskEvent } from 'nest-a2a';
import { contexts, note } from '../replicas/support/settings.js';
import { description } from './agents.js';
import { DeployedSkills } from './deployed-skills.js';

/** It inherits every skill of the fault run. */
@A2AAgent({ id: 'work', name: 'Work', description })
class FullAgent extends DeployedSkills {}

class Listener {
  private readonly refused = new Set();

  /** Each replica refuses one event in sixteen, the first time that it gets it. */
  @OnTaskEvent() async on(event) {
    await sleep(5);
    if (event.id.endsWith('0') && !this.refused.has(event.id)) {
      this.refused.add(event.id);
      throw new Error('The first call fails.');
    }
    note(event, event.blocked?.code ?? event.state, { event: event.id });
  }
}

export const providers = [FullAgent, Listener];

const within = (name, next) => contexts.run([...(contexts.getStore() ?? []), name], next);
export const middleware = (_request, _response, next) => within('a request', next);
export const aroundRun = ({ taskId }, next) => within(taskId, next);
