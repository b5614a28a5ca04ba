import { deepEqual } from 'node:assert/strict';
import type { CheckResult } from 'nest-a2a';
import { copyTasks } from '../copy-tasks.js';
import type { Lab } from '../lab.js';
import { printTable } from '../report.js';

const TASKS = 10_000;

/** What the tasks are sent, and whether a check then finds them to be a problem. */
const KINDS = [
  ['Three steps and a wait, unchanged', 'checked', false],
  ['A changed question', 'drift', true],
  ['A renamed step, so that each waits out the grace', 'renamed', true],
] as const;

/** A check by a read-only replica that has seen none of the tasks. */
export async function check(lab: Lab): Promise<void> {
  const rows = [];
  for (const [title, verb, isProblem] of KINDS) {
    const writer = await lab.ours('writer');
    const { schema } = writer;
    const { id } = await writer.begin(verb);
    await lab.until(`SELECT count(*) FROM ${schema}.task WHERE run_state = 'asleep'`, 1);
    await writer.stop();
    await copyTasks(lab, schema, { count: TASKS - 1, original: `'${id}'` });

    const reader = await lab.oursWithJwt('reader', { schema, readOnly: true });
    const before = await reader.memory();
    const start = performance.now();
    const { checked, problems } = await reader.postJson<CheckResult>('/a2a-admin/tasks/check');
    const seconds = (performance.now() - start) / 1000;
    deepEqual([checked, problems.length], [TASKS, isProblem ? TASKS : 0]);
    const grown = (await reader.memory()).rssBytes - before.rssBytes;
    rows.push({ Tasks: title, Seconds: seconds, 'The process grew by, MB': grown / 1e6 });
    await reader.stop();
  }
  printTable(`A check of ${TASKS.toLocaleString('en')} tasks`, rows);
}
