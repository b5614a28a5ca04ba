import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { useRig } from '../support/rig.js';

const rig = useRig();
const schema = z.object({ amount: z.number(), terms: z.any().default({ kind: 'timer' }) });
const post = async ({ id }, data) =>
  (await rig.admin.post(`tasks/${id}/signal`, { topic: 'paid', id: 'bank-1', data })).body.signal;

async function waiting() {
  const task = await rig.start(async (run) => (await run.waitForSignal('paid', { schema })).amount);
  await rig.logs(task, 'waiting');
  await rig.unloaded(task);
  return task;
}

test("a task's detail has the schema of its wait, which no list or filter sees", async () => {
  const task = await waiting();
  const { waits } = await rig.detail(task);
  expect(waits[0].schema).toMatchObject({ properties: { amount: { type: 'number' } } });
  const { items } = await rig.admin.get(`tasks?search=${task.id}`);
  expect(items[0].waits).toEqual([{ name: 'paid', kind: 'signal', topic: 'paid' }]);
  expect((await rig.admin.get('tasks?waitsFor=timer')).items).toEqual([]);
});

test('the reply says whether a signal was stored, corrected one that was passed over, or was dropped', async () => {
  const task = await waiting();
  const first = await post(task, { amount: '5' });
  await rig.logs(task, 'passed');
  expect(await rig.events(task)).toContainEqual(
    expect.objectContaining({ kind: 'passed', signalId: first.id }),
  );
  const later = [
    await post(task, { amount: '5' }),
    await post(task, { amount: 5 }),
    await post(task, { amount: 6 }),
  ];
  expect([first, ...later].map(({ outcome }) => outcome)).toEqual([
    'stored',
    'repeated',
    'corrected',
    'repeated',
  ]);
  expect(await rig.resultOf(task)).toBe(5);
  expect((await rig.admin.get(`tasks/${task.id}/signals`)).items).toEqual([]);
  const { items } = await rig.admin.get(`audit?taskId=${task.id.slice(-8).toUpperCase()}`);
  expect(items.map(({ details }) => details.corrected)).toEqual([true, undefined]);
});

test("the sender's own signal is taken once, after an operator's wrong one under its id", async () => {
  const task = await rig.start(async (run) => {
    const { amount } = await run.waitForSignal('paid', { schema });
    return [amount, await run.waitForSignal('more', { topic: 'paid' })];
  });
  await post(task, 'five');
  await rig.logs(task, 'passed');
  const send = () => rig.tasks.signal(task.id, 'paid', { amount: 5 }, { id: 'bank-1' });
  await Promise.all([send(), send(), send()]);
  await rig.tasks.signal(task.id, 'paid', 'last');
  expect(await rig.resultOf(task)).toEqual([5, 'last']);
});

test('a correction that comes after the end is still only a repeat', async () => {
  const task = await waiting();
  await post(task, 'five');
  await rig.logs(task, 'passed');
  await rig.tasks.cancel(task.id);
  expect(await post(task, { amount: 5 })).toEqual({ outcome: 'repeated' });
});
