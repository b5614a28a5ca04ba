import { operate } from '../support/replicas/operator.js';
import { until } from '../support/until.js';
import type { Fleet } from './fleet.js';
import { PLAIN } from './workload.js';

/** None of these has a deadline that a pause would make it miss. */
const SKILLS = [PLAIN, 'steps', 'tell', 'pays'];

/** Pauses some skills while a replica is killed and replaced. Resolves to what they did meanwhile. */
export async function pauseThroughKill(fleet: Fleet): Promise<string[]> {
  const set = (action) =>
    Promise.all(
      SKILLS.map((skill) =>
        until(async () => {
          const path = `agents/work/skills/${skill}/${action}`;
          return (await operate(fleet.running.at(-1), 'POST', path)).status === 200;
        }),
      ),
    );
  await set('pause');
  const [{ since }] = await fleet.cluster.sql('SELECT now()::text AS since');
  await fleet.kill();
  const started = await fleet.cluster.sql(
    `SELECT id FROM $schema.task WHERE skill = ANY($1) AND leased_at > $2
       AND state <> 'TASK_STATE_SUBMITTED' AND (state <> 'TASK_STATE_CANCELED' OR seq > 2)`,
    [SKILLS, since],
  );
  await set('resume');
  return started.map(({ id }) => `${id} got a lease.`);
}
