import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill, TaskFailedError } from 'nest-a2a';
import { z } from 'zod';
import { fail, play, script, ScriptAgent, scriptFor, startScripts } from '../support/scripts.js';
import { until } from '../support/until.js';
import { idsOf } from './support/admin.js';

const DAY = 86_400_000;
const checkers = new Map();

@A2AAgent({ id: 'limited', name: 'Limited', description: 'Has limits.', whenBusy: 'queue' })
class LimitedAgent {
  @Skill({ description: 'Alone.', concurrency: { limit: 1 } }) alone(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Daily.', rate: { limit: 1, perMs: DAY } }) daily(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Free.', default: true }) free(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Greets.', reply: 'message' }) greet() {
    return 'Hello.';
  }
}

let app, admin, schemas;
beforeAll(async () => {
  app = await startScripts({ providers: [LimitedAgent] });
  admin = app.admin;
  ({ schemas } = (await admin.get('openapi.json')).components);
});
afterAll(() => app.close());

/** The value, if it fits this schema of the OpenAPI document and has no field beside. */
function described(name, value) {
  const $defs = JSON.parse(JSON.stringify(schemas), (_key, one) => {
    if (one?.$ref) return { $ref: one.$ref.replace('components/schemas', '$defs') };
    return one?.properties ? { ...one, additionalProperties: false } : one;
  });
  if (!checkers.has(name)) checkers.set(name, z.fromJSONSchema({ ...$defs[name], $defs }));
  checkers.get(name).parse(value);
  return value;
}
const detail = async ({ id }) => described('Task', await admin.get(`tasks/${id}`));
const list = async (query) =>
  (await admin.all(`tasks?${query}`)).map((item) => described('TaskSummary', item));
const listed = async ({ id }) => (await list(`search=${id}`))[0];
const asleep = async (fn) => {
  const task = await app.start(fn);
  await app.unloaded(task);
  return task;
};
const startAs = (tenant, fn, more = {}) =>
  app.tasks.start({
    agent: 'script',
    text: script(fn),
    caller: { id: 'ada', claims: { tid: tenant } },
    ...more,
  });
const labeled = async (tenant, labels) =>
  app.tasks.wait((await startAs(tenant, (run) => run.label(labels))).id);

describe('what a task waits for', () => {
  test('is on the task in full, and in a list for the first ten and one of each kind', async () => {
    const due = new Date(Date.now() + 30 * DAY);
    const task = await asleep((run) =>
      Promise.all([
        ...Array.from({ length: 11 }, (_, n) => run.sleep(`due ${n}`, due)),
        run.waitForSignal('settled', { topic: 'bank' }),
      ]),
    );
    const { waits } = await detail(task);
    expect(waits).toHaveLength(12);
    expect(waits[0]).toEqual({ name: 'due 0', kind: 'timer', until: due.toISOString() });
    expect(waits[11]).toEqual({ name: 'settled', kind: 'signal', topic: 'bank' });
    expect((await listed(task)).waits).toEqual([...waits.slice(0, 10), waits[11]]);
    expect(idsOf(await list('waitsFor=Signal'))).toContain(task.id);

    await admin.post(`tasks/${task.id}/cancel`);
    expect([(await detail(task)).waits, (await listed(task)).waits]).toEqual([[], []]);
    expect(idsOf(await list('waitsFor=signal'))).not.toContain(task.id);
  });

  test("finds tasks by its kind, whatever a wait's name says", async () => {
    const timer = await asleep((run) => run.sleep('"kind":"signal"', DAY));
    const question = await app.send((run) => run.suspend('ok', { prompt: 'Ok?' }));
    const among = async (kind) =>
      idsOf(await list(`waitsFor=${kind}`)).filter((id) => [timer.id, question.id].includes(id));
    expect([await among('timer'), await among('question'), await among('signal')]).toEqual([
      [timer.id],
      [question.id],
      [],
    ]);
  });

  test('shows the question or the error of a task whose latest entry is not its status', async () => {
    const task = await app.send((run) =>
      Promise.all([
        run.suspend('ok', { prompt: 'Ok?' }),
        run.waitForSignal('go').then(() => run.step('after', () => 1)),
      ]),
    );
    await admin.post(`tasks/${task.id}/signal`, { topic: 'go' });
    await until(async () => (await detail(task)).steps.length === 1);
    const { seq, status_seq } = await app.unloaded(task);
    expect(status_seq).toBeLessThan(seq);
    for (const view of [await detail(task), await listed(task)]) {
      expect(view).toMatchObject({ question: { prompt: 'Ok?' }, waits: [{ kind: 'question' }] });
    }
  });

  test('lists the signals not yet taken, in pages', async () => {
    const task = await asleep((run) => run.waitForSignal('paid', { schema: z.number() }));
    await admin.post(`tasks/${task.id}/signal`, { topic: 'paid', data: 'five' });
    await admin.post(`tasks/${task.id}/signal`, { topic: 'other', data: 'x'.repeat(40_000) });
    const signals = async () =>
      (await admin.all(`tasks/${task.id}/signals?limit=1`)).map((one) => described('Signal', one));
    await until(async () => (await signals())[0].passedOver);
    await admin.post(`tasks/${task.id}/signal`, { topic: 'paid', data: 5 });
    await admin.untilState(task, 'COMPLETED');
    const [passed, large, ...others] = await signals();
    expect(passed).toMatchObject({ topic: 'paid', data: 'five' });
    expect([large.bytes, large.data, large.passedOver, others]).toEqual([
      40_002,
      undefined,
      false,
      [],
    ]);
    for (const event of await app.events(task)) described('Event', event);
  });

  test.each([
    ['alone', undefined, 'concurrency'],
    ['daily', undefined, 'rate'],
    ['free', 'one chat', 'order'],
  ])('says why a task of the skill %s is queued', async (skill, contextId, reason) => {
    const start = (fn) => app.tasks.start({ agent: 'limited', skill, contextId, text: script(fn) });
    const first = await start((run) => run.step('hang', () => new Promise(() => {})));
    await admin.untilState(first, 'WORKING');
    const second = await start(() => 'done');
    await until(async () => (await detail(second)).queued?.reason === reason);
    const [item] = await list(`queued=true&skill=${skill}`);
    expect(item).toMatchObject({ id: second.id, queued: { reason } });
    expect(item.queued.behind).toBe(reason === 'order' ? first.id : undefined);
    await admin.post('tasks/cancel', { agent: 'limited' });
  });
});

