import { copyTasks, idOfCopy } from '../copy-tasks.js';
import type { Lab } from '../lab.js';
import { compareRounds, times, WARM_UP_ROUNDS } from '../measure.js';
import { printGrowth } from '../report.js';
import { say, type Target } from '../target.js';
import { completedIn } from './workflows.js';

const SIZES = [20, 20_000];

interface Loop {
  title: string;
  verb: string;
  wakesInRound: number;
  wake(target: Target, id: string): Promise<unknown>;
}

const signal: Loop['wake'] = (target, id) => target.signal(id, true);
const answer: Loop['wake'] = (target, id) =>
  target.call('SendMessage', { ...say('yes', id), configuration: { historyLength: 0 } });

const LOOPS: Loop[] = [
  { title: 'run.loop, by a signal', verb: 'loop', wakesInRound: 4, wake: signal },
  { title: 'run.loop, by an answer', verb: 'loop-asks', wakesInRound: 4, wake: answer },
  { title: 'a plain loop, by a signal', verb: 'plain-loop', wakesInRound: 1, wake: signal },
];

/** Each wake is of another copy of one real task, so the replica has never seen its log. */
export async function loops(lab: Lab): Promise<void> {
  for (const loop of LOOPS) {
    const schemas: string[] = [];
    for (const size of SIZES) schemas.push(await runUpTo(lab, loop.verb, size));
    await compareWakes(lab, loop, schemas);
    await lab.stopServers();
  }
}

/** Resolves to a schema with one task, which waits in this round. */
async function runUpTo(lab: Lab, verb: string, round: number): Promise<string> {
  // Nothing is measured here, and there are up to 40,000 commits in a row.
  const url = `${lab.url}?options=-c%20synchronous_commit%3Doff`;
  const writer = await lab.ours('writer', { database: { url } });
  await writer.begin(`${verb} ${round}`);
  const waiting = `SELECT count(*) FROM ${writer.schema}.task WHERE run_state = 'asleep'`;
  await lab.until(waiting, 1, 600_000);
  await writer.stop();
  return writer.schema;
}

async function compareWakes(lab: Lab, loop: Loop, schemas: string[]): Promise<void> {
  const count = (WARM_UP_ROUNDS + lab.settings.rounds) * loop.wakesInRound;
  const woken = new Map<Target, number>();
  for (const schema of schemas) {
    await copyTasks(lab, schema, { count, original: await originalIn(lab, schema) });
    woken.set(await lab.ours(schema, { schema }), 0);
  }
  const wakeNext = async (target: Target): Promise<number> => {
    const next = (woken.get(target) ?? 0) + 1;
    woken.set(target, next);
    const start = performance.now();
    await loop.wake(target, idOfCopy(next));
    return performance.now() - start;
  };
  const results = await compareRounds(
    lab,
    [...woken.keys()],
    async (target) => () => times(loop.wakesInRound, () => wakeNext(target), 1),
  );
  for (const target of woken.keys()) await lab.until(completedIn(target), count);
  printGrowth(`A cold wake of ${loop.title}, by its round`, SIZES, results);
}

async function originalIn(lab: Lab, schema: string): Promise<string> {
  const { rows } = await lab.sql.query<{ id: string }>(`SELECT id FROM ${schema}.task`);
  return `'${rows[0]?.id}'`;
}
