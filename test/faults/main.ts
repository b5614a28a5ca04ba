// npm run test:faults -- [--seed 1] [--tasks 800] [--mixed 10000] [--encrypt on|off]
//   [--only storm|take-over|unfenced]
// docs/fault-run.md says what each scenario does and checks.
import { parseArgs } from 'node:util';
import { Postgres } from '../support/postgres.js';
import type { Fault } from './fleet/fleet.js';
import type { Strike } from './fleet/strikes.js';
import { unfencedBuild } from './fleet/unfenced-build.js';
import { storm } from './storm.js';
import { takeOver } from './take-over.js';

const TAKE_OVER_MS = 20_000;
const TASKS_PER_FAULT = 2500;

/** Every storm begins with these, so that one which is stopped early has had all kinds. */
const FIRST_STRIKES: Strike[] = [
  'kill',
  'silence',
  'restart',
  'change',
  'pause',
  'retry',
  'patch',
  'delay',
  'freeze',
  'lock',
];
const FURTHER_FAULTS: Fault[] = ['kill', 'freeze', 'silence', 'kill', 'restart', 'lock', 'delay'];

const POSTGRES = {
  fsync: 'on',
  // The checks compare what a skill did with the moment at which its task's end committed.
  track_commit_timestamp: 'on',
  shared_buffers: '512MB',
  random_page_cost: 1.1,
  // It bounds the recovery after a crash, in which every task waits.
  checkpoint_timeout: '60s',
};

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    tasks: { type: 'string', default: '800' },
    mixed: { type: 'string', default: '10000' },
    only: { type: 'string' },
    encrypt: { type: 'string', default: 'on' },
  },
});
const { seed, only, encrypt } = values;
const tasks = Number(values.tasks);
const mixed = Number(values.mixed);
const stopping = new AbortController();
const STORM = { seed, mixed, stop: stopping.signal };

/** By scenario, what is to be closed after it, in the order in which it was opened. */
const cleanUps = new Map<string, any[]>();

async function cleanUp(stack) {
  while (stack.length > 0) await Promise.resolve().then(stack.pop()).catch(console.error);
}

function summaryOf({ dealt, misses, seconds, counts }) {
  const done = Object.entries<number>(counts).flatMap(([what, count]) =>
    count ? `${count} ${what}` : [],
  );
  const missed = misses > 0 ? ` (${misses} found no statement to hit)` : '';
  return `${dealt} faults${missed} in ${seconds} s: ${done.join(', ')}`;
}

/** Each resolves to what it did, and to the violations of each of its checks. */
const SCENARIOS = {
  async storm(postgres, defer) {
    const length = Math.max(0, Math.ceil(tasks / TASKS_PER_FAULT) - FIRST_STRIKES.length);
    const further = Array.from({ length }, (_, n) => FURTHER_FAULTS[n % FURTHER_FAULTS.length]);
    const result = await storm(postgres, defer, {
      ...STORM,
      tasks,
      strikes: [...FIRST_STRIKES, ...further],
      // Few enough slots that some tasks queue.
      concurrency: Math.min(Math.max(Math.round(tasks / 100), 24), 96),
      patienceMs: 120_000,
      rivalAnswers: true,
      encryptContent: encrypt === 'on',
    });
    const cuts = result.counts['interrupted runs'] > 0 ? [] : ['None was.'];
    return {
      summary: summaryOf(result),
      verdicts: { 'the faults cut runs off': cuts, ...result.verdicts },
    };
  },

  async 'take-over'(postgres, defer) {
    const verdicts = (await takeOver(postgres, defer)).map(([what, ms]) => [
      `with default settings, ${what} goes on after ${(ms / 1000).toFixed(1)} s`,
      ms <= TAKE_OVER_MS ? [] : [`The limit is ${TAKE_OVER_MS / 1000} s.`],
    ]);
    return { verdicts: Object.fromEntries(verdicts) };
  },

  /** With no rival answers, so that only a frozen replica's late writes can do the harm. */
  async unfenced(postgres, defer) {
    const result = await storm(postgres, defer, {
      ...STORM,
      tasks: 300,
      strikes: ['delay', 'delay', 'delay', 'delay'],
      concurrency: 24,
      patienceMs: 15_000,
      rivalAnswers: false,
      // The fault finds a step's write by its text.
      encryptContent: false,
      build: unfencedBuild(defer),
    });
    // A slow machine can leave tasks unfinished, but cannot make a step run again.
    const { length } = result.verdicts['no committed step runs again'];
    const name = `with fencing removed, the checks fail (${length} steps ran again)`;
    return { summary: summaryOf(result), verdicts: { [name]: length > 0 ? [] : ['They passed.'] } };
  },
};

const totals = { passed: 0, failed: 0 };
function report(name, violations) {
  totals[violations.length === 0 ? 'passed' : 'failed']++;
  console.log(
    violations.length === 0 ? `  ok    ${name}` : `  FAIL  ${name} (${violations.length})`,
  );
  for (const violation of violations.slice(0, 5)) console.log(`          ${violation}`);
}

async function run(name) {
  const stack = [];
  cleanUps.set(name, stack);
  const defer = (close) => void stack.push(close);
  const outcome = async () => {
    const postgres = await Postgres.create(POSTGRES, { detached: true });
    defer(() => postgres.destroy());
    return SCENARIOS[name](postgres, defer);
  };
  const { summary, verdicts } = await outcome().catch((error) => ({
    verdicts: { 'it runs': [error.stack] },
  }));
  console.log(`${name}${summary ? `: ${summary}` : ''}`);
  for (const [check, violations] of Object.entries(verdicts)) report(check, violations);
  await cleanUp(stack);
}

let exiting;
function exit() {
  return (exiting ??= (async () => {
    await Promise.all([...cleanUps.values()].map(cleanUp));
    console.log(`${totals.passed} passed, ${totals.failed} failed`);
    process.exit(totals.failed === 0 ? 0 : 1);
  })());
}

function abandon(why) {
  if (!exiting) report('the run finishes', [why]);
  void exit();
}

let interruptedAt;
/** npm and `scripts/run.mjs` each pass a Ctrl-C on, so one of them arrives several times. */
function interrupt() {
  interruptedAt ??= Date.now();
  if (Date.now() - interruptedAt > 2000) return abandon('It got a second SIGINT.');
  if (!stopping.signal.aborted)
    console.log('Checking the tasks that were sent. Another SIGINT ends that.');
  stopping.abort();
}

if (!(Number.isInteger(tasks) && tasks > 0)) throw new Error('--tasks must be a whole number.');
if (!(Number.isInteger(mixed) && mixed > 0)) throw new Error('--mixed must be a whole number.');
if (!['on', 'off'].includes(encrypt)) throw new Error('--encrypt must be on or off.');
if (only && !Object.hasOwn(SCENARIOS, only)) {
  throw new Error(`--only must be one of: ${Object.keys(SCENARIOS).join(', ')}.`);
}
process.on('SIGINT', interrupt);
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => abandon(`It got ${signal}.`));
// The storm goes on, since a long one is too dear to lose.
process.on('uncaughtException', (error) => exiting || report('nothing is thrown', [error.stack]));
// Only a bound on a run that hangs.
const limitMs = 900_000 + 20 * tasks + 200 * Math.min(tasks, mixed);
setTimeout(abandon, limitMs, `It took over ${limitMs / 1000} s.`);

console.log(`Seed ${seed}, process ${process.pid}`);
// The scenarios mostly wait, so they run side by side, each on a Postgres of its own.
await Promise.all((only ? [only] : Object.keys(SCENARIOS)).map(run));
await exit();
