import { afterEach, expect, jest, test } from '@jest/globals';
import { Housekeeping } from '../../src/scheduler/housekeeping.js';
import { RunDispatcher } from '../../src/scheduler/run-dispatcher.js';
import { startReceiver, withWebhook } from '../admin/support/admin.js';
import { HOUR } from '../support/rig.js';
import { startScripts } from '../support/scripts.js';
import { describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';

const realNow = Date.now;
const setOff = (ms) => jest.spyOn(Date, 'now').mockImplementation(() => realNow() + ms);
const minutesOff = (time) => Math.abs(new Date(time).getTime() - realNow()) / 60_000;

afterEach(() => void jest.restoreAllMocks());

describeOnPostgres('a replica whose clock is an hour off', () => {
  const options = { retention: { maxAgeMs: HOUR / 2 } };

  test.each([HOUR, -HOUR])(
    "by %d ms stores the database's times, also after a jump, and retention waits",
    async (offMs) => {
      setOff(offMs);
      const receiver = await startReceiver();
      const app = await startScripts({ options });
      try {
        const hook = withWebhook({ url: receiver.url });
        const first = await app.send((run) => run.sleep('nap', 1), hook);
        await until(() => receiver.requests.length);
        expect(minutesOff(first.status.timestamp)).toBeLessThan(10);

        // These two read the database's clock, so the replica cannot notice that its own has jumped.
        const housekeeping = app.app.get(Housekeeping);
        await Promise.all([housekeeping.stop(), app.app.get(RunDispatcher).stop()]);
        setOff(2 * offMs);
        const second = await app.send(() => 1);
        expect(minutesOff(second.status.timestamp)).toBeGreaterThan(50);

        housekeeping.start();
        await housekeeping.stop();
        for (const task of [first, second])
          expect(minutesOff((await app.row(task)).updated_at)).toBeLessThan(10);
      } finally {
        await Promise.all([app.close(), receiver.close()]);
      }
    },
  );
});
