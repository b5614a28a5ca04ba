import { A2AAgent } from 'nest-a2a';
import { contexts } from '../replicas/support/settings.js';
import { description } from './agents.js';
import { DeployedSkills } from './deployed-skills.js';

/** It inherits every skill of the fault run. */
@A2AAgent({ id: 'work', name: 'Work', description })
class FullAgent extends DeployedSkills {}

export const providers = [FullAgent];

const within = (name, next) => contexts.run([...(contexts.getStore() ?? []), name], next);
export const middleware = (_request, _response, next) => within('a request', next);
export const aroundRun = ({ taskId }, next) => within(taskId, next);
