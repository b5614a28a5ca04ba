// npm run test:faults -- [--seed 1] [--tasks 1200] [--mixed 10000] [--encrypt on|off]
//   [--only storm|take-over|unfenced]
import { parseArgs } from 'node:util';
import { Postgres } from '../support/postgres.js';
import type { Fault } from './fleet.js';
import { storm, type StormOptions } from './storm.js';
import { takeOver } from './take-over.js';
import { unfencedBuild } from './unfenced-build.js';

const TAKE_OVER_MS = 20_000;
const FAULTS: Fault[] = ['kill', 'freeze', 'silence', 'kill', 'restart', 'lock', 'delay'];
const TASKS_PER_FAULT = 4000;

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    tasks: { type: 'string', default: '1200' },
    mixed: { type: 'string', default: '10000' },
    only: { type: 'string' },
    encrypt: { type: 'string', default: 'on' },
  },
});
const { seed, only, encrypt } = values;
const tasks = Number(values.tasks);
const mixed = Number(values.mixed);
const SCENARIO_MS = 600_000 + 10 * tasks + 100 * Math.min(tasks, mixed);
const STORM = {
  seed,
  mixed,
  encryptContent: encrypt === 'on',
  concurrency: 24,
  patienceMs: 90_000,
  rivalAnswers: true,
};

const totals = { passed: 0, failed: 0 };
function report(name, violations) {
  totals[violations.length === 0 ? 'passed' : 'failed']++;
  console.log(
    violations.length === 0 ? `  ok    ${name}` : `  FAIL  ${name} (${violations.length})`,
  );
  for (const violation of violations.slice(0, 5)) console.log(`          ${violation}`);
}

const cleanUps = [];
const defer = (cleanUp) => void cleanUps.push(cleanUp);
async function cleanUp() {
  while (cleanUps.length > 0) await Promise.resolve().then(cleanUps.pop()).catch(console.error);
}

async function runStorm(postgres, options: StormOptions) {
  const result = await storm(postgres, defer, options);
  const counts = Object.entries(result.counts).map(([what, count]) => `${count} ${what}`);
  const faults = options.faults.length;
  console.log(`  ${faults} faults in ${result.seconds} s: ${counts.join(', ')}`);
  return result;
}

function reportAll({ checks, complaints }) {
  for (const { name, violations } of checks) report(name, violations);
  report('no replica exits by itself or logs an error', complaints);
}

const SCENARIOS = {
  async storm(postgres) {
    const length = Math.max(2 * FAULTS.length, Math.ceil(tasks / TASKS_PER_FAULT));
    const faults: StormOptions['faults'] = Array.from(
      { length },
      (_, n) => FAULTS[n % FAULTS.length],
    );
    // In the place of a kill, since it has one too.
    faults[FAULTS.length] = 'pause';
    faults.splice(Math.floor((2 * length) / 3), 0, 'patch');
    faults.splice(Math.floor(length / 3), 0, 'change');
    // Few enough slots that some tasks queue.
    const concurrency = Math.min(Math.max(Math.round(tasks / 200), 24), 96);
    const result = await runStorm(postgres, { ...STORM, tasks, faults, concurrency });
    report('the faults cut runs off', result.counts['interrupted runs'] > 0 ? [] : ['None was.']);
    reportAll(result);
  },

  async 'take-over'(postgres) {
    for (const [what, ms] of await takeOver(postgres, defer)) {
      const name = `with default settings, ${what} goes on after ${(ms / 1000).toFixed(1)} s`;
      report(name, ms <= TAKE_OVER_MS ? [] : [`The limit is ${TAKE_OVER_MS / 1000} s.`]);
    }
  },

  /** With no rival answers, so that only a frozen replica's late writes can do the harm. */
  async unfenced(postgres) {
    const { checks } = await runStorm(postgres, {
      ...STORM,
      tasks: 300,
      faults: ['delay', 'delay', 'delay', 'delay'],
      patienceMs: 15_000,
      rivalAnswers: false,
      // The fault finds a step's write by its text.
      encryptContent: false,
      build: unfencedBuild(defer),
    });
    for (const { name, violations } of checks) {
      if (violations.length > 0) console.log(`  ${violations.length} against "${name}"`);
    }
    // A slow machine can leave tasks unfinished, but cannot make a step run again.
    const { violations } = checks.find(({ name }) => name === 'no committed step runs again');
    report('with fencing removed, the checks fail', violations.length > 0 ? [] : ['They passed.']);
  },
};

async function finish() {
  await cleanUp();
  console.log(`${totals.passed} passed, ${totals.failed} failed`);
  process.exit(totals.failed === 0 ? 0 : 1);
}

let isAbandoned = false;
function abandon(why) {
  if (isAbandoned) return;
  isAbandoned = true;
  report('the run finishes', [why]);
  void finish();
}

if (!(Number.isInteger(tasks) && tasks > 0)) throw new Error('--tasks must be a whole number.');
if (!(Number.isInteger(mixed) && mixed > 0)) throw new Error('--mixed must be a whole number.');
if (!['on', 'off'].includes(encrypt)) throw new Error('--encrypt must be on or off.');
if (only && !Object.hasOwn(SCENARIOS, only)) {
  throw new Error(`--only must be one of: ${Object.keys(SCENARIOS).join(', ')}.`);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => abandon(`It got ${signal}.`));
process.on('uncaughtException', (error) => abandon(error.stack));

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  if (isAbandoned || (only && name !== only)) continue;
  console.log(`${name} (seed ${seed})`);
  const timer = setTimeout(abandon, SCENARIO_MS, `${name} took over ${SCENARIO_MS / 1000} s.`);
  try {
    const postgres = await Postgres.create({ fsync: 'on' });
    defer(() => postgres.destroy());
    await scenario(postgres);
  } catch (error) {
    if (!isAbandoned) report(`${name} runs`, [error.stack]);
  }
  clearTimeout(timer);
  if (!isAbandoned) await cleanUp();
}
if (!isAbandoned) await finish();