test('shows a tree from both ends, with its one question on the root', async () => {
  const ask = script((run) => run.suspend('ok', { prompt: 'Ok?' }));
  const middle = script((run) => run.delegate('ask', ScriptAgent, ask));
  const root = await app.send(async (run) => {
    for (const name of ['a', 'b'])
      await run.delegate(
        name,
        ScriptAgent,
        scriptFor(run, () => name, name),
      );
    await run.delegate('middle', ScriptAgent, middle);
  });
  const children = await list(`parent=${root.id}&limit=2`);
  const { childCount } = await detail(root);
  expect([childCount, children.map(({ parentId }) => parentId)]).toEqual([
    3,
    Array(3).fill(root.id),
  ]);
  const [leaf] = await list(`parent=${children[0].id}`);
  expect((await detail(leaf)).parent).toEqual({ id: children[0].id, name: 'ask', rootId: root.id });

  const family = [root.id, children[0].id, leaf.id];
  const asking = idsOf(await list('waitsFor=question&root=true'));
  expect(asking.filter((id) => family.includes(id))).toEqual([root.id]);
  expect(described('Stats', await admin.get('stats')).pausedChildren).toBe(2);
  const refusal = await admin.post(`tasks/${leaf.id}/answer`, { text: 'yes' });
  expect([refusal.status, refusal.body.message]).toEqual([409, expect.stringContaining(root.id)]);
});

test('shows each undo, counts and finds a failed one, and names who ran it again', async () => {
  let isBroken = true;
  const task = await app.send(async (run) => {
    await run.step('hold', () => 1, { undo: () => {} });
    await run.step('book', () => 2, {
      backoffMs: 1,
      undo: () => (isBroken ? fail('Ledger is closed')() : undefined),
    });
    throw new TaskFailedError('No funds.');
  });
  await until(async () => (await detail(task)).undo === 'failed');
  expect((await detail(task)).undos).toMatchObject([
    { name: 'book', state: 'failed', error: { message: 'Ledger is closed' } },
    { name: 'hold', state: 'done' },
  ]);
  expect(await list('undo=failed')).toMatchObject([
    { id: task.id, error: { message: 'No funds.' } },
  ]);
  expect((await admin.get('stats')).undos).toEqual({ due: 0, failed: 1 });

  isBroken = false;
  await admin.post(`tasks/${task.id}/undo`);
  await until(async () => (await detail(task)).undo === 'done');
  expect((await admin.get('stats')).undos).toEqual({ due: 0, failed: 0 });
  expect((await app.events(task)).find(({ kind }) => kind === 'undoing').by).toBe('operator');

  const completed = await app.send((run) => run.step('hold', () => 1, { undo: () => {} }));
  expect((await detail(completed)).undos).toEqual([]);
});

