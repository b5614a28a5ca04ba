import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { until } from '../support/until.js';
import { outputsOf, stateOf } from '../support/wire.js';
import { startScripts } from '../support/scripts.js';

class Declined extends Error {
  constructor(readonly card: { last4: string }) {
    super('Declined');
  }
}

let app;
beforeAll(async () => {
  app = await startScripts({ options: { errors: [Declined] } });
});
afterAll(() => app.close());

const rich = () => ({
  prices: new Map([['a', new Set([1n, NaN])]]),
  bytes: [Buffer.from('hi'), new Float32Array([1.5])],
  limit: -Infinity,
});

/** What `call` gives or throws on the first run, and on a replay after a pause. */
async function onBothRuns(call) {
  const seen: any[] = [];
  const task = await app.send(async (run) => {
    seen.push(await call(run).catch((error) => error));
    await run.suspend('pause', { prompt: 'Go on?' });
  });
  await app.unloaded(task);
  expect(stateOf(await app.caller.answer(task, 'Yes'))).toBe('COMPLETED');
  expect(seen.length).toBeGreaterThan(1);
  return seen;
}

describe.each(['step', 'transaction'])('run.%s', (method) => {
  test('gives back what JSON would lose', async () => {
    for (const value of await onBothRuns((run) => run[method]('read', rich)))
      expect(value).toStrictEqual(rich());
  });

  test('gives back an error that was returned', async () => {
    const work = () => ({ error: new Declined({ last4: '4242' }), at: new Date(0) });
    for (const { error, at } of await onBothRuns((run) => run[method]('read', work))) {
      expect(error).toBeInstanceOf(Declined);
      expect([error.card, at]).toEqual([{ last4: '4242' }, '1970-01-01T00:00:00.000Z']);
    }
  });

  test('fails, naming the path, for what cannot be kept', async () => {
    const work = () => ({ rows: [Promise.resolve()] });
    for (const { message } of await onBothRuns((run) => run[method]('read', work)))
      expect(message).toMatch(/"read" has a Promise at rows\[0\]/);
  });

  test('throws a listed error with its class and its fields', async () => {
    const work = () => Promise.reject(new Declined({ last4: '4242' }));
    for (const error of await onBothRuns((run) => run[method]('pay', work))) {
      expect(error).toBeInstanceOf(Declined);
      expect(error.card).toEqual({ last4: '4242' });
    }
  });

  test('throws any other with its cause and its fields of primitive type', async () => {
    const cause = Object.assign(new Error('Refused'), { port: 443, config: { token: 'secret' } });
    const work = () => Promise.reject(Object.assign(new Error('No', { cause }), { order: 7 }));
    for (const error of await onBothRuns((run) => run[method]('pay', work))) {
      expect(error).toMatchObject({ message: 'No', order: 7 });
      expect(error.cause).toMatchObject({ message: 'Refused', port: 443 });
      expect(error.cause.config).toBeUndefined();
    }
  });

  test('gives its undo the same result', async () => {
    let result;
    await app.send(async (run) => {
      await run[method]('hold', rich, { undo: (...args) => void (result = args.at(-1).result) });
      throw new Error('Later');
    });
    expect(await until(() => result)).toStrictEqual(rich());
  });
});

test('an operator is shown a readable result, and no credentials of an error', async () => {
  const task = await app.send(async (run) => {
    await run.step('read', () => new Map([['apples', 3n]]));
    throw Object.assign(new Error('Refused'), { config: { token: 'top-secret' } });
  });
  const shown = JSON.stringify(await app.events(task));
  expect(shown).toContain('[["apples","3"]]');
  expect(shown).not.toContain('top-secret');
});

describe('what JSON would lose is refused', () => {
  test("in a skill's return value", async () => {
    const task = await app.send(() => ({ prices: new Map() }));
    expect(stateOf(task)).toBe('FAILED');
    expect(JSON.stringify(await app.events(task))).toContain('a Map at prices');
  });

  const data = { prices: new Map() };
  const messageOf = async (call) =>
    outputsOf(await app.send((run) => call(run).catch(({ message }) => message)))[0];

  test.each<[string, (run) => Promise<unknown>]>([
    ['an artifact', async (run) => run.artifact({ parts: [{ data }] })],
    ['a payload', async (run) => run.suspend('ask', { prompt: 'Pay?', payload: data })],
    ["a delegation's input", async (run) => run.delegate('ask', 'script', data)],
  ])('in %s', async (_, call) => {
    expect(await messageOf(call)).toMatch(/a Map at \S*prices/);
  });

  test('in a signal, and in a message that the app sends', async () => {
    const task = await app.start((run) => run.waitForSignal('paid'));
    await expect(app.tasks.signal(task.id, 'paid', data)).rejects.toThrow('a Map at prices');
    const options = { agent: 'script', caller: { id: 'app' }, data };
    await expect(app.tasks.start(options)).rejects.toThrow('a Map at prices');
  });
});
