import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 100;

/** Reads the rows of all the tasks that callers wait for in one query, so that no caller polls. */
export class Watcher {
  private readonly waiters = new Set<{ id; test; resolve }>();

  constructor(
    private readonly sql,
    signal: AbortSignal,
  ) {
    void this.poll(signal);
  }

  /** Resolves to the task's row, once that passes the test. */
  until(id, test): Promise<{ state; run_state; seq }> {
    return new Promise((resolve) => this.waiters.add({ id, test, resolve }));
  }

  private async poll(signal) {
    for (; !signal.aborted; await sleep(POLL_MS)) {
      const waiters = [...this.waiters];
      if (waiters.length === 0) continue;
      const rows = await this.sql(
        'SELECT id, state, run_state, seq FROM $schema.task WHERE id = ANY($1)',
        [waiters.map(({ id }) => id)],
      ).catch(() => []);
      const byId = new Map(rows.map((row) => [row.id, row]));
      for (const waiter of waiters) {
        const row = byId.get(waiter.id);
        if (row && waiter.test(row) && this.waiters.delete(waiter)) waiter.resolve(row);
      }
    }
  }
}
