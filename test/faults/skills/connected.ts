import { Inject } from '@nestjs/common';
import { A2ATasksService, InjectRemoteAgent, Run, Skill } from 'nest-a2a';
import { helperOf } from '../workload.js';
import { description, markedStep } from './basic.js';
import { DeployedSkills } from './deployed.js';
import { advise } from './model.js';

/** The skills that call something outside their task, or that a client of another kind calls. */
export class ConnectedSkills extends DeployedSkills {
  @InjectRemoteAgent('ourselves') private readonly remote;
  @Inject(A2ATasksService) private readonly tasks: A2ATasksService;

  /** Half of its tasks follow the remote task live, and half by a job that polls. */
  @Skill({ description })
  async outsources(@Run() run) {
    const options = { skill: 'child', unload: run.data.key % 2 === 0 };
    const { text } = await run.delegate('remote', this.remote, { ms: run.data.ms }, options);
    return { mark: text };
  }

  /** It starts another task in its transaction. */
  @Skill({ description })
  async orders(@Run() run) {
    const caller = { id: helperOf(run.caller.id), claims: run.caller.claims };
    const order = { agent: 'work', skill: 'child', data: { ms: run.data.ms }, caller };
    const started = await run.transaction('order', async (_manager, { client }) => {
      const { id } = await this.tasks.start({ ...order, transaction: client });
      return id;
    });
    return { started };
  }

  /** Its caller is an MCP client. */
  @Skill({ description })
  async serves(@Run() run) {
    const quote = await markedStep(run, 'quote');
    await run.suspend('confirm', { prompt: 'Pay?' });
    return { marks: [quote, await markedStep(run, 'pay')] };
  }

  /** Its caller steers it. */
  @Skill({ description, messages: true })
  advises(@Run() run) {
    return advise(run);
  }

  /** Its caller is a chat page. */
  @Skill({ description, messages: true })
  chats(@Run() run) {
    return advise(run);
  }
}
