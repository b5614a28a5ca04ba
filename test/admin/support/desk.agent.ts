import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { IsBoolean, IsOptional, IsString, MaxLength } from 'class-validator';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { z } from 'zod';

class Approval {
  @IsBoolean() approved: boolean;
  @IsOptional() @IsString() @MaxLength(40) note?: string;
}

const Seating = z.object({
  cabin: z.enum(['economy', 'business']),
  seats: z.int().min(1).describe('How many people travel.'),
  windowSeat: z.boolean().optional(),
  meals: z.array(z.string()).optional(),
  contact: z.object({ name: z.string(), phone: z.string() }).optional(),
});

/** `<task id> <step>` for each time that a step ran in this process. */
export const stepRuns: string[] = [];

@A2AAgent({ id: 'booking', name: 'Booking', description: 'Books flights.', default: true })
export class BookingAgent {
  @Skill({ description: 'Repeats.', default: true }) echo(@Input() text: string) {
    return text;
  }

  @Skill({ description: 'Books once approved.' }) async book(@Input() to: string, @Run() run) {
    const offer = await run.step('search', () => ({ flight: 'AF 1681', to, fare: '€412.00' }));
    const { approved, note } = await run.suspend('confirm', {
      prompt: `Book ${offer.flight} to ${to} for ${offer.fare}?`,
      payload: offer,
      schema: Approval,
    });
    return { approved, note, by: run.answeredBy.id };
  }

  @Skill({ description: 'Asks for details.' }) seat(@Run() run) {
    return run.suspend('seating', { prompt: 'How will the party sit?', schema: Seating });
  }

  @Skill({ description: 'Asks twice.' }) async interview(@Run() run) {
    const first = await run.suspend('first', { prompt: 'First?' });
    return [first, await run.suspend('second', { prompt: 'Second?' })];
  }

  @Skill({ description: 'Needs a key.' }) async login(@Run() run) {
    const schema = z.object({ apiKey: z.string() });
    const { apiKey } = await run.requireAuth('key', { prompt: 'Sign in to the airline.', schema });
    return `A key of ${apiKey.length} characters`;
  }

  @Skill({ description: 'Fails the first time.' }) async pay(@Run() run) {
    await run.step('reserve', () => {
      stepRuns.push(`${run.taskId} reserve`);
      return { seat: '14C' };
    });
    return run.step('charge', () => {
      const isFirst = !stepRuns.includes(`${run.taskId} charge`);
      stepRuns.push(`${run.taskId} charge`);
      if (isFirst) throw new Error('The card gateway answered 502.');
      return 'Paid.';
    });
  }

  @Skill({ description: 'Works until it is stopped.' }) async hold(@Run() run) {
    await once(run.signal, 'abort');
  }

  @Skill({ description: 'Streams until it is stopped.' }) async *ticker() {
    for (;;) yield await sleep(1, 'tick ');
  }
}

@A2AAgent({ id: 'refunds', name: 'Refunds', description: 'Gives money back.' })
export class RefundsAgent {
  @Skill({
    description: 'Refunds an order.',
    requireApproval: { prompt: 'Refund this order?', approverScopes: ['finance'] },
  })
  refund(@Input() order: string) {
    return `Refunded ${order}`;
  }
}

export const AGENTS = [BookingAgent, RefundsAgent];
