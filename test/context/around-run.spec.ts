import { AsyncLocalStorage } from 'node:async_hooks';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { UseGuards, UseInterceptors } from '@nestjs/common';
import { A2AAgent, Run, Skill, TaskFailedError } from 'nest-a2a';
import { Clock } from '../../src/lib/clock.js';
import { Runner } from '../../src/scheduler/runs/runner.js';
import { fail, notebook, play, script, startScripts } from '../support/scripts.js';
import { built } from '../support/build.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';

let app, guarded, around, notes, note;

@A2AAgent({ id: 'guarded', name: 'Guarded', description: 'Runs what a test gives it.' })
@UseGuards({ canActivate: () => Boolean(notes.push('guard')) })
@UseInterceptors({ intercept: (_, next) => (notes.push('interceptor'), next.handle()) })
class GuardedAgent {
  @Skill({ description: 'Runs it.', default: true }) plain(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Runs it with no task.', reply: 'message' }) direct(@Run() run) {
    return play(run);
  }
}

beforeAll(async () => {
  const options = { aroundRun: (run, next) => around(run, next) };
  app = await startScripts({ options, providers: [GuardedAgent] });
  guarded = app.agent('guarded', { token: await tokenFor('ann') });
});
afterAll(() => app?.close());
beforeEach(() => void ({ notes, note } = notebook()));

const undoState = (task, state) => until(async () => (await app.row(task)).undo === state);

test('it is told whose run it is, and wraps guards and interceptors', async () => {
  around = async (run, next) => {
    notes.push(run);
    await next();
    notes.push('after');
  };
  const { id } = await guarded.send(script(note('skill')));
  const caller = expect.objectContaining({ id: 'ann' });
  const run = { taskId: id, agent: 'guarded', skill: 'plain', caller };
  expect(notes.splice(0)).toEqual([run, 'guard', 'interceptor', 'skill', 'after']);

  await guarded.send(script(note('skill')), { skill: 'direct' });
  const direct = { ...run, taskId: '', skill: 'direct' };
  expect(notes).toEqual([direct, 'guard', 'interceptor', 'skill', 'after']);
});

test('next() resolves when a run is unloaded, and each run is wrapped anew', async () => {
  around = (_, next) => next().then(note('left'));
  const task = await app.send((run) => run.suspend('sure', { prompt: 'Sure?' }));
  await until(() => notes.length === 1);
  expect(outputsOf(await app.caller.answer(task, 'yes'))).toEqual(['yes']);
  expect(notes).toEqual(['left', 'left']);
});

test("next() rejects with the skill's error, and catching that does not complete the task", async () => {
  around = (_, next) => next().catch(({ message }) => notes.push(message));
  expect(stateOf(await app.send(fail('Broken.')))).toBe('FAILED');
  await expect(guarded.send(script(fail('Broken too.')), { skill: 'direct' })).rejects.toThrow();
  expect(notes).toEqual(['Broken.', 'guard', 'interceptor', 'Broken too.']);
});

test('next() rejects when the run is stopped, though the skill hangs', async () => {
  around = (_, next) => next().catch(({ code }) => notes.push(code));
  const task = await app.start(() => new Promise(note('hangs')));
  await until(() => notes.length === 1);
  await app.tasks.cancel(task.id);
  await until(() => notes.length === 2);
  expect(notes).toEqual(['hangs', 'canceled']);
});

test.each([
  ['returns something else', async (_, next) => (await next(), 'other')],
  ['does not return the promise', (_, next) => void next()],
  ['calls next() twice', (_, next) => next().then(next)],
])('the skill runs once and its result stands if it %s', async (_, given) => {
  around = given;
  expect(outputsOf(await app.send(note('done')))).toEqual(['done']);
  expect(notes).toEqual(['done']);
});

test('if it returns without calling next(), the task fails and operators are told why', async () => {
  let late;
  around = (_, next) => void (late = next);
  const task = await app.send(note('skill'));
  await late();
  expect([stateOf(task), notes]).toEqual(['FAILED', []]);
  const { error } = await app.admin.get(`tasks/${task.id}`);
  expect(error.message).toContain('without calling next()');
});

