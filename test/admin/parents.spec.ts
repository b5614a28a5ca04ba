import { expect, test } from '@jest/globals';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { TASK_STATES } from '../../src/protocol/task-state.js';
import { MAY_BE_RETRIED } from '../../src/store/task/task-filter.js';
import { mayBeRetried } from '../../src/store/task/task-row.js';
import { useRig } from '../support/rig.js';
import { script } from '../support/scripts.js';
import { until } from '../support/until.js';

const rig = useRig();

const uses = (run, model, inputTokens) =>
  run.step(model, ({ recordUsage }) => recordUsage({ model, inputTokens, outputTokens: 1 }));

test("a parent has its own tokens and its tree's, in code and for operators, and its labels", async () => {
  const leaf = script((run) => uses(run, 'small', 1));
  const middle = script(async (run) => {
    await uses(run, 'large', 10);
    await Promise.all(['a', 'b'].map((name) => run.delegate(name, 'script', leaf)));
  });
  const tasks = await rig.startBoth(async (run) => {
    await run.label({ claim: 7, stage: 'new' });
    await uses(run, 'large', 100);
    await run.delegate('c', 'script', middle);
    await run.label({ stage: 'done' });
  });
  const large = { model: 'large', inputTokens: 100, outputTokens: 1 };
  const models = [
    { model: 'large', inputTokens: 110, outputTokens: 2 },
    { model: 'small', inputTokens: 2, outputTokens: 2 },
  ];
  const tree = { inputTokens: 112, outputTokens: 4, models };
  for (const task of tasks) {
    const detail = await rig.ends(task, 'COMPLETED');
    for (const { usage, labels } of [detail, await rig.tasks.get(task.id)]) {
      expect(usage).toEqual({ inputTokens: 100, outputTokens: 1, models: [large], tree });
      expect(labels).toEqual({ claim: '7', stage: 'done' });
    }
  }
  expect(Object.keys(await rig.acme.get(tasks[0].id))).not.toContain('labels');
});

test('a parent that only delegates has usage, and a task that used none has none', async () => {
  const child = script((run) => uses(run, 'small', 5));
  const [parent, idle] = await Promise.all([
    rig.send((run) => run.delegate('c', 'script', child)),
    rig.send(() => 1),
  ]);
  const { usage } = await rig.tasks.get(parent.id);
  expect(usage).toMatchObject({ inputTokens: 0, tree: { inputTokens: 5 } });
  expect(await rig.tasks.get(idle.id)).toEqual({ ...idle, labels: {} });
});

test.each(['child', 'remote agent'])(
  "a %s's refusal of an answer comes up as a code, whatever its words",
  async (kind) => {
    const headers = { Authorization: `Bearer ${rig.caller.options.token}` };
    const agent = kind === 'child' ? 'script' : new RemoteAgent({ url: rig.url, headers });
    const [reason, prompt] = ['Too short. Give it in full', 'We need a name. What is it?'];
    const asks = script((run) =>
      run.suspend('name', { prompt, schema: z.string().min(3, reason) }),
    );
    const task = await rig.send((run) => run.delegate('ask', agent, asks));
    expect(task.status.message.metadata).toBeUndefined();
    await expect(rig.tasks.answer(task.id, { text: 'A' })).rejects.toMatchObject({
      message: `That answer was not accepted: ${reason}.`,
    });
    const again = await until(async () => {
      const detail = await rig.detail(task);
      return detail.refusal && detail;
    });
    expect(again.refusal).toEqual({ reason, prompt });
    expect(again.status.message.metadata).toEqual({ code: 'ANSWER_REFUSED', reason });
  },
);

test('SQL and code agree on which tasks may be retried', async () => {
  const rows = await rig.sql(
    `SELECT t.*, ${MAY_BE_RETRIED} AS may FROM (
       SELECT * FROM unnest($1::text[]) state, unnest($2::text[]) undo) t`,
    [TASK_STATES, [null, 'owed', 'due', 'done', 'failed']],
  );
  expect(rows.filter(({ may }) => may)).toHaveLength(2);
  expect(rows.filter(mayBeRetried)).toEqual(rows.filter(({ may }) => may));
});
