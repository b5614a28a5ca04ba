import {
  A2AAgent,
  Input,
  Run,
  Skill,
  SkillRouter,
  TaskRejectedError,
  type Message,
  type SkillRun,
} from 'nest-a2a';
import { cityOf } from '../cities.js';
import { ApprovalDto, TripDto } from './booking.dto.js';
import { FlightsService, type Ticket } from './flights.service.js';

@A2AAgent({
  id: 'booking',
  name: 'Booking',
  description: 'Finds and books flights.',
  default: true,
})
export class BookingAgent {
  constructor(private readonly flights: FlightsService) {}

  @Skill({
    description: 'Books a flight once a person approves the fare.',
    examples: ['{ "to": "Paris" }'],
  })
  async book(@Input() trip: TripDto, @Run() run: SkillRun): Promise<Ticket> {
    const offer = await run.step('search', () => this.flights.cheapest(trip));
    const { approved } = await run.suspend('confirm', {
      prompt: `Book ${offer.flight} to ${offer.to} for ${offer.price}?`,
      payload: offer,
      schema: ApprovalDto,
    });
    if (!approved) throw new TaskRejectedError('The fare was declined.');
    return run.step('pay', ({ idempotencyKey }) => this.flights.book(offer, idempotencyKey));
  }

  @Skill({
    description: 'Books a flight that is asked for in plain words.',
    examples: ['Book a flight to Paris'],
  })
  async chat(@Run() run: SkillRun): Promise<string> {
    const { flight, to, price, reference } = await this.book({ to: await cityOf(run) }, run);
    return `Booked ${flight} to ${to} for ${price}. Your reference is ${reference}.`;
  }

  /** Programs send JSON, and people send words. */
  @SkillRouter()
  route({ parts }: Message): string {
    const isJson = parts.some(({ data, text }) => data !== undefined || /^\s*\{/.test(text ?? ''));
    return isJson ? 'book' : 'chat';
  }
}
