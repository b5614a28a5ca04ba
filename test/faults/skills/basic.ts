import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, Run, Skill, TaskRejectedError } from 'nest-a2a';
import { note, settings } from '../../support/replicas/settings.js';
import { isMended, mend } from './outage.js';

export const description = 'For the fault run.';

/** Notes a try, with a mark of its own, so that the checks can tell which one was stored. */
export async function markedTry(run, name, facts = {}) {
  const at = Date.now();
  const mark = randomUUID();
  note(run, name, { at, mark, ...facts });
  if (run.data.ms > 0) await sleep(run.data.ms);
  return mark;
}

/** With `failsOnce`, the first try to come to its end fails, on whichever replica. */
export function markedStep(run, name, { failsOnce = false, undo, facts }: any = {}) {
  const work = async () => {
    const mark = await markedTry(run, name, facts);
    if (!failsOnce || isMended(settings.folder, run.taskId)) return mark;
    mend(settings.folder, run.taskId);
    throw new Error('The first try fails.');
  };
  return run.step(name, work, { retries: 1, backoffMs: 20, undo });
}

/** As with a model, no two tries say the same. */
async function* words(run) {
  const mark = randomUUID().slice(0, 4);
  for (let n = 0; n < 12; n++) {
    await sleep(run.data.ms / 4);
    yield `${mark}:${n} `;
  }
}

export class BasicSkills {
  /** The agent's own id. */
  readonly agent: string = 'work';

  @Skill({ description, default: true })
  echo(@Run() run) {
    return run.data ?? run.text;
  }

  @Skill({ description })
  async steps(@Run() run) {
    const first = await markedStep(run, 'first');
    await sleep(run.data.ms);
    const both = await Promise.all([
      markedStep(run, 'left'),
      markedStep(run, 'right', { failsOnce: true }),
    ]);
    return [first, ...both];
  }

  @Skill({ description })
  async plain(@Run() run) {
    return [await markedStep(run, 'only')];
  }

  @Skill({ description })
  tell(@Run() run) {
    return words(run);
  }

  @Skill({ description })
  async ask(@Run() run) {
    const quote = await markedStep(run, 'quote');
    await run.stream('offer', () => words(run));
    await run.suspend('confirm', { prompt: 'Pay?' });
    return [quote, await markedStep(run, 'pay')];
  }

  @Skill({ description })
  async expires(@Run() run) {
    await run.suspend('hurry', { prompt: 'Quick?', expiresInMs: run.data.ms }).catch(() => {});
    return [await markedStep(run, 'fallback')];
  }

  @Skill({ description })
  async rejects(@Run() run) {
    await markedStep(run, 'look');
    throw new TaskRejectedError('No.');
  }
}

@A2AAgent({ id: 'work', name: 'Work', description })
class BasicAgent extends BasicSkills {}

export const providers = [BasicAgent];
