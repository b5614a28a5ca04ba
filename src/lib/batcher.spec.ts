import { expect, test } from '@jest/globals';
import { Batcher } from './batcher.js';
import { deferred } from './deferred.js';

test('later items pass a stalled batch, whose failure is then its own', async () => {
  const [started, stalled] = [deferred(), deferred()];
  const batcher = new Batcher<string, string>(
    async (items) => {
      if (!items.includes('stalls')) return items;
      started.resolve();
      await stalled.promise;
      throw new Error('Silent.');
    },
    { weight: () => 0, failsAll: () => true },
  );
  const first = batcher.add('stalls');
  await started.promise;
  expect(await batcher.add('passes')).toBe('passes');

  const queued = batcher.add('queued');
  stalled.resolve();
  await expect(first).rejects.toThrow('Silent.');
  expect(await queued).toBe('queued');
});

test('a full batch leaves before the results of the one ahead are given', async () => {
  const happened = [];
  const [started, answered] = [deferred(), deferred()];
  const batcher = new Batcher<number, number>(
    async (items) => {
      happened.push(`sent ${items.join('')}`);
      started.resolve();
      await answered.promise;
      return items;
    },
    { weight: () => 0, failsAll: () => true },
  );
  const first = batcher.add(0).then(() => happened.push('given 0'));
  await started.promise;
  const later = [1, 2, 3, 4, 5, 6, 7, 8].map((item) => batcher.add(item));
  answered.resolve();
  await first;
  expect(await Promise.all(later)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(happened).toEqual(['sent 0', 'sent 12345678', 'given 0']);
});
