import { IsBoolean, IsInt, IsOptional, IsString, Max } from 'class-validator';
import { A2AAgent, Input, Run, Skill, TaskFailedError, TaskRejectedError } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { z } from 'zod';

const description = 'A skill.';

class Claim {
  @IsInt() amount: number;
}

class Confirmation {
  @IsBoolean() approved: boolean;
  @IsOptional() @IsString() note?: string;
}

class Amount {
  @IsInt() @Max(100) amount: number;
}

/** What the skills have done, in this process. */
export const paid: string[] = [];
/** The texts for which `flaky` no longer fails. */
export const mended = new Set<string>();

@A2AAgent({ id: 'desk', name: 'Desk', description: 'Handles claims.' })
export class DeskAgent {
  @Skill({ description: 'Repeats.', examples: ['hello'] }) echo(@Input() text: string) {
    return text;
  }
  @Skill({ description, reply: 'message' }) direct(@Input() text: string) {
    return `direct ${text}`;
  }
  @Skill({ description }) sum(@Input(z.array(z.number())) numbers) {
    return numbers.reduce((all, one) => all + one, 0);
  }
  @Skill({ description }) async files(@Run() run) {
    await run.artifact({
      artifactId: 'all',
      parts: [
        { raw: 'AQID', mediaType: 'image/png' },
        { raw: 'BAUG', mediaType: 'audio/wav' },
        { raw: 'BwgJ', mediaType: 'application/pdf', filename: 'claim #1.pdf' },
        { url: 'https://example.com/a.csv', mediaType: 'text/csv', filename: 'a.csv' },
      ],
    });
    return { pages: 1 };
  }
  @Skill({ description }) refuse(@Input() how: string) {
    if (how === 'bug') throw new Error('password=hunter2');
    throw how === 'reject' ? new TaskRejectedError('Not ours.') : new TaskFailedError('No funds.');
  }
  @Skill({ description }) async pay(@Input() { amount }: Claim, @Run() run) {
    const { approved } = await run.suspend('confirm', {
      prompt: 'Pay it?',
      payload: { amount },
      schema: Confirmation,
    });
    if (approved) await run.step('pay', () => void paid.push(run.taskId));
    return { paid: approved ? amount : 0 };
  }
  @Skill({ description }) async interview(@Run() run) {
    const name = await run.suspend('name', { prompt: 'Your name?' });
    const { amount } = await run.suspend('amount', { prompt: 'How much?', schema: Amount });
    return `${name} wants ${amount}`;
  }
  @Skill({ description }) async address(@Input() when: string, @Run() run) {
    if (when === 'later') await run.waitForSignal('go');
    const schema = z.object({ home: z.object({ city: z.string() }) });
    return (await run.suspend('where', { prompt: 'Where?', schema })).home.city;
  }
  @Skill({ description }) async slow(@Run() run) {
    await run.progress('Asking the bank.');
    await run.progress('Waiting for the bank.');
    await run.waitForSignal('go');
    return 'settled';
  }
  @Skill({ description }) async flaky(@Input() text: string, @Run() run) {
    await run.waitForSignal('go');
    if (!mended.has(text)) throw new TaskFailedError('The bank is down.');
    return 'mended';
  }
  @Skill({ description }) async bank(@Run() run) {
    const schema = z.object({ token: z.string() });
    return (await run.requireAuth('bank', { prompt: 'Sign in.', schema })).token.length;
  }
  @Skill({ description, requireApproval: true }) wipe() {
    return 'wiped';
  }
  @Skill({ description }) async delegated(@Run() run) {
    return (await run.delegate('wipe', DeskAgent, 'all', { skill: 'wipe' })).text;
  }
  @Skill({ description }) async managed(@Run() run) {
    return run.suspend('ok', { prompt: 'Raise the limit?', approverScopes: ['manager'] });
  }
  @Skill({ description }) async board(@Run() run) {
    const approvers = { ids: ['chair'] };
    return { approved: (await run.approval('board', { prompt: 'Buy it?', approvers })).approved };
  }
  @Skill({ description, scopes: ['audit'] }) audit() {
    return 'audited';
  }
}

@A2AAgent({ id: 'hr.eu', name: 'HR', description: 'Knows salaries.', scopes: ['hr'] })
export class HrAgent {
  @Skill({ description }) salary() {
    return 'secret';
  }
}

/** For a replica in a process of its own. */
export const providers = [DeskAgent];
export const imports = [A2AMcpModule.forRoot()];
