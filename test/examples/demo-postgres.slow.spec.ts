import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import { startDemo } from './support/demo.js';

describeOnPostgres('the demo on Postgres', () => {
  let demo;
  beforeAll(async () => {
    demo = await startDemo('postgres');
  });
  afterAll(() => demo?.destroy());

  /** The process's output may arrive after its reply. */
  async function expectOneSearchAndOneBooking(offer) {
    await until(() => demo.airlineCalls('Booked', offer));
    expect(['Offered', 'Booked'].map((verb) => demo.airlineCalls(verb, offer))).toEqual([1, 1]);
  }

  it('keeps a paused task and its token through kill -9, and searches once', async () => {
    const paused = await demo.agent('booking').send({ to: 'Paris' });
    const offer = questionOf(paused).suspendPayload;
    await demo.restart('SIGKILL');

    const done = await demo.agent('booking').answer(paused, { approved: true });
    expect(stateOf(done)).toBe('COMPLETED');
    expect(outputsOf(done)).toMatchObject([offer]);
    await expectOneSearchAndOneBooking(offer);
  });

  it('books once when the supervisor is killed while the booking waits for approval', async () => {
    const bookings = async () => (await demo.agent('booking').call('ListTasks', {})).totalSize;
    const before = await bookings();
    const paused = await demo.agent('travel').send('Plan a trip to Rome');
    expect(statusText(paused)).toMatch(/^Book NA\d+ to Rome/);
    const offer = questionOf(paused).suspendPayload;
    await demo.restart('SIGKILL');

    const done = await demo.agent('travel').answer(paused, 'yes');
    expect(stateOf(done)).toBe('COMPLETED');
    expect(outputsOf(done)).toEqual([
      expect.stringMatching(/^The weekend in Rome\n(.+\n){3}$/),
      expect.stringContaining(`Booked ${offer.flight} to Rome`),
    ]);
    expect(await bookings()).toBe(before + 1);
    await expectOneSearchAndOneBooking(offer);
  });

  it("rejects the supervisor's task when the fare is declined", async () => {
    const travel = demo.agent('travel');
    const done = await travel.answer(await travel.send('Plan a trip to Lisbon'), 'no');
    expect([stateOf(done), statusText(done)]).toEqual(['REJECTED', 'The fare was declined.']);
  });

  it('shuts down cleanly on SIGTERM', async () => {
    expect(await demo.stop('SIGTERM')).toEqual([0, null]);
  });
});
