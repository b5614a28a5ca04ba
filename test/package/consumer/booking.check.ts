// A test as a user would write it. Only the installed apps' own Jest runs it.
import { expect, it } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { AgentTester } from 'nest-a2a/testing';
import { BookingAgent } from '../../../examples/booking/booking.agent.js';
import { FlightsService } from '../../../examples/booking/flights.service.js';

/** Set by Jest's `globals`. Without it the tester uses its embedded database. */
const { DATABASE_URL: url } = globalThis as { DATABASE_URL?: string };

it('books a flight after a restart', async () => {
  const providers = [BookingAgent, FlightsService];
  const tester = await AgentTester.start(
    (a2a) => Test.createTestingModule({ imports: [a2a], providers }).compile(),
    url ? { database: { url } } : {},
  );
  try {
    const paused = await tester.send({ to: 'Paris' });
    await tester.restart();
    expect((await tester.answer(paused, { approved: true })).data).toMatchObject({ to: 'Paris' });
  } finally {
    await tester.close();
  }
}, 120_000);
