import { A2AAgent, OnTaskEvent, Run, Skill, TaskRejectedError } from 'nest-a2a';

const description = 'For the tests of events.';

/** Tasks whose `flaky` skill no longer throws. */
export const mended = new Set();

@A2AAgent({ id: 'claims', name: 'Claims', description })
export class ClaimsAgent {
  @Skill({ description, default: true }) echo(@Run() run) {
    return run.text;
  }

  @Skill({ description }) async ask(@Run() run) {
    await run.label({ stage: 'asked', claim: run.text });
    await run.suspend('first', { prompt: 'First?' });
    await run.label({ stage: 'answered' });
    await run.suspend('second', { prompt: 'Second?' });
  }

  @Skill({ description }) reject() {
    throw new TaskRejectedError('No.');
  }

  @Skill({ description }) flaky(@Run() run) {
    if (!mended.has(run.taskId)) throw new Error('Down.');
  }

  @Skill({ description, onError: 'block' }) buggy() {
    throw new Error('A bug.');
  }

  @Skill({ description }) async late(@Run() run) {
    await run.suspend('soon', { prompt: 'Soon?', expiresInMs: 50 });
  }

  /** It fails on the signal `fail`, while its child waits for a signal that never comes. */
  @Skill({ description }) async parent(@Run() run) {
    const fails = run.waitForSignal('fail').then(() => Promise.reject(new Error('Told to.')));
    await Promise.all([run.delegate('child', 'claims', 'x', { skill: 'idle' }), fails]);
  }

  @Skill({ description }) idle(@Run() run) {
    return run.waitForSignal('never');
  }

  @Skill({ description, reply: 'message' }) direct() {
    return 'Hello.';
  }
}

/** A provider of this name, whose method `on` is a listener that calls `hear`. */
export function listener(name, options, hear: (event, context) => unknown = () => {}) {
  class Listener {
    @OnTaskEvent(options) on(event, context) {
      return hear(event, context);
    }
  }
  return Object.defineProperty(Listener, 'name', { value: name });
}

/** The states of a task's events, short. */
export const statesOf = (events, { id }) =>
  events
    .filter(({ taskId }) => taskId === id)
    .map(({ state, blocked }) => blocked?.code ?? state.replace('TASK_STATE_', ''));
