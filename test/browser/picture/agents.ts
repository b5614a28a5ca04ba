import { A2AAgent, Run, Skill } from 'nest-a2a';
import { z } from 'zod';

/** What the scene changes between its tasks, as a deploy would. */
export const world = { bookingStep: 'book' };

const DAY_MS = 86_400_000;
const LINES = [
  { item: 'Turbine blades', quantity: 12, unitPrice: 98_400.5, delivery: '2027-02-01' },
  { item: 'Sensors', quantity: 240, unitPrice: 224.007, delivery: '2027-02-15' },
];

@A2AAgent({ id: 'invoices', name: 'Invoices', description: 'Pays invoices.' })
export class InvoicesAgent {
  @Skill({ description: 'Pays an invoice.', default: true }) async pay(@Run() run) {
    await run.label({ invoice: run.text });
    await run.step('read', () => ({ amount: 1_234_567.89 }));
    await run.step('check supplier', () => 'listed');
    await run.approval('sign-off', {
      prompt: `Pay invoice ${run.text} to Acme?`,
      payload: { amount: 1_234_567.89, currency: 'EUR', due: '2027-01-28', lines: LINES },
      approvers: { ids: ['manager-1', 'manager-2'] },
    });
    await run.step(world.bookingStep, () => ({ entry: 7 }));
    const schema = z.object({ amount: z.number(), reference: z.string() });
    await run.race('payment', {
      paid: () => run.waitForSignal('settled', { schema }),
      late: () => run.sleep('due', 30 * DAY_MS),
    });
    return run.step('send receipt', () => 'Paid.');
  }

  @Skill({ description: 'Writes to a supplier.', onError: 'block' }) remind(@Run() run) {
    return run.step('write letter', () => {
      throw new TypeError('The template "reminder-2" has no field "dueDate".');
    });
  }

  @Skill({ description: 'Sends a refund.' }) refund() {
    return 'Refunded.';
  }
}

@A2AAgent({ id: 'booking', name: 'Booking', description: 'Books flights.' })
export class BookingAgent {
  @Skill({ description: 'Charges a card.', default: true }) async charge(@Run() run) {
    await run.step('reserve', () => ({ seat: '14C' }));
    return run.step('charge card', () => {
      throw new Error('The card gateway answered HTTP 502.');
    });
  }

  @Skill({ description: 'Books once approved.' }) book(@Run() run) {
    return run.suspend('confirm', {
      prompt: run.text,
      payload: { flight: 'NA827', leaves: '2027-03-01T08:30:00Z', price: 393 },
      schema: z.object({ approved: z.boolean(), seats: z.int().min(1).default(1) }),
    });
  }
}
