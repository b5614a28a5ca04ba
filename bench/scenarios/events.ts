import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Lab } from '../lab.js';
import { compare, measureOnce, times } from '../measure.js';
import { printComparison, printTable } from '../report.js';
import { say, type Target } from '../target.js';
import { CONNECTIONS, echo } from './requests.js';

/** For each second of `--seconds`. */
const BACKLOGS = [2000, 20_000];

const owedIn = (schema: string): string =>
  `SELECT count(*) FROM (SELECT FROM ${schema}.webhook_delivery WHERE state = 'pending' ORDER BY id LIMIT 1) owed`;

export async function events(lab: Lab): Promise<void> {
  const targets = [await lab.ours('With a listener', { listens: true }), await lab.ours('Without')];
  printComparison(
    `Blocking send, ${CONNECTIONS} connections`,
    await compare(lab, targets, CONNECTIONS, echo),
  );
  await lab.stopServers();

  await listenerBacklogs(lab);
  await webhookBacklogs(lab);
}

/** The receiver holds its first requests open until the backlog is there. */
async function webhookBacklogs(lab: Lab): Promise<void> {
  let held: ServerResponse[] | undefined;
  const receiver = createServer((request, response) => {
    request.resume();
    if (held) held.push(response);
    else response.end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  const configuration = { taskPushNotificationConfig: { url } };
  const rows = [];
  // A send with a webhook is not batched, so a smaller backlog takes as long to build.
  for (const count of sizesIn(lab).map((size) => Math.ceil(size / 4))) {
    held = [];
    const push = { allowHosts: ['127.0.0.1'], timeoutMs: 600_000 };
    const sender = await lab.ours('sender', { push });
    await times(count, () => sender.call('SendMessage', { ...say('hello'), configuration }));
    for (const response of held) response.end();
    held = undefined;
    rows.push(await drain(lab, sender, count));
  }
  receiver.close();
  printTable('A webhook receiver that comes back to a backlog', rows);
}

async function listenerBacklogs(lab: Lab): Promise<void> {
  const rows = [];
  for (const count of sizesIn(lab)) {
    const away = await lab.ours('away', { listens: true });
    const { schema } = away;
    await away.stop();
    const sender = await lab.ours('sender', { schema });
    await times(count, () => echo(sender), CONNECTIONS);
    await sender.stop();
    rows.push(await drain(lab, await lab.ours('back', { listens: true, schema }), count));
  }
  printTable('A listener that comes back to a backlog', rows);
}

function sizesIn(lab: Lab): number[] {
  return BACKLOGS.map((size) => Math.ceil(size * lab.settings.seconds));
}

/** Waits until the target has delivered all that it owes, and stops it. */
async function drain(lab: Lab, target: Target, count: number): Promise<Record<string, number>> {
  const cost = await measureOnce(lab, target, () => lab.until(owedIn(target.schema), 0, 600_000));
  await lab.stopServers();
  return {
    Owed: count,
    Seconds: cost.medianMs / 1000,
    'A second': (count / cost.medianMs) * 1000,
    'Server CPU ms': cost.serverCpuMs / count,
    'Postgres CPU ms': cost.postgresCpuMs / count,
    Statements: cost.statements / count,
  };
}
