import { setTimeout as sleep } from 'node:timers/promises';
import { ofKind } from '../checks/records.js';
import type { Caller } from './caller.js';

const AT_ONCE = 4;
const TRIES = 20;

/** Erases some of the tasks that have been checked, by label, by owner or by id. */
export class Eraser {
  /** Of the tasks that must be gone. */
  readonly ids = new Set<string>();
  readonly violations: string[] = [];
  private readonly due: { caller: Caller; filter; ids: string[] }[] = [];

  /** Decides whether and how a task is to be erased. */
  consider({ caller, id, log, children, forwarded, repeats }) {
    const isLabeled = ofKind(log, 'labeled').length > 0;
    if (!caller.random.chance(isLabeled ? 0.2 : 0.02)) return;
    const ids = [id, ...children.map((child) => child.id)];
    const way = caller.random.pick(isLabeled ? ['label', 'label', 'owner', 'id'] : ['owner', 'id']);
    if (way === 'owner') ids.push(...[...forwarded, ...repeats].map((other) => other.id));
    const filters = {
      label: { label: `person:${caller.name}` },
      owner: { caller: caller.user, tenant: caller.tenant },
    };
    this.due.push({ caller, filter: filters[way], ids });
  }

  /** Erases all that is due. */
  async run() {
    const work = async () => {
      for (let one; (one = this.due.pop());) {
        for (const id of one.ids) this.ids.add(id);
        await erase(one).catch(({ message }) => this.violations.push(`${one.ids[0]}: ${message}`));
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
}

async function erase({ caller, filter }) {
  const purge = () => caller.request('/a2a-admin/tasks/purge', 'operator', filter);
  const remove = () =>
    caller
      .request(`/a2a-admin/tasks/${caller.id}`, 'operator', undefined, {
        method: 'DELETE',
        expected: 404,
      })
      // A 409 says that the task is locked, as a frozen replica's eraser may leave it.
      .catch((error) =>
        /HTTP 409/.test(error.message) ? { kept: [error.message] } : Promise.reject(error),
      );
  for (let tries = 1; ; tries++) {
    const { kept = [] } = (await (filter ? purge() : remove())) || {};
    if (kept.length === 0) break;
    if (tries === TRIES) throw new Error(`It was kept: ${JSON.stringify(kept)}`);
    await sleep(1000);
  }
  if (await caller.isFoundBy(caller.token)) throw new Error('Its caller still finds it.');
}
