import { Logger } from '@nestjs/common';
import { A2AAgent, Input, Run, Skill, type SkillRun } from 'nest-a2a';
import { Letters } from './letters.js';

@A2AAgent({ id: 'refund', name: 'Refund', description: 'Refunds orders, and writes to say so.' })
export class RefundAgent {
  private readonly bank = new Logger('Bank');

  constructor(private readonly letters: Letters) {}

  // Without `onError`, a bug in the letter would fail the task, and so take the refund back.
  @Skill({ description: 'Refunds an order.', examples: ['O-17'], onError: 'block' })
  async refund(@Input() order: string, @Run() run: SkillRun): Promise<string> {
    await run.step('pay', () => this.bank.log(`Refunding ${order}`), {
      undo: () => this.bank.log(`Taking back the refund of ${order}`),
    });
    return run.step('letter', () => this.letters.write({ order }));
  }
}