test('sums the tokens of a task, in all and by model', async () => {
  const task = await app.send(async (run) => {
    for (const [n, model] of ['small', 'large', 'small'].entries()) {
      await run.step(`ask ${n}`, ({ recordUsage }) =>
        recordUsage({ model, inputTokens: 10, outputTokens: n }),
      );
      await run.sleep(`rest ${n}`, 0);
    }
  });
  expect((await detail(task)).usage).toEqual({
    inputTokens: 30,
    outputTokens: 3,
    models: [
      { model: 'small', inputTokens: 20, outputTokens: 2 },
      { model: 'large', inputTokens: 10, outputTokens: 1 },
    ],
  });
});

test.each([
  [z.date(), '2026-03-01T10:00:00+01:00'],
  [z.coerce.date(), '2026-03-01T09:00:00Z'],
  [z.union([z.number(), z.date()]), '2026-03-01T09:00:00.000Z'],
])("a question shows Zod's date as a time, and takes one (%#)", async (date, at) => {
  const task = await app.send(async (run) => {
    const answer = await run.suspend('when', { prompt: 'When?', schema: z.object({ at: date }) });
    await run.suspend('sure', { prompt: answer.at.toISOString() });
    return answer.at.toISOString();
  });
  const { resumeSchema } = (await detail(task)).question;
  expect(JSON.stringify(resumeSchema)).toContain('{"type":"string","format":"date-time"}');
  expect((await admin.post(`tasks/${task.id}/answer`, { data: { at: 'soon' } })).status).toBe(400);
  await admin.post(`tasks/${task.id}/answer`, { data: { at } });
  await admin.untilState(task, 'INPUT_REQUIRED');
  await admin.post(`tasks/${task.id}/answer`, { text: 'yes' });
  const { artifacts } = await admin.untilState(task, 'COMPLETED');
  expect(artifacts[0].parts).toEqual([{ text: '2026-03-01T09:00:00.000Z' }]);
});

