import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, OnTaskEvent } from 'nest-a2a';
import { contexts, note, settings } from '../support/replicas/settings.js';
import { description } from './agents.js';
import { DeployedSkills } from './deployed-skills.js';
import { isMended, mend } from './outage.js';

/** It inherits every skill of the fault run. */
@A2AAgent({ id: 'work', name: 'Work', description })
class FullAgent extends DeployedSkills {}

class Listener {
  /** One event in sixteen is refused at its first call, on whichever replica that is. */
  @OnTaskEvent() async on(event) {
    await sleep(5);
    if (event.id.endsWith('0') && !isMended(settings.folder, event.id)) {
      mend(settings.folder, event.id);
      throw new Error('The first call fails.');
    }
    note(event, event.blocked?.code ?? event.state, { event: event.id });
  }
}

export const providers = [FullAgent, Listener];

const within = (name, next) => contexts.run([...(contexts.getStore() ?? []), name], next);
export const middleware = (_request, _response, next) => within('a request', next);
export const aroundRun = ({ taskId }, next) => within(taskId, next);
