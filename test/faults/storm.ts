import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver } from '../support/replicas/receiver.js';
import { Eraser } from './callers/eraser.js';
import { Watcher } from './callers/watcher.js';
import { CHECKS } from './checks/all.js';
import { Checker } from './checks/checker.js';
import { Evidence } from './checks/evidence.js';
import { ENCRYPTED, OWN_CONTEXT } from './checks/isolation.js';
import { Recorder } from './checks/recorder.js';
import { Fleet, type FleetOptions } from './fleet/fleet.js';
import { Strikes, type Strike } from './fleet/strikes.js';
import { reportProgress } from './progress.js';
import { seeded } from './random.js';
import { Traffic, WINDOW } from './traffic.js';
import { CHANGED, HEARD_SHARE } from './workload.js';

/** A task is checked once it has been over for so many rounds, by when a frozen replica has woken. */
const ROUNDS_KEPT = 2;

/** The errors that a replica is meant to log. */
const EXPECTED_ERRORS = [
  /^.*Listener.on failed for task \S+ The first call fails\./,
  /^.* of \w+\/blocks is blocked \(ERROR\)/,
  new RegExp(`^.* of \\w+/(${Object.keys(CHANGED).join('|')}) is blocked \\(DIVERGED\\)`),
];

export interface StormOptions extends FleetOptions {
  seed: string;
  tasks: number;
  /** How many of them, evenly spread, are drawn from all the skills. The rest are plain. */
  mixed: number;
  /** One for each round. It comes when half of the round's tasks or more have been sent. */
  strikes: Strike[];
  /** How long it may be that no task finishes, before the rest count as stranded. */
  patienceMs: number;
  rivalAnswers: boolean;
  /** Once it aborts, no more is sent. What has been sent is waited for, and checked. */
  stop: AbortSignal;
}

/** Runs mixed tasks on three replicas under faults, and resolves to what the checks find. */
export async function storm(postgres, defer, options: StormOptions) {
  const { seed, tasks, mixed, stop, build } = options;
  const receiver = await startMoodyReceiver(seeded(`${seed} receiver`));
  defer(() => receiver.close());
  const fleet = new Fleet(postgres, seeded(`${seed} faults`), options);
  defer(() => fleet.stop());
  await fleet.start();
  const world = worldOf(fleet, receiver, defer, options);

  const checks = { ...CHECKS };
  if (build) delete checks[OWN_CONTEXT];
  if (!options.encryptContent) delete checks[ENCRYPTED];
  // A build that has been broken on purpose is meant to fail.
  const evidence = build ? undefined : new Evidence(`storm-${seed}`, world.sql);
  const eraser = new Eraser();
  const recorder = new Recorder(world.folder, world.sql, receiver, fleet.thaws);
  const checker = new Checker(checks, recorder, eraser, world.sql, evidence);
  const rounds = options.strikes.length;
  const traffic = new Traffic(world, {
    seed,
    tasks,
    mixed,
    skills: fleet.skills,
    pace: Math.min(tasks / rounds, 400),
  });
  const strikes = new Strikes(options.strikes, fleet, traffic, options.patienceMs);
  const startedAt = Date.now();
  if (!build) defer(reportProgress({ tasks, traffic, strikes, checker }));
  defer(() => {
    if (!evidence || evidence.isEmpty) return;
    evidence.write(
      'faults.jsonl',
      strikes.history.map((one) => `${JSON.stringify(one)}\n`).join(''),
    );
    evidence.write('replicas.log', fleet.output);
    console.log(`The records of what failed are in ${evidence.folder}`);
  });

  const mishaps = [];
  const noteMishap = (error) => void mishaps.push(error.stack);
  const until = async (isThere) => {
    while (!isThere() && !traffic.isStuck) await sleep(20);
  };
  const random = seeded(seed);
  const endOf = (round) => Math.round((tasks * (round + 1)) / rounds);
  const marks = options.strikes.map(
    (_, round) => endOf(round) - Math.floor(((tasks / rounds) * random.between(10, 50)) / 100),
  );
  const closed = [];
  let checking = Promise.resolve();
  for (const [round, mark] of marks.entries()) {
    traffic.allow(mark);
    await until(() => traffic.sent >= mark || stop.aborted);
    if (stop.aborted || traffic.isStuck) break;
    // In a large storm the sending goes on through a long strike, but leaves enough for the next.
    traffic.allow(Math.max(endOf(round), (marks[round + 1] ?? 0) - WINDOW));
    checking = checking.then(() => eraser.run());
    await strikes.next().catch(noteMishap);
    if (closed.push(traffic.takeClosed()) <= ROUNDS_KEPT) continue;
    const callers = closed.shift();
    checking = checking.then(() => checker.check(callers)).catch(noteMishap);
  }
  if (!stop.aborted) traffic.allow(tasks);
  await until(() => traffic.sent === tasks || stop.aborted);
  traffic.allow(0);
  strikes.callOff();
  await until(() => traffic.open.size === 0);
  await checking;
  // What is still open is for the checks to report.
  await checker
    .check([...closed.flat(), ...traffic.takeClosed(), ...traffic.open])
    .catch(noteMishap);
  await eraser.run();

  const verdicts: Record<string, string[]> = {
    ...(await checker.verdicts()),
    ...strikes.verdicts(),
    'no replica exits by itself or logs an error': fleet.complaints.filter(
      (complaint) => !EXPECTED_ERRORS.some((error) => error.test(complaint)),
    ),
    'every task is sent, and every fault is dealt': [
      ...(traffic.sent < tasks ? [`Only ${traffic.sent} tasks were sent.`] : []),
      ...mishaps,
    ],
  };
  if (Object.values(verdicts).some(({ length }) => length > 0))
    evidence?.write('violations.json', JSON.stringify(verdicts, null, 1));
  const counts = { ...checker.counts, 'erased tasks': eraser.ids.size };
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  return { verdicts, counts, seconds, dealt: strikes.history.length, misses: fleet.misses };
}

/** It refuses some deliveries at their first try. */
function startMoodyReceiver(random) {
  const refused = new Set();
  return startReceiver(({ id }) =>
    !refused.has(id) && random.chance(0.15) && refused.add(id) ? 503 : 204,
  );
}

function worldOf(fleet: Fleet, receiver, defer, { patienceMs, rivalAnswers, build }: StormOptions) {
  const over = new AbortController();
  const { signal } = over;
  setMaxListeners(0, signal);
  defer(() => over.abort());
  const sql = async (text, values?) => {
    for (const deadline = Date.now() + patienceMs; ; await sleep(100)) {
      try {
        return await fleet.cluster.sql(text, values);
      } catch (error) {
        if (Date.now() > deadline || signal.aborted) throw error;
      }
    }
  };
  return {
    replicas: () => fleet.running,
    balancerUrl: fleet.balancer.url,
    webhookUrl: receiver.url,
    heardShare: build ? 0 : HEARD_SHARE,
    rivalAnswers,
    patienceMs,
    signal,
    watcher: new Watcher(sql, signal),
    sql,
    folder: fleet.cluster.folder,
  };
}
