import type { Lab } from '../lab.js';
import { compare, times } from '../measure.js';
import { printComparison, printTable } from '../report.js';
import { CONNECTIONS, echo } from './requests.js';

/** For each second of `--seconds`. */
const BACKLOGS = [2000, 20_000];

const owedIn = (schema: string): string =>
  `SELECT count(*) FROM (SELECT FROM ${schema}.webhook_delivery WHERE state = 'pending' LIMIT 1) owed`;

export async function events(lab: Lab): Promise<void> {
  const targets = [await lab.ours('With a listener', { listens: true }), await lab.ours('Without')];
  printComparison(
    `Blocking send, ${CONNECTIONS} connections`,
    await compare(lab, targets, CONNECTIONS, echo),
  );
  await lab.stopServers();

  const rows = [];
  for (const count of BACKLOGS.map((size) => Math.ceil(size * lab.settings.seconds))) {
    const away = await lab.ours('away', { listens: true });
    const { schema } = away;
    await away.stop();
    const sender = await lab.ours('sender', { schema });
    await times(count, () => echo(sender), CONNECTIONS);
    await sender.stop();
    await lab.ours('back', { listens: true, schema });
    const start = performance.now();
    await lab.until(owedIn(schema), 0, 600_000);
    const seconds = (performance.now() - start) / 1000;
    rows.push({ 'Events owed': count, Seconds: seconds, 'Events a second': count / seconds });
    await lab.stopServers();
  }
  printTable('A listener that comes back to a backlog', rows);
}
