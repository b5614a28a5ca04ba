import { setTimeout as sleep } from 'node:timers/promises';
import { Run, Skill, TaskFailedError } from 'nest-a2a';
import { settings } from '../../support/replicas/settings.js';
import { description, markedStep, markedTry } from './basic.js';
import { DurableSkills } from './durable.js';
import { isMended, mend } from './outage.js';
import { RETRIES } from '../workload.js';

/** A step that fails its task until the outage has been mended. A child shares its parent's. */
function needsMending(run, name, Failure: any = TaskFailedError) {
  return run.step(name, async () => {
    const mark = await markedTry(run, name);
    if (isMended(settings.folder, run.data.parentId ?? run.taskId)) return mark;
    throw new Failure('The service is down.');
  });
}

/** Runs `work` in a step that mends the outage when it fails, and then tries once more. */
function mendingStep(run, work) {
  const attempt = () =>
    work().catch((error) => {
      if (!(error instanceof TaskFailedError)) throw error;
      mend(settings.folder, run.taskId);
      throw new Error(error.message);
    });
  return run.step('attempt', attempt, { retries: 1, backoffMs: run.data.otherMs });
}

async function delegate(run, agent, skill) {
  const input = { ms: run.data.ms, parentId: run.taskId };
  const { finishReason, artifacts } = await run.delegate('child', agent, input, { skill });
  if (finishReason === 'failed') throw new TaskFailedError('The child failed.');
  return { marks: artifacts[0].parts[0].data };
}

/** The skills that fail, and are tried again by a step's `retries` or by an operator. */
export class RetriedSkills extends DurableSkills {
  /** Its first back-offs are short enough to keep it loaded, and its last is not. */
  @Skill({ description })
  async exhausts(@Run() run) {
    const work = async () => {
      throw new Error(await markedTry(run, 'call'));
    };
    const options = { retries: RETRIES, backoffMs: 250 + run.data.otherMs };
    return { last: await run.step('call', work, options).catch(({ message }) => message) };
  }

  @Skill({ description })
  async stalls(@Run() run) {
    return [await markedStep(run, 'before'), await needsMending(run, 'call')];
  }

  /** Its tasks are retried all together. */
  @Skill({ description })
  breaks(@Run() run) {
    return this.stalls(run);
  }

  @Skill({ description, onError: 'block' })
  async blocks(@Run() run) {
    return [await markedStep(run, 'before'), await needsMending(run, 'call', Error)];
  }

  /** Its first try hangs until it times out. */
  @Skill({ description })
  async overruns(@Run() run) {
    const work = async ({ signal }) => {
      const hangs = !isMended(settings.folder, run.taskId);
      mend(settings.folder, run.taskId);
      const mark = await markedTry(run, 'call');
      if (hangs) await sleep(3600_000, undefined, { signal });
      return mark;
    };
    return [await run.step('call', work, { timeoutMs: 1000, retries: 50, backoffMs: 20 })];
  }

  /** Nobody sends the signal, so only the deadline can end it. */
  @Skill({ description })
  async hurries(@Run() run) {
    const { retriedBy, otherMs } = run.data;
    const call = () =>
      retriedBy === 'step'
        ? markedStep(run, 'call', { failsOnce: true })
        : needsMending(run, 'call');
    const race = () =>
      run.race('in time', {
        work: () => call().then(() => run.waitForSignal('never')),
        deadline: () => run.sleep('deadline', 1000 + 5 * otherMs),
      });
    const { key } = await (retriedBy === 'outer step' ? mendingStep(run, race) : race());
    return { key };
  }

  @Skill({ description })
  relies(@Run() run) {
    const work = () => delegate(run, this.agent, 'stalls');
    return run.data.retriedBy === 'step' ? mendingStep(run, work) : work();
  }

  /** It fails when it is told to, which is once its child waits. */
  @Skill({ description })
  async abandons(@Run() run) {
    const [result] = await Promise.all([
      delegate(run, this.agent, 'lingers'),
      run.waitForSignal('go').then(() => needsMending(run, 'call')),
    ]);
    return result;
  }

  @Skill({ description })
  async lingers(@Run() run) {
    const before = await markedStep(run, 'before');
    await run.waitForSignal('go');
    return [before, await markedStep(run, 'after')];
  }
}
