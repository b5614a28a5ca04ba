import { Logger } from '@nestjs/common';
import { A2AAgent, Input, Run, Skill, TaskRejectedError, type SkillRun } from 'nest-a2a';
import { z } from 'zod';
import { MANAGER_SCOPE } from '../tokens.js';
import { Bank } from './bank.js';
import { ComplianceAgent } from './compliance.agent.js';
import { InvoiceDto, Receipt, type Sum } from './invoice.dto.js';
import { Ledger } from './ledger.js';

const DAY = 24 * 3600_000;
const LARGE_AMOUNT = 10_000;

@A2AAgent({ id: 'invoice', name: 'Invoice', description: 'Pays invoices when they are due.' })
export class InvoiceAgent {
  private readonly mail = new Logger('Mail');

  constructor(
    private readonly ledger: Ledger,
    private readonly bank: Bank,
  ) {}

  @Skill({
    description: 'Books an invoice, pays it on its due date, and waits for the bank to confirm.',
    examples: ['{ "number": "R-1", "supplier": "Acme", "amount": 900, "due": "2030-01-31" }'],
    concurrency: { limit: 5, per: 'tenant' },
  })
  async pay(@Input() invoice: InvoiceDto, @Run() run: SkillRun): Promise<Receipt> {
    await run.label({ invoice: invoice.number });
    await this.book(run, 'book', invoice);
    const check = await run.delegate('check', ComplianceAgent, invoice);
    if (check.finishReason !== 'stop') throw new TaskRejectedError(check.statusText);

    const amount =
      invoice.amount > LARGE_AMOUNT ? await this.signOff(run, invoice, check.text) : invoice.amount;
    if (amount < invoice.amount)
      await this.book(run, 'reduce', { number: invoice.number, amount: amount - invoice.amount });

    await run.sleep('due', new Date(invoice.due));
    await run.step('transfer', ({ idempotencyKey }) =>
      this.bank.transfer({ number: invoice.number, amount }, run.taskId, idempotencyKey),
    );
    return run.waitForSignal('settled', { schema: Receipt, expiresInMs: 3 * DAY });
  }

  /** Two managers must agree on an amount. Either may lower it, and the other then votes again. */
  private async signOff(run: SkillRun, invoice: InvoiceDto, compliance: string): Promise<number> {
    const { number, supplier, amount, due } = invoice;
    const { approved, data } = await run.approval('sign-off', {
      prompt: `Pay ${supplier}'s invoice ${number} for €${amount}?`,
      payload: { number, supplier, amount, due, compliance },
      schema: z.object({
        amount: z.int().min(1).max(amount).describe('In whole euros. You may lower it.'),
      }),
      approvers: { scopes: [MANAGER_SCOPE] },
      count: 2,
      remindAfterMs: [DAY],
      notify: ({ url }) => this.mail.log(`To the managers: please decide at ${url}`),
    });
    if (!approved) throw new TaskRejectedError('The invoice was declined.');
    return data.amount;
  }

  /** An entry in the ledger, which is reversed if the task does not complete. */
  private async book(run: SkillRun, name: string, entry: Sum): Promise<void> {
    await run.transaction(name, (manager) => this.ledger.book(manager, entry), {
      undo: (manager, { result }) => this.ledger.reverse(manager, result),
    });
  }
}
