import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { describeOnPostgres } from '../support/database.js';
import { until, untilState } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';
import { startDemo } from './support/demo.js';

describeOnPostgres("the demo's invoice agent", () => {
  let demo, agent;
  beforeAll(async () => {
    demo = await startDemo('postgres');
    agent = demo.agent('invoice');
  });
  afterAll(() => demo?.destroy());

  const invoice = (number, fields = {}) => ({
    number,
    supplier: 'Acme',
    amount: 900,
    due: '2020-01-01',
    ...fields,
  });
  const count = (line) => demo.output().split(line).length - 1;
  const post = (path, body, token?) =>
    fetch(`${demo.origin}/api/${path}`, {
      method: 'POST',
      headers: {
        'Content-Type': 'application/json',
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(body),
    });
  const waitsFor = ({ id }, name) =>
    until(async () => {
      const { items } = await (await demo.admin(`tasks/${id}/events`)).json();
      return items.some(({ wait }) => wait?.name === name);
    });

  it('goes on after a kill -9 during each wait, and books and pays once', async () => {
    const task = await agent.start(invoice('R-1', { due: new Date(Date.now() + 6000).toJSON() }));
    await waitsFor(task, 'check');
    await demo.restart('SIGKILL');
    await waitsFor(task, 'settled');
    await demo.restart('SIGKILL');

    const settle = () => post('bank/settled', { reference: task.id, transfer: 'T-1' });
    expect((await settle()).status).toBe(204);
    expect(outputsOf(await untilState(agent, task.id, 'COMPLETED', 60_000))).toEqual([
      { transfer: 'T-1' },
    ]);
    expect((await settle()).status).toBe(204);
    expect([count('Booking 900 for R-1'), count('Transferring 900 for R-1')]).toEqual([1, 1]);
  }, 240_000);

  it('takes an invoice that compliance rejects off the books', async () => {
    const task = await agent.send(invoice('R-2', { supplier: 'Shady Ltd' }));
    expect([stateOf(task), statusText(task)]).toEqual([
      'REJECTED',
      'Shady Ltd is a blocked supplier.',
    ]);
    await until(() => count('Reversing 900 for R-2'));
  });

  it('pays a large amount only once both printed managers agree on it, and never more than was billed', async () => {
    const task = await agent.send(invoice('R-3', { amount: 25_000 }));
    const { approvalId } = task.status.message.parts.find(({ data }) => data).data;
    const [first, second] = [...demo.welcome.matchAll(/manager's token: (\S+)/g)].map(
      ([, token]) => token,
    );
    const vote = async (token, amount) =>
      (await post(`a2a-approvals/${approvalId}`, { approved: true, data: { amount } }, token))
        .status;
    expect(await vote(first, 25_001)).toBe(400);
    expect([await vote(first, 25_000), await vote(second, 20_000)]).toEqual([200, 200]);
    expect(stateOf(await agent.get(task.id))).toBe('AUTH_REQUIRED');
    await vote(first, 20_000);
    await until(() => count('Transferring 20000 for R-3'));
    expect([count('Booking 25000 for R-3'), count('Booking -5000 for R-3')]).toEqual([1, 1]);
    expect((await fetch(/Approvals: (\S+)/.exec(demo.welcome)[1])).status).toBe(200);
  });
});
