import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, A2AModule, OnTaskEvent } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { contexts, note, settings } from '../../support/replicas/settings.js';
import { contextOf, HEARD, helperOf, tokenOf } from '../workload.js';
import { description } from './basic.js';
import { ConnectedSkills } from './connected.js';
import { isMended, mend } from './outage.js';

// Both agents inherit every skill. A task's end is written in another way when a listener is to
// hear of it, so one of them has a listener and the other has none.

@A2AAgent({ id: 'work', name: 'Work', description })
class WorkAgent extends ConnectedSkills {}

@A2AAgent({ id: HEARD, name: 'Heard', description })
class HeardAgent extends ConnectedSkills {
  override readonly agent = HEARD;
}

class Listener {
  /** One event in sixteen is refused at its first call, on whichever replica that is. */
  @OnTaskEvent({ agent: HEARD }) async on(event) {
    await sleep(5);
    if (event.id.endsWith('0') && !isMended(settings.folder, event.id)) {
      mend(settings.folder, event.id);
      throw new Error('The first call fails.');
    }
    note(event, event.blocked?.code ?? event.state, { pile: 'heard', event: event.id });
  }
}

const ownerOf = ({ id, claims }) => tokenOf(claims.tenant, id);

export const providers = [WorkAgent, HeardAgent, Listener];

export const imports = [
  A2AMcpModule.forRoot({ agents: ['work'] }),
  // The fleet is its own remote agent, so that the faults hit both sides of a delegation.
  A2AModule.forRemote({
    name: 'ourselves',
    url: `${process.env.BALANCER_URL}/a2a/work`,
    headers: ({ caller }) =>
      caller ? { Authorization: `Bearer ${helperOf(ownerOf(caller as any))}` } : {},
  }),
];

const within = (name, next) => contexts.run([...(contexts.getStore() ?? []), name], next);

export const middleware = (_request, _response, next) => within('a request', next);

/** Notes each run, so that the context of a skill with no step is known too. */
export const aroundRun = (run, next) =>
  within(contextOf(run.taskId, ownerOf(run.caller)), () => {
    note(run, 'run', { pile: 'runs' });
    return next();
  });
