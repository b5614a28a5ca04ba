import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { TaskFailedError } from 'nest-a2a';
import { DataSource, EntitySchema } from 'typeorm';
import { deferred } from '../../src/lib/deferred.js';
import { derivedId } from '../../src/lib/ids.js';
import { Database } from '../../src/store/connection/database.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';
import { fail, notebook, script, startScripts } from '../support/scripts.js';

const DAY = 24 * 3600_000;
const store = freshStore();
const Entry = new EntitySchema<any>({
  name: 'entry',
  schema: store.schema,
  columns: {
    id: { type: 'int', primary: true, generated: true },
    task: { type: 'text' },
    amount: { type: 'int' },
  },
});

let app, caller, source;
beforeAll(async () => {
  app = await startScripts({
    options: {
      ...store,
      limits: { outputBytes: 100_000 },
      runs: { replayGraceMs: 3000 },
      database: { ...store.database, entities: [Entry], synchronize: true },
    },
  });
  ({ caller } = app);
  source = await app.app.get(Database).app();
});
afterAll(() => app.close());

const cancel = ({ id }) => caller.call('CancelTask', { id });
const undone = (task, state = 'done') => until(async () => (await app.row(task)).undo === state);
const amountsOf = async ({ id }) =>
  (await app.sql('SELECT amount FROM $schema.entry WHERE task = $1 ORDER BY id', [id])).map(
    ({ amount }) => amount,
  );
const book = (run, amount) => (manager) => manager.save(Entry, { task: run.taskId, amount });

describe('a transaction', () => {
  test('commits once, with the entities of the options, over any number of replays', async () => {
    const task = await app.send(async (run) => {
      const { amount } = await run.transaction('book', book(run, 5));
      await run.suspend('q', { prompt: 'Q' });
      return amount;
    });
    expect([outputsOf(await caller.answer(task, 'x')), await amountsOf(task)]).toEqual([[5], [5]]);
  });

  test('says where an entity that it does not know belongs', async () => {
    const task = await app.send((run) =>
      run.transaction('book', (manager) => manager.find('other')).catch(({ message }) => message),
    );
    expect(outputsOf(task)[0]).toMatch(/No metadata for "other".*database\.entities/);
  });

  test('whose result is past the limit on output fails the task, and is undone', async () => {
    const task = await app.send((run) =>
      run.transaction('book', (manager) => book(run, 5)(manager).then(() => 'x'.repeat(100_000)), {
        undo: book(run, -5),
      }),
    );
    await undone(task);
    expect([stateOf(task), await amountsOf(task)]).toEqual(['FAILED', [5, -5]]);
  });

  test('runs again if a run closed it and stopped before it had logged the failure', async () => {
    const task = await app.send(async (run) => {
      await run.suspend('q', { prompt: 'Q' });
      await run.transaction('book', book(run, 5));
    });
    const key = derivedId(task.id, 'book', 'receipt', 0);
    await app.sql('INSERT INTO $schema.receipt VALUES ($1, $2, NULL)', [task.id, key]);
    expect(stateOf(await caller.answer(task, 'x'))).toBe('COMPLETED');
    expect(await amountsOf(task)).toEqual([5]);
  });

  test("rolls back each try that fails, and runs again on an operator's retry", async () => {
    let tries = 0;
    const flaky = (run) => async (manager) => {
      await book(run, ++tries)(manager);
      if (tries < 3) throw new Error('Busy.');
    };
    const task = await app.send((run) =>
      run.transaction('book', flaky(run), { retries: 1, backoffMs: 1 }),
    );
    expect([stateOf(task), await amountsOf(task)]).toEqual(['FAILED', []]);
    await app.admin.post(`tasks/${task.id}/retry`);
    await app.reaches(task, 'COMPLETED');
    expect(await amountsOf(task)).toEqual([3]);
  });

  test.each([
    ['calls run', (run) => run.progress('x'), /cannot be called inside "book"/],
    ['gives what cannot be stored', () => ({ page: new ReadableStream() }), /"book".*page/],
  ])('that %s commits nothing', async (_name, rest, problem) => {
    const task = await app.send((run) =>
      run
        .transaction('book', (manager) => book(run, 1)(manager).then(() => rest(run)))
        .catch((error) => error.message),
    );
    expect(outputsOf(task)[0]).toMatch(problem);
    expect(await amountsOf(task)).toEqual([]);
  });

  test("of the app's starts a task and sends a signal if and only if it commits", async () => {
    const owner = { id: 'caller', claims: { iss: 'https://issuer.test' } };
    const text = script((run) => run.waitForSignal('go'));
    const rolledBack = (work) =>
      source.transaction((manager) => work(manager).then(fail('No.'))).catch(() => {});
    let ghost;
    await rolledBack(async (transaction) => (ghost = await app.tasks.start({ text, transaction })));
    await expect(app.tasks.get(ghost.id)).rejects.toMatchObject({ status: 404 });

    const task = await source.transaction((transaction) =>
      app.tasks.start({ text, caller: owner, transaction }),
    );
    await app.reaches(task, 'WORKING');
    await app.unloaded(task);
    await rolledBack((transaction) => app.tasks.signal(task.id, 'go', 'lost', { transaction }));
    await source.transaction((transaction) =>
      app.tasks.signal(task.id, 'go', 'sent', { transaction }),
    );
    expect(outputsOf(await app.reaches(task, 'COMPLETED'))).toEqual(['sent']);
  });
});

