import { afterAll, beforeAll } from '@jest/globals';
import { ForbiddenException } from '@nestjs/common';
import { A2AAgent, Input, receiptsOf, Run, Skill, SkillRouter } from 'nest-a2a';
import { z } from 'zod';
import { deferred } from '../../../src/lib/deferred.js';
import { play, script } from '../../support/scripts.js';
import { useRig } from '../../support/rig.js';
import { startApp } from '../../support/app.js';
import { GRPC } from '../../support/bindings.js';
import { tokenFor } from '../../support/tokens.js';
import { until } from '../../support/until.js';

export const textOf = ({ parts }) => parts[0].text;
export const historyOf = (task) => task.history.slice(1).map(textOf);
export const statesOf = (task) => receiptsOf(task).map(({ state }) => state);

/** A script's text runs that script. Any other text is repeated, with the conversation before it. */
async function playOrRepeat(run) {
  if (/^[\da-f-]{36}$/.test(run.text)) return play(run);
  const before = (await run.conversation()).map(({ content }) => content).slice(1);
  return { said: run.text, before };
}

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Listens.', answerByContext: true })
export class DeskAgent {
  @Skill({ description: 'Listens.', messages: true, default: true }) listen(@Run() run) {
    return playOrRepeat(run);
  }
  @Skill({ description: 'Does not listen.' }) deaf(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'For a few.', messages: true, scopes: ['vip'], inputModes: ['text'] })
  vip(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Takes a number.' }) sum(@Input(z.object({ n: z.number() })) input) {
    return input;
  }
  @SkillRouter() route(message) {
    if (textOf(message) === 'forbidden') throw new ForbiddenException('Not here.');
    if (textOf(message) === 'crash') throw new Error('A secret.');
    return textOf(message) === 'sum' ? 'sum' : undefined;
  }
}

@A2AAgent({ id: 'chat', name: 'Chat', description: 'Is steered.', whenBusy: 'steer' })
export class ChatAgent {
  @Skill({ description: 'Listens.', messages: true, default: true }) async listen(@Run() run) {
    if (!run.text.startsWith('gather')) return playOrRepeat(run);
    return [run.text, ...(await run.takeMessages('rest')).map(textOf)];
  }
  @Skill({ description: 'Does not listen.' }) deaf(@Run() run) {
    return playOrRepeat(run);
  }
}

/** A step that lasts until the test ends it. */
export function gate() {
  const [entered, opened] = [deferred(), deferred()];
  return {
    step: (run, name = 'work') => run.step(name, () => (entered.resolve(), opened.promise)),
    entered: entered.promise,
    open: () => opened.resolve(),
  };
}

/** Two replicas. `desk` and `chat` call the one that runs tasks, and `far` and `farChat` the other. */
export function useDesk(options = {}) {
  const providers = [DeskAgent, ChatAgent];
  const rig = useRig({ grpc: GRPC, ...options }, { providers });
  beforeAll(async () => {
    const runs = { ...rig.options.runs, concurrency: 0 };
    rig.other = await startApp({ providers, options: { ...rig.options, runs } });
    rig.token = await tokenFor('ann', [], { tid: 'acme' });
    const wire = (server, id) => server.agent(id, { token: rig.token });
    Object.assign(rig, { desk: wire(rig, 'desk'), far: wire(rig.other, 'desk') });
    Object.assign(rig, { chat: wire(rig, 'chat'), farChat: wire(rig.other, 'chat') });
  });
  afterAll(() => rig.other.close());

  /** Starts a task whose first step is in flight until `open`, and which then does `after`. */
  rig.busy = async (after = (_run): unknown => 'first', wire = rig.desk, fields = {}) => {
    const { step, entered, open } = gate();
    const task = await wire.start(
      script((run) => step(run).then(() => after(run))),
      fields,
    );
    await entered;
    return { ...task, open };
  };
  rig.tell = ({ id }, text, fields = {}, wire = rig.far) =>
    wire.start(text, { taskId: id, ...fields });
  rig.comesTo = ({ id }, state, wire = rig.desk) =>
    until(async () => {
      const task = await wire.get(id);
      return task.status.state === `TASK_STATE_${state}` && task;
    });
  rig.tasksIn = ({ contextId }) =>
    rig.sql('SELECT id FROM $schema.task WHERE context_id = $1 ORDER BY created_at, id', [
      contextId,
    ]);
  return rig;
}
