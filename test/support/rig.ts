import { afterAll, beforeAll } from '@jest/globals';
import { Clock } from '../../src/lib/clock.js';
import { RunDispatcher } from '../../src/scheduler/run-dispatcher.js';
import { Runner } from '../../src/scheduler/runs/runner.js';
import { tokenFor } from './tokens.js';
import { until } from './until.js';
import { outputsOf } from './wire.js';
import { script, startScripts } from './scripts.js';

export const HOUR = 3600_000;

/** An app for a suite, with a caller of each of two tenants, and ways to watch and to move its tasks. */
export function useRig(options = {}, metadata = {}) {
  const rig: any = {
    detail: ({ id }) => rig.admin.get(`tasks/${id}`),
    resultOf: async (task) => outputsOf(await rig.admin.untilState(task, 'COMPLETED')).at(-1),
    ends: (task, state) => rig.admin.untilState(task, state),
    blocked: (task) => until(async () => (await rig.detail(task)).blocked),
    retry: async ({ id }, body?) => (await rig.admin.post(`tasks/${id}/retry`, body)).status,
    kinds: async (task) => (await rig.events(task)).map(({ kind }) => kind),
    logs: async (task, kind, count = 1) =>
      until(async () => (await rig.kinds(task)).filter((one) => one === kind).length >= count),
    childrenOf: ({ id }) =>
      rig.sql('SELECT id, state FROM $schema.task WHERE parent_id = $1 ORDER BY id', [id]),
    /** Starts the same skill for both tenants at once. */
    startBoth: (fn) => Promise.all([rig.acme, rig.globex].map((wire) => wire.start(script(fn)))),
    /** Moves the clock of every task, and does not wait for what that leads to. */
    skip(ms) {
      rig.app.get(Clock).shiftMs += ms;
      for (const { execution } of rig.app.get(Runner).runs.values()) execution.hint();
      rig.app.get(RunDispatcher).wake();
    },
    /** Lets the grace of a replay that stands still pass, and resolves to the task's block. */
    async blocks(task) {
      await until(async () => {
        if ((await rig.detail(task)).blocked) return true;
        return void rig.skip(10_000);
      });
      return rig.blocked(task);
    },
  };
  beforeAll(async () => {
    const { logs: lines, ...app } = await startScripts({
      ...metadata,
      options: { approvals: true, ...options },
    });
    const as = async (tid) => app.agent('script', { token: await tokenFor('ann', [], { tid }) });
    Object.assign(rig, app, { lines, acme: await as('acme'), globex: await as('globex') });
  });
  afterAll(() => rig.close());
  return rig;
}