describeOnPostgres('on a server', () => {
  test('a slow transaction stalls no other task, even one that it signals', async () => {
    const [inside, gate] = [deferred(), deferred()];
    const other = await app.start((run) =>
      run.waitForSignal('a').then(() => run.waitForSignal('b')),
    );
    const slow = await app.start((run) =>
      run.transaction('slow', async (transaction) => {
        await app.tasks.signal(other.id, 'b', 'late', { transaction });
        inside.resolve();
        await gate.promise;
      }),
    );
    await inside.promise;
    await app.tasks.signal(other.id, 'a');
    await until(async () => (await app.events(other)).some(({ kind }) => kind === 'resolved'));
    expect(stateOf(await app.send(() => 'quick'))).toBe('COMPLETED');
    gate.resolve();
    await app.reaches(slow, 'COMPLETED');
    expect(outputsOf(await app.reaches(other, 'COMPLETED'))).toEqual(['late']);
  });

  test('a transaction whose connection is cut is made again, once', async () => {
    let tries = 0;
    const task = await app.send((run) =>
      run.transaction('book', async (manager) => {
        await book(run, ++tries)(manager);
        if (tries === 1) await manager.query('SELECT pg_terminate_backend(pg_backend_pid())');
      }),
    );
    expect([stateOf(task), await amountsOf(task)]).toEqual(['COMPLETED', [2]]);
  });

  test('a transaction on another database is refused', async () => {
    const url = Object.assign(new URL(databaseUrl), { pathname: '/template1' }).href;
    const other = await new DataSource({ type: 'postgres', url }).initialize();
    const started = other.transaction((transaction) => app.tasks.start({ text: 'x', transaction }));
    await expect(started.finally(() => other.destroy())).rejects.toThrow('another database');
  });
});