test('an error before next() fails the task, which can then be retried', async () => {
  around = () => Promise.reject(new TaskFailedError('No such tenant.'));
  const task = await app.send(note('skill'));
  expect([stateOf(task), statusText(task), notes]).toEqual(['FAILED', 'No such tenant.', []]);
  around = (_, next) => next();
  await app.admin.post(`tasks/${task.id}/retry`);
  expect(outputsOf(await app.reaches(task, 'COMPLETED'))).toEqual(['skill']);
});

test('an error after next(), such as a failed commit, fails a task whose skill has returned', async () => {
  around = (_, next) => next().then(fail('The commit failed.'));
  const task = await app.send(() => 'Booked');
  expect([stateOf(task), outputsOf(task)]).toEqual(['FAILED', []]);
  await expect(
    guarded.send(
      script(() => 'Booked'),
      { skill: 'direct' },
    ),
  ).rejects.toThrow();
});

test('a task can be canceled or time out while it hangs', async () => {
  const hang = () => (notes.push('hangs'), new Promise(() => {}));
  around = hang;
  const task = await app.start(() => 'done');
  await until(() => notes.length > 0);
  await app.tasks.cancel(task.id);
  await until(() => app.app.get(Runner).runs.size === 0);
  around = (_, next) => next().then(hang);
  expect(statusText(await app.send(() => 'done', { skill: 'hurried' }))).toContain('timed out');
});

/** A task that owes an undo, which `aroundRun` has kept from running once. */
async function keptFromUndoing() {
  around = (_, next) => next();
  const task = await app.start(async (run) => {
    const spoil = () => void (around = fail('No such tenant.'));
    await run.step('hold', spoil, { undo: note('released') });
    throw new Error('Broken.');
  });
  await until(async () => (await app.events(task)).some(({ kind }) => kind === 'stumbled'));
  await app.unloaded(task);
  return task;
}

test('undos that it keeps from running are tried again', async () => {
  const task = await keptFromUndoing();
  around = (_, next) => next();
  await undoState(task, 'done');
  expect(notes).toEqual(['released']);
});

test('after ten minutes they are failed, and an operator can run them', async () => {
  const task = await keptFromUndoing();
  app.app.get(Clock).shiftMs += 600_000;
  await undoState(task, 'failed');
  expect(notes).toEqual([]);
  around = (_, next) => next();
  await app.admin.post(`tasks/${task.id}/undo`);
  await undoState(task, 'done');
  expect(notes).toEqual(['released']);
});

test('what one run sets with enterWith reaches no other', async () => {
  const storage = new AsyncLocalStorage();
  around = ({ taskId }, next) => {
    notes.push(storage.getStore());
    storage.enterWith(taskId);
    return next();
  };
  const own = (run) => String(storage.getStore() === run.taskId);
  const send = (skill) => guarded.send(script(own), { skill });
  const replies = await Promise.all(['plain', 'direct', 'plain', 'direct', 'plain'].map(send));
  expect(replies.flatMap((one) => one.parts?.[0].text ?? outputsOf(one))).toEqual(
    replies.map(() => 'true'),
  );
  expect(notes.filter((one) => one !== 'guard' && one !== 'interceptor')).toEqual(
    replies.map(() => undefined),
  );
  storage.disable();
});

test("a direct reply's abort listener has its run's context", async () => {
  const storage = new AsyncLocalStorage();
  around = (_, next) => storage.run('own', next);
  const hangUp = new AbortController();
  const text = script(({ signal }) => {
    signal.addEventListener('abort', () => notes.push(storage.getStore()));
    hangUp.abort();
    return once(signal, 'abort');
  });
  const message = { messageId: 'm', role: 'ROLE_USER', parts: [{ text }] };
  const params = { message, metadata: { skillId: 'direct' } };
  const request = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params };
  await guarded.post(request, { signal: hangUp.signal }).catch(() => {});
  await until(() => notes.length === 3);
  expect(notes.at(-1)).toBe('own');
});

test('the context is clean even if the package was first imported inside a request', async () => {
  const program = `
    import { AsyncLocalStorage } from 'node:async_hooks';
    const requests = new AsyncLocalStorage();
    await requests.run('first', async () => {
      const { inCleanContext } = await import(${JSON.stringify(pathToFileURL(built('src/lib/clean-context.ts')).href)});
      console.log(requests.getStore(), inCleanContext(() => requests.getStore()));
    });`;
  const run = promisify(execFile);
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', program]);
  expect(stdout).toBe('first undefined\n');
});
