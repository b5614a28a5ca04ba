import { equal } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Lab } from '../lab.js';
import { compare, compareRounds, times, type Measured } from '../measure.js';
import { printComparison } from '../report.js';
import { restate } from '../restate.js';
import type { Target } from '../target.js';
import { CREATE_LEDGER } from '../work.js';
import { checkCompleted, CONNECTIONS } from './requests.js';

const WAITING = 1000;
const PARENTS = 4;

async function engines(lab: Lab): Promise<Target[]> {
  return [
    await lab.ours(),
    await lab.ours('nest-a2a on Fastify', { fastify: true }),
    ...(await lab.earlier('workflows')),
    await lab.dbos(),
  ];
}

export function completedIn({ schema }: Target): string {
  return `SELECT coalesce(sum(n), 0) FROM ${schema}.task_count WHERE owner = '' AND state = 'TASK_STATE_COMPLETED'`;
}

export async function fan(target: Target, count: number): Promise<void> {
  checkCompleted(
    await target.send(`fan ${count}`),
    Array.from({ length: count }, (_, n) => n).join(),
  );
}

export async function threeSteps(target: Target): Promise<void> {
  const text = `steps ${randomUUID()}`;
  checkCompleted(await target.send(text), `${text}abc`);
}

export async function steps(lab: Lab): Promise<void> {
  const targets = [...(await restate(lab)), ...(await engines(lab))];
  const results = await compare(lab, targets, CONNECTIONS, threeSteps);
  printComparison(`A task of three steps, ${CONNECTIONS} connections`, results);
}

/** Compares tasks of one transaction, and checks that each has added one row. */
export async function compareTransactions(lab: Lab, targets: Target[]): Promise<Measured[]> {
  await lab.sql.query(`${CREATE_LEDGER}; TRUNCATE ledger`);
  let count = 0;
  const results = await compare(lab, targets, CONNECTIONS, async (target) => {
    const text = `transaction ${count++}`;
    checkCompleted(await target.send(text), text);
  });
  equal(await lab.number('SELECT count(*) FROM ledger'), count);
  return results;
}

export async function transaction(lab: Lab): Promise<void> {
  const results = await compareTransactions(lab, await engines(lab));
  printComparison(`A task of one transaction step, ${CONNECTIONS} connections`, results);
}

/** A round starts with tasks that all wait, and ends when the last one's end has been stored. */
export async function signal(lab: Lab): Promise<void> {
  const results = await compareRounds(lab, await engines(lab), async (target) => {
    const { name, schema } = target;
    const total = (await lab.number(name === 'DBOS' ? 'SELECT 0' : completedIn(target))) + WAITING;
    const [waiting, completed] =
      name === 'DBOS'
        ? [
            `SELECT count(*) FROM ${schema}.workflow_status JOIN ${schema}.operation_outputs USING (workflow_uuid) WHERE status = 'PENDING'`,
            `SELECT ${total} - count(*) FROM ${schema}.workflow_status WHERE status = 'PENDING'`,
          ]
        : [`SELECT count(*) FROM ${schema}.task WHERE topics IS NOT NULL`, completedIn(target)];
    const tasks = await times(WAITING, () => target.begin('wait'));
    await lab.until(waiting, WAITING);
    return async () => {
      const taken = await times(WAITING, async (index) => {
        const start = performance.now();
        await target.signal(tasks[index]?.id ?? '');
        return performance.now() - start;
      });
      await lab.until(completed, total);
      return taken;
    };
  });
  const { schema } = results.at(-1)?.target ?? {};
  equal(
    await lab.number(`SELECT count(*) FROM ${schema}.workflow_status WHERE status <> 'SUCCESS'`),
    0,
  );
  printComparison(
    `A signal to a waiting task, until it has ended, ${CONNECTIONS} connections`,
    results,
  );
}

export async function fanOut(lab: Lab): Promise<void> {
  const targets = [await lab.ours(), await lab.dbos()];
  for (const parents of [1, PARENTS]) {
    const results = await compare(lab, targets, parents, (target) => fan(target, 100));
    printComparison(`A fan-out of 100, ${parents} at a time`, results);
  }
}
