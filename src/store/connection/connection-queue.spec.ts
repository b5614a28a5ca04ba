import { expect, test } from '@jest/globals';
import { ConnectionQueue } from './connection-queue.js';

test('an urgent statement gets the next connection, and one that waits too long gives up', async () => {
  const queue = new ConnectionQueue(1, 50);
  expect(queue.enter(false)).toBeUndefined();
  const [ordinary, urgent] = [queue.enter(false), queue.enter(true)];
  queue.leave();
  await urgent;
  await expect(ordinary).rejects.toThrow('timeout exceeded');
  queue.leave();
  expect(queue.enter(false)).toBeUndefined();
});