describe('undos', () => {
  /** Two steps and a transaction, each with an undo, and then `rest`. */
  const threeSteps = (notes, rest) => async (run) => {
    const undo = ({ result }) => void notes.push(`undo ${result}`);
    await run.step('a', () => 'a', { undo });
    await run.transaction('book', book(run, 5), {
      undo: (manager, { result }) => (notes.push('undo book'), book(run, -result.amount)(manager)),
    });
    await run.step('b', () => 'b', { undo });
    return rest(run);
  };
  const forever = () => new Promise(() => {});

  test.each([
    ['is canceled while it runs', forever, true],
    ['is canceled while it is paused', (run) => run.suspend('q', { prompt: 'Q' }), true],
    ['is canceled while it sleeps', (run) => run.sleep('long', DAY), true],
    ['throws', fail('Down.'), false],
    ['times out', forever, false, 'hurried'],
  ])('run newest first when the task %s', async (...args) => {
    const [, rest, isCanceled, skill] = args as any[];
    const notes = [];
    const task = await app.start(threeSteps(notes, rest), {
      skill: typeof skill === 'string' ? skill : undefined,
    });
    if (isCanceled) {
      await until(async () =>
        (await app.events(task)).some(({ kind, name }) => kind === 'step' && name === 'b'),
      );
      if (rest !== forever) await app.unloaded(task);
      await cancel(task);
    }
    await undone(task);
    const owed = (await app.events(task)).filter(({ kind }) => kind === 'owed').length;
    // On a slow machine the time limit may strike before the last step.
    if (owed === 3) expect(notes.slice(1)).toEqual(['undo book', 'undo a']);
    expect((await amountsOf(task)).reduce((sum, amount) => sum + amount, 0)).toBe(0);
    expect((await app.admin.post(`tasks/${task.id}/retry`)).status).toBe(409);
    await expect(app.tasks.signal(task.id, 'late')).rejects.toMatchObject({ status: 409 });
  });

  test('do not run for a task that completes', async () => {
    const notes = [];
    const task = await app.send(threeSteps(notes, () => 'done'));
    expect([(await app.row(task)).undo, notes]).toEqual([null, []]);
    expect((await app.admin.post(`tasks/${task.id}/undo`)).status).toBe(409);
  });

  test("wait for a step in flight, get its result and key, and add nothing to the caller's stream", async () => {
    const gate = deferred<string>();
    const notes = [];
    const task = await app.start(async (run) => {
      const pay = ({ idempotencyKey }) => (notes.push(idempotencyKey), gate.promise);
      await run.step('pay', pay, {
        undo: ({ result, idempotencyKey }) => notes.push(result, idempotencyKey),
      });
      await run.step('ship', () => notes.push('shipped'));
    });
    await until(() => notes.length);
    expect(stateOf(await cancel(task))).toBe('CANCELED');
    expect((await app.admin.request('DELETE', `tasks/${task.id}`)).status).toBe(409);
    gate.resolve('receipt');
    await undone(task);
    expect(notes).toEqual([notes[0], 'receipt', notes[0]]);
    const replayed = caller.with({ headers: { 'Last-Event-ID': '1' } });
    const events = await (await replayed.stream('SubscribeToTask', { id: task.id })).read();
    expect(events.map(({ result }) => stateOf(result.statusUpdate))).toEqual(['CANCELED']);
  });

  test('wait for a step that is at work with a wait still open inside it', async () => {
    const gate = deferred<string>();
    const notes = [];
    const task = await app.start(async (run) => {
      const pay = async () => {
        await Promise.race([run.sleep('long', DAY), run.sleep('none', 0)]);
        notes.push('paying');
        return gate.promise;
      };
      await Promise.all([
        run.step('pay', pay, { undo: ({ result }) => notes.push(result) }),
        run.step('other', ({ signal }) =>
          once(signal, 'abort').then(() => void notes.push('told')),
        ),
      ]);
    });
    await until(() => notes.length);
    await cancel(task);
    await until(async () => (await app.events(task)).some(({ name }) => name === 'other'));
    gate.resolve('receipt');
    await undone(task);
    expect(notes).toEqual(['paying', 'told', 'receipt']);
  });

  test('that the skill reaches are performed though it has changed further on', async () => {
    const { notes, note } = notebook();
    let winner = 'old';
    const task = await app.send(async (run) => {
      await run.step('a', () => 1, { undo: note('undo a') });
      await run.race('r', { [winner]: () => 1 });
      await run.step('b', () => 1, { undo: note('undo b') });
      await run.suspend('q', { prompt: 'Q' });
    });
    winner = 'new';
    await cancel(task);
    await undone(task, 'failed');
    expect(notes).toEqual(['undo a']);
  });

  test('are called with no result for a step that failed, but not for a transaction that did', async () => {
    const notes = [];
    const task = await app.send(async (run) => {
      await run
        .transaction('book', fail('No.'), { undo: () => notes.push('book') })
        .catch(() => {});
      await run.step('pay', fail('No.'), { undo: ({ result }) => notes.push(result) });
    });
    await undone(task);
    expect(notes).toEqual([undefined]);
  });

  test("include a race's loser, get the credentials, and start no forward work", async () => {
    const { notes, note } = notebook();
    const task = await app.send(async (run) => {
      const key = await run.requireAuth('key', { prompt: 'Key?' });
      await run.race('r', {
        loser: () =>
          run
            .step('hold', () => 1, { undo: note(`release with ${key}`) })
            .then(() => run.sleep('a', DAY)),
        winner: () => run.waitForSignal('go'),
      });
      await Promise.all([
        run.suspend('q', { prompt: 'Q' }),
        run.sleep('b', DAY).then(() => run.step('c', note('forward'))),
      ]);
    });
    await app.tasks.answer(task.id, { text: 'secret' });
    await app.unloaded(task);
    await app.tasks.signal(task.id, 'go');
    await app.reaches(task, 'INPUT_REQUIRED');
    await cancel(task);
    await undone(task);
    expect(notes).toEqual(['release with secret']);
    expect(await app.sql('SELECT FROM $schema.credential WHERE task_id = $1', [task.id])).toEqual(
      [],
    );
  });

  test('that fail stop no other, keep the task from a purge, and can be run again', async () => {
    const { notes, note } = notebook();
    let refund: any = fail('The bank is down.');
    const task = await app.send(async (run) => {
      await run.step('a', () => 1, { undo: note('a') });
      await run.step('b', () => 2, { undo: () => refund(), backoffMs: 1 });
      throw new TaskFailedError('No.');
    });
    await undone(task, 'failed');
    const failure = (await app.events(task)).find(({ kind }) => kind === 'undone');
    expect(failure).toMatchObject({ name: 'b', tries: 5, error: { message: 'The bank is down.' } });
    expect((await app.admin.post('tasks/purge', { state: ['failed'] })).body.taskIds).not.toContain(
      task.id,
    );
    refund = note('b');
    expect((await app.admin.post(`tasks/${task.id}/undo`)).status).toBe(200);
    await undone(task);
    expect(notes).toEqual(['a', 'b']);
  });

  test('wait while the task is blocked, and after its cancel fail if no longer reached', async () => {
    const { notes, note } = notebook();
    let isOld = true;
    const task = await app.send(async (run) => {
      await run.step('kept', () => 1, { undo: note('kept') });
      if (!isOld) return;
      await run.step('removed', () => 2, { undo: note('removed') });
      await run.suspend('q', { prompt: 'Q' });
    });
    isOld = false;
    expect(statusText(await caller.answer(task, 'x'))).toMatch('blocked');
    expect([(await app.unloaded(task)).undo, notes]).toEqual(['owed', []]);
    await cancel(task);
    await undone(task, 'failed');
    expect(notes).toEqual(['kept']);
    expect(
      (await app.events(task)).find(({ kind, error }) => kind === 'undone' && error).error.code,
    ).toBe('SKILL_CHANGED');
  });

  test('of a parent cancel its open children, and leave those that completed', async () => {
    const { notes, note } = notebook();
    const child = (name, rest) =>
      script((run) => run.step(name, () => 1, { undo: note(name) }).then(() => rest(run)));
    const reached = deferred();
    const [done, open] = [
      child('done', () => 1),
      child('open', (run) => (reached.resolve(), run.sleep('long', DAY))),
    ];
    const task = await app.send(async (run) => {
      await run.step('own', () => 1, { undo: note('own') });
      await run.delegate('done', 'script', done);
      await Promise.all([
        run.delegate('open', 'script', open),
        run.step('x', () => reached.promise.then(fail('No.'))),
      ]);
    });
    await undone(task);
    await until(() => notes.length === 2);
    expect(new Set(notes)).toEqual(new Set(['open', 'own']));
  });

  test('are refused inside another step', async () => {
    const task = await app.send((run) =>
      run.step('outer', () => run.step('inner', () => 1, { undo() {} })).catch((e) => e.message),
    );
    expect(outputsOf(task)[0]).toMatch(/"inner" has an undo inside the step "outer"/);
  });
});
