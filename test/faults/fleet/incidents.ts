import { operate } from '../../support/replicas/operator.js';
import { until } from '../../support/until.js';
import type { Caller } from '../callers/caller.js';
import { untilEnded } from '../callers/operator.js';
import { mend } from '../skills/outage.js';
import { PLAIN } from '../workload.js';
import type { Fleet } from './fleet.js';

// What an operator does to many tasks at once, while a replica is killed.

/** None of these has a deadline that a pause would make it miss. */
const PAUSED_SKILLS = [PLAIN, 'steps', 'tell', 'pays'];

const BROKEN_TASKS = 20;

/** Calls the admin API until a replica takes the request, and resolves to the reply's body. */
async function insist(fleet: Fleet, method, path, body?) {
  const reply = await until(async () => {
    const one = await operate(fleet.anyReplica(), method, path, body).catch(() => undefined);
    return one?.status !== 503 && one;
  });
  if (reply.status !== 200) throw new Error(`${path} gave ${JSON.stringify(reply)}`);
  return reply.body;
}

/** Pauses some skills while a replica is killed and replaced. Resolves to what they did meanwhile. */
export async function pauseThroughKill(fleet: Fleet): Promise<string[]> {
  const set = (action) =>
    Promise.all(
      PAUSED_SKILLS.map((skill) => insist(fleet, 'POST', `agents/work/skills/${skill}/${action}`)),
    );
  try {
    await set('pause');
    const [{ since }] = await fleet.cluster.sql('SELECT now()::text AS since');
    await fleet.kill();
    const started = await fleet.cluster.sql(
      `SELECT id FROM $schema.task WHERE agent = 'work' AND skill = ANY($1) AND leased_at > $2
         AND state <> 'TASK_STATE_SUBMITTED' AND (state <> 'TASK_STATE_CANCELED' OR seq > 2)`,
      [PAUSED_SKILLS, since],
    );
    return started.map(({ id }) => `${id} got a lease.`);
  } finally {
    await set('resume');
  }
}

/** Lets many tasks fail for one cause, mends it, and retries their groups twice at once. */
export async function retryThroughKill(fleet: Fleet, send) {
  const fail = async (caller: Caller) => {
    await caller.send();
    await untilEnded(caller);
    mend(fleet.cluster.folder, caller.id);
  };
  await Promise.all(Array.from({ length: BROKEN_TASKS }, () => send('breaks', fail)));
  const { items: groups } = await insist(fleet, 'GET', 'failures?skill=breaks');
  const retries = [...groups, ...groups].map(({ filter }) =>
    insist(fleet, 'POST', 'tasks/retry', filter),
  );
  await Promise.all([...retries, fleet.kill()]);
}