describe('labels and tenants', () => {
  test('find a task in the admin list, in bulk and from the app', async () => {
    const labels = { invoice: `it's "7": 100%`, batch: 12 };
    const [ours, theirs] = [await labeled('acme', labels), await labeled('globex', labels)];
    await labeled('acme', { invoice: 'other', batch: 12 });
    const label = encodeURIComponent(` invoice : ${labels.invoice}`);
    expect(idsOf(await list(`label=${label}&label=batch:12`))).toEqual([theirs.id, ours.id]);
    expect(await list(`label=${label}&tenant=acme`)).toMatchObject([
      { id: ours.id, tenant: 'acme', labels: { invoice: labels.invoice, batch: '12' } },
    ]);
    expect(JSON.stringify(ours)).not.toContain('invoice');

    const first = await app.tasks.list({ labels, caller: 'ada', state: 'completed', limit: 1 });
    const second = await app.tasks.list({ labels, cursor: first.nextCursor });
    expect([first.items, second]).toMatchObject([
      [{ id: theirs.id, tenant: 'globex', caller: { id: 'ada' }, labels: { batch: '12' } }],
      { items: [{ id: ours.id }], nextCursor: null },
    ]);

    const purged = await admin.post('tasks/purge', { tenant: 'globex', label: 'batch:12' });
    expect(purged.body.taskIds).toEqual([theirs.id]);
    expect(await app.sql('SELECT FROM $schema.label WHERE task_id = $1', [theirs.id])).toEqual([]);
  });

  test('keep their latest value through replays, and are logged once', async () => {
    let runs = 0;
    const task = await app.send(async (run) => {
      await run.label({ stage: 'new', seen: ++runs });
      await run.label({ stage: 'asked' });
      await run.suspend('first', { prompt: 'One?' });
      await run.suspend('second', { prompt: 'Two?' });
      await run.label({ stage: 'new' });
    });
    await app.caller.answer(task, 'yes');
    expect((await detail(task)).labels).toEqual({ stage: 'asked', seen: '1' });
    await app.tasks.answer(task.id, { text: 'yes' });
    expect((await admin.untilState(task, 'COMPLETED')).labels).toEqual({ stage: 'new', seen: '1' });
    expect((await app.events(task)).filter(({ kind }) => kind === 'labeled')).toHaveLength(3);
  });

  test('take the value of the path that a retry goes', async () => {
    let isBroken = true;
    const task = await app.send(async (run) => {
      await run.label({ result: isBroken ? 'failed' : 'paid' });
      if (isBroken) throw new TaskFailedError('Down.');
    });
    isBroken = false;
    await admin.post(`tasks/${task.id}/retry`);
    expect((await admin.untilState(task, 'COMPLETED')).labels).toEqual({ result: 'paid' });
  });

  test.each([
    [{ 'a:b': 'x' }, 'no colon'],
    [{ ['k'.repeat(65)]: 'x' }, '1 to 64'],
    [{ good: 'x', note: 'x'.repeat(257) }, '"note" must be'],
    [{ note: undefined }, '"note" must be'],
    [{ note: 'a\0b' }, 'no NUL'],
    ['note', 'must be an object'],
    [Object.fromEntries(Array.from({ length: 32 }, (_, n) => [`k${n}`, n])), 'at most 32'],
  ])('are refused whole when bad (%#)', async (labels, problem) => {
    const task = await app.send(async (run) => {
      await run.label({ kept: 'yes' });
      await run.label(labels);
    });
    const { error, labels: kept } = await detail(task);
    expect([error.message, kept]).toEqual([expect.stringContaining(problem), { kept: 'yes' }]);
  });

  test.each(['label=invoice', 'label=:7', 'label=a:%00', 'waitsFor=x', 'root=maybe', 'parent=7'])(
    'the filter %s is a 400',
    async (query) => expect((await admin.request('GET', `tasks?${query}`)).status).toBe(400),
  );

  test.each([
    { tenant: null },
    { tenant: '' },
    { label: {} },
    { labels: { a: undefined } },
    { limit: 501 },
    { state: 'x' },
    { cursor: 'x' },
  ])('tasks.list refuses %j', (options) =>
    expect(app.tasks.list(options)).rejects.toMatchObject({ statusCode: 400 }),
  );

  test('tasks that a migration left with no tenant get theirs before a replica serves, whatever their messages hold', async () => {
    const start = (caller, text) =>
      app.tasks.send({
        agent: 'limited',
        skill: 'free',
        caller,
        parts: [{ text: script(() => 1) }, { data: text }],
      });
    const old = { id: 'old', claims: { org: 'initech' } };
    const { task } = await start(old, 'plain');
    await start(old, 'a\0b \ud800');
    await start({ id: 'old' }, 'plain');
    await app.sql(
      `WITH copies AS (
         INSERT INTO $schema.task (id, updated_at, seq, state, agent, skill, caller, owner, context_id)
         SELECT gen_random_uuid(), updated_at, 1, state, agent, skill, caller, owner, context_id
         FROM $schema.task, generate_series(1, 1200) WHERE id = $1 RETURNING id)
       INSERT INTO $schema.event (task_id, seq, kind, body)
       SELECT id, 1, kind, body FROM copies, $schema.event WHERE task_id = $1 AND seq = 1`,
      [task.id],
    );
    await app.sql(`UPDATE $schema.task SET tenant = '' WHERE caller = 'old'`);
    const options = { ...app.options, tenantClaims: ['org'], runs: { concurrency: 0 } };
    const starts = [1, 2].map(async () => {
      const replica = await startScripts({ options });
      return replica.admin.all('tasks?tenant=initech&limit=500').finally(replica.close);
    });
    for (const tasks of await Promise.all(starts)) expect(tasks).toHaveLength(1202);
    expect(await app.sql(`SELECT FROM $schema.task WHERE tenant = ''`)).toEqual([]);
  });
});

describe('tasks.stream', () => {
  const all = async (options) => {
    const events = [];
    for await (const event of app.tasks.stream({ agent: 'script', ...options })) events.push(event);
    return events;
  };

  test('gives the task, then its updates up to a pause', async () => {
    const text = script(async (run) => {
      await run.progress('Thinking.');
      await run.artifact({ parts: [{ text: 'Draft' }] });
      await run.suspend('ok', { prompt: 'Ok?' });
    });
    expect(await all({ text })).toMatchObject([
      { task: { id: expect.any(String) } },
      { statusUpdate: { status: { message: { parts: [{ text: 'Thinking.' }] } } } },
      { artifactUpdate: { artifact: { parts: [{ text: 'Draft' }] } } },
      { statusUpdate: { status: { state: 'TASK_STATE_INPUT_REQUIRED' } } },
    ]);
  });

  test('gives a direct reply, and throws as start does', async () => {
    const events = await all({ agent: 'limited', skill: 'greet', text: 'Hi' });
    expect(events).toMatchObject([{ message: { parts: [{ text: 'Hello.' }] } }]);
    await expect(all({ agent: 'nobody', text: 'Hi' })).rejects.toMatchObject({ statusCode: 404 });
  });

  test('leaves the task to go on when the loop is left', async () => {
    const text = script((run) => run.waitForSignal('go'));
    let id;
    for await (const { task } of app.tasks.stream({ agent: 'script', text }))
      if ((id = task.id)) break;
    await app.tasks.signal(id, 'go');
    expect((await app.tasks.wait(id)).status.state).toBe('TASK_STATE_COMPLETED');
  });
});
