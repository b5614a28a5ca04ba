import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { unavailable } from '../../src/lib/unavailable.js';
import { Database } from '../../src/store/connection/database.js';
import { startApp } from '../support/app.js';

describe('when pg-boss cannot refresh its list of queues, as it does every minute', () => {
  let server, refresh;
  beforeAll(async () => {
    const intervals = jest.spyOn(globalThis, 'setInterval');
    server = await startApp();
    [refresh] = intervals.mock.calls.find(([chore]) => String(chore).includes('onCacheQueues'));
    intervals.mockRestore();
  });
  afterEach(() => void jest.restoreAllMocks());
  afterAll(() => server.close());

  async function loggedAfter(error) {
    const before = server.logs.length;
    jest.spyOn(server.app.get(Database), 'query').mockRejectedValueOnce(error);
    await refresh();
    return server.logs.slice(before);
  }

  test('an outage is not logged as an error of the jobs', async () => {
    expect(await loggedAfter(unavailable('The database is away.'))).toEqual([]);
  });

  test('any other cause is logged', async () => {
    expect(await loggedAfter(new Error('Permission denied.'))).toHaveLength(1);
  });
});
