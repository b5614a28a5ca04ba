import { A2AAgent, Input, Run, Skill, TaskFailedError, type SkillRun } from 'nest-a2a';
import { z } from 'zod';
import { hold } from './helpers.js';

const approval = z.object({ approved: z.boolean() });

@A2AAgent({ id: 'desk', name: 'Travel desk', description: 'Books trips.' })
export class DeskAgent {
  @Skill({ description: 'Counts, and for "slow" waits half way.', default: true })
  async *count(@Input() text: string) {
    const held = hold.current;
    yield 'one ';
    if (text === 'slow') await held.opened;
    yield 'two ';
    yield 'three';
  }

  @Skill({ description: 'Asks twice.' })
  async book(@Run() run: SkillRun) {
    const flight = await run.suspend('flight', {
      prompt: 'Fly?',
      payload: { fare: 120 },
      schema: approval,
    });
    const hotel = await run.suspend('hotel', { prompt: 'Stay?', schema: approval });
    return { flight: flight.approved, hotel: hotel.approved };
  }

  @Skill({ description: 'Needs a key.' })
  async unlock(@Run() run: SkillRun) {
    const { key } = await run.requireAuth<any>('key', { prompt: 'Sign in.' });
    return `Opened with ${key.length} characters.`;
  }

  @Skill({ description: 'Fails.' })
  fail() {
    throw new TaskFailedError('No seats.');
  }

  @Skill({ description: 'Replies.', reply: 'message' })
  greet() {
    return 'Hello back.';
  }

  @Skill({ description: 'Is for members.', extendedCardOnly: true })
  lounge() {}
}

/** The module's `auth` under which the token `ann` is a caller. */
export const auth = { verify: (token: string) => (token === 'ann' ? { id: 'ann' } : undefined) };
