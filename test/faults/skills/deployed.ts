import { Run, Skill } from 'nest-a2a';
import { settings } from '../../support/replicas/settings.js';
import { description, markedStep } from './basic.js';
import { RetriedSkills } from './retried.js';
import { VOTERS } from '../workload.js';

const isChanged = settings.deployed === 'changed';
const isPatched = settings.deployed === 'patched';

const amount = isChanged ? 9000 : 100;
const SkillUnlessChanged: typeof Skill = isChanged ? () => () => {} : Skill;

/** The skills that differ between releases. Each has one wait, at which a deploy finds its tasks. */
export class DeployedSkills extends RetriedSkills {
  @Skill({ description })
  async renamed(@Run() run) {
    const paid = await markedStep(run, isChanged ? 'new pay' : 'pay');
    await run.waitForSignal('go');
    return [paid, await markedStep(run, 'receipt')];
  }

  @Skill({ description })
  async extended(@Run() run) {
    const quote = await markedStep(run, 'quote');
    if (isChanged) await markedStep(run, 'new fee');
    await run.waitForSignal('go');
    return [quote, await markedStep(run, 'pay')];
  }

  @Skill({ description })
  async asksMore(@Run() run) {
    await run.suspend('confirm', { prompt: 'Pay?', payload: { amount } });
    return [await markedStep(run, 'pay', { facts: { amount } })];
  }

  @Skill({ description })
  async approvesMore(@Run() run) {
    const approvers = { ids: VOTERS };
    await run.approval('sign-off', { prompt: 'Pay?', payload: { amount }, approvers });
    return [await markedStep(run, 'pay', { facts: { amount } })];
  }

  @SkillUnlessChanged({ description })
  async removed(@Run() run) {
    await run.suspend('confirm', { prompt: 'Pay?', payload: { amount } });
    return [await markedStep(run, 'pay', { facts: { amount } })];
  }

  @Skill({ description })
  async patched(@Run() run) {
    const isNew = isPatched && (await run.patched('new pay'));
    const paid = await markedStep(run, isNew ? 'new pay' : 'pay');
    await run.waitForSignal('go');
    return [paid, await markedStep(run, 'receipt')];
  }
}
