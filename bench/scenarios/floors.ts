import type { Lab } from '../lab.js';
import { compare, times, type Measured, type Work } from '../measure.js';
import { printComparison, printTable } from '../report.js';
import type { Target } from '../target.js';
import { CONNECTIONS, echo } from './requests.js';
import { threeSteps } from './workflows.js';

const WORKS = { 'Blocking send': echo, 'A task of three steps': threeSteps };
const STORED = 1_000_000;

/** V8 goes on compiling a server's code for about this many requests. */
const WARM_UP = 8000;

async function compareWarm(lab: Lab, targets: Target[], work: Work): Promise<Measured[]> {
  for (const target of targets) await times(WARM_UP, () => work(target));
  return compare(lab, targets, CONNECTIONS, work);
}

/** Our server beside bare Nest, which makes only the writes that the work needs. */
export async function floors(lab: Lab): Promise<void> {
  // It plans its statements while its table is empty, and must be as fast once that is full.
  const filled = await lab.floor(`Bare Nest, ${STORED.toLocaleString('en')} rows`);
  await times(1000, () => echo(filled));
  await lab.sql.query(`INSERT INTO ${filled.schema}.floor
    SELECT lpad(to_hex(n), 32, '0')::uuid, 'message', 'result' FROM generate_series(1, ${STORED}) n;
    CHECKPOINT`);
  const targets = [
    await lab.ours(),
    ...(await lab.earlier('workflows')),
    filled,
    await lab.floor(),
  ];
  for (const [title, work] of Object.entries(WORKS)) {
    printComparison(`${title}, ${CONNECTIONS} connections`, await compareWarm(lab, targets, work));
  }
}

/** What each of our parts costs, by adding them to the floor one at a time. */
export async function parts(lab: Lab): Promise<void> {
  const targets = [
    await lab.floor(),
    await lab.ours('Reading the request', { upTo: 'request' }),
    await lab.ours('Admission', { upTo: 'admission' }),
    await lab.ours('The row, its indexes and the log', { upTo: 'row' }),
    await lab.ours('The run', { upTo: 'run' }),
    await lab.ours('The reply'),
  ];
  for (const [title, work] of Object.entries(WORKS)) {
    const results = await compareWarm(lab, targets, work);
    const rows = results.map((result, n) => {
      const added = (figure: 'serverCpuMs' | 'postgresCpuMs'): number =>
        Math.round(1000 * (result[figure] - (results[n - 1]?.[figure] ?? 0)));
      return {
        Part: result.target.name,
        'Server µs': added('serverCpuMs'),
        'Postgres µs': added('postgresCpuMs'),
        'Per second, with all so far': result.perSecond,
      };
    });
    printTable(`${title}: what each part adds`, rows);
  }
}
