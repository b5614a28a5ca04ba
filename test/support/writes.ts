import { encode } from '../../src/log/entries.js';
import { blockedEntry } from '../../src/log/status.js';
import { TaskChanges } from '../../src/scheduler/changes/task-changes.js';
import { TaskReader } from '../../src/store/task/task-reader.js';
import { until } from './until.js';

/** Writes to a task as its run would, once none holds it. `effects` commit with the write. */
export function write(app, { id }, { entries = [], effects = [], ...change }: any) {
  return until(async () => {
    const task = await app.app.get(TaskReader).findRow('all', id);
    if (task.lease) return false;
    const whole = { task, entries: entries.map(encode), ...change };
    return app.app.get(TaskChanges).apply(whole, { effects });
  });
}

export function block(app, task, code: any = 'DIVERGED', message = 'The step "pay" is gone.') {
  return write(app, task, { entries: [blockedEntry(task, code, message)], next: { to: 'block' } });
}

export const kindsOf = async (app, task) => (await app.events(task)).map(({ kind }) => kind);
