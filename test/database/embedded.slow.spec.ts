import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { untilState } from '../support/until.js';
import { outputsOf } from '../support/wire.js';
import { Cluster } from '../support/replicas/cluster.js';

const cluster = new Cluster(undefined, { runs: { leaseMs: 2000 } });
const start = (name) => cluster.start(name, { database: { embedded: join(cluster.folder, 'db') } });
afterAll(() => cluster.stop());

test('an embedded folder refuses a second process, and loses nothing when the first is killed', async () => {
  const first = await start('first');
  const paused = await first.send('', { skill: 'ask' });
  const running = await first.start('', { skill: 'steps' });
  await expect(start('second')).rejects.toThrow(/is in use by another process/);
  await cluster.reached(running, 'two@first');

  await first.stop('SIGKILL');
  const third = await start('third');
  expect(outputsOf(await third.answer(paused, 'yes'))).toEqual([{ answer: 'yes' }]);
  expect(cluster.trail(paused)).toEqual(['quote@first', 'pay@third']);
  cluster.open(running);
  const done = await untilState(third, running.id, 'COMPLETED');
  expect(outputsOf(done)).toEqual([{ by: ['first', 'third', 'third'], attempt: 2 }]);
});
