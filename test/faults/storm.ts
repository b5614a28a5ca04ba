import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver } from '../support/replicas/receiver.js';
import { Caller } from './caller.js';
import { Checker } from './checker.js';
import { Deploys, type Deploy } from './deploys.js';
import { Fleet, type Fault, type FleetOptions } from './fleet.js';
import { retryByOperator } from './operator.js';
import { pauseThroughKill } from './pause.js';
import { seeded } from './random.js';
import { CHANGED, PLAIN } from './workload.js';

/** The least that one round's tasks are spread over. Its fault comes in the second half. */
const ROUND_MS = 1000;

/** No further task is sent while so many are not over. */
const WINDOW = 600;

/** A task is checked once it has been over for so many rounds, by when a frozen replica has woken. */
const ROUNDS_KEPT = 2;

/** The errors that a replica is meant to log. */
const REFUSED_BY_LISTENER = /^.*Listener.on failed for task \S+ The first call fails\./;
const BLOCKED_BY_CHANGE = new RegExp(
  `^.* of work/(${Object.keys(CHANGED).join('|')}) is blocked \\(DIVERGED\\)`,
);

export interface StormOptions extends FleetOptions {
  seed: string;
  tasks: number;
  /** How many of them, evenly spread, are drawn from all the skills. The rest are plain. */
  mixed: number;
  /** One for each round. */
  faults: (Fault | Deploy | 'pause')[];
  /** How long it may be that no task finishes, before the rest count as stranded. */
  patienceMs: number;
  rivalAnswers: boolean;
}

/** Runs mixed tasks on three replicas under faults, and resolves to what the checks find. */
export async function storm(postgres, defer, options: StormOptions) {
  const { seed, tasks, mixed, faults, patienceMs, rivalAnswers } = options;
  const random = seeded(seed);
  const moods = seeded(`${seed} receiver`);
  const refused = new Set();
  const receiver = await startReceiver(({ id }) =>
    !refused.has(id) && moods.chance(0.15) && refused.add(id) ? 503 : 204,
  );
  defer(() => receiver.close());
  const fleet = new Fleet(postgres, seeded(`${seed} faults`), options);
  defer(() => fleet.stop());
  await fleet.start();
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  defer(() => over.abort());

  const sql = async (text, values?) => {
    for (const deadline = Date.now() + patienceMs; ; await sleep(100)) {
      try {
        return await fleet.cluster.sql(text, values);
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  };
  const checker = new Checker(fleet.cluster.folder, sql, receiver, fleet.thaws, !options.build);
  const world = {
    replicas: () => fleet.running,
    webhookUrl: receiver.url,
    rivalAnswers,
    signal: over.signal,
    sql,
    folder: fleet.cluster.folder,
  };
  const open = new Set<Caller>();
  /** The callers whose tasks are over, by the round in which that was seen. */
  const finished = [[]];
  let progressAt = Date.now();
  const isStuck = () => Date.now() - progressAt > patienceMs;

  async function collect() {
    await sleep(200);
    const done = [...open].filter(({ isDone }) => isDone);
    const busy = await sql(
      `SELECT coalesce(parent_id, id) AS id FROM $schema.task t
       WHERE (id = ANY($1) OR parent_id = ANY($1)) AND (run_state <> 'none'
         OR EXISTS (SELECT FROM $schema.webhook_delivery WHERE task_id = t.id AND state || '' = 'pending'))`,
      [done.map(({ id }) => id)],
    );
    const ids = new Set(busy.map(({ id }) => id));
    for (const caller of done.filter(({ id }) => !ids.has(id))) {
      open.delete(caller);
      finished.at(-1).push(caller);
      progressAt = Date.now();
    }
  }

  let sent = 0;
  async function sendUpTo(last, count) {
    const [first, startedAt] = [sent, Date.now()];
    while (sent < last && !isStuck()) {
      if (open.size >= WINDOW || sent - first > (count * (Date.now() - startedAt)) / ROUND_MS) {
        await sleep(10);
        continue;
      }
      const isMixed = (sent * mixed) % tasks < mixed;
      const caller = new Caller(`${seed}-${sent++}`, isMixed ? fleet.skills : [PLAIN], world);
      open.add(caller);
      void caller.run(caller.data.retriedBy === 'operator' ? retryByOperator : undefined);
    }
  }

  let extras = 0;
  const deploys = new Deploys(fleet, patienceMs, (skill, script) => {
    const caller = new Caller(`${seed}-deploy-${extras++}`, [skill], world);
    open.add(caller);
    return caller.run(script);
  });
  // The tasks that a deploy finds waiting have been through all the faults before it.
  const whilePaused = [];
  const strikes = faults.map((fault) => {
    if (fault === 'pause') return async () => whilePaused.push(...(await pauseThroughKill(fleet)));
    return fault === 'change' || fault === 'patch' ? deploys[fault]() : () => fleet[fault]();
  });

  let isSending = true;
  const collecting = (async () => {
    while ((isSending || open.size > 0) && !isStuck()) await collect();
  })();
  let checking = Promise.resolve();
  const startedAt = Date.now();
  for (const [round, strike] of strikes.entries()) {
    const last = Math.round((tasks * (round + 1)) / faults.length);
    const count = last - sent;
    await sendUpTo(last - Math.floor((count * random.between(10, 50)) / 100), count);
    await Promise.all([strike(), sendUpTo(last, count), checking]);
    if (finished.push([]) > ROUNDS_KEPT + 1) checking = checker.check(finished.shift());
  }
  isSending = false;
  await Promise.all([collecting, checking]);
  const seconds = Math.round((Date.now() - startedAt) / 1000);

  // What is still open is for the checks to report.
  await checker.check([...finished.flat(), ...open]);
  over.abort();
  const checks = await checker.verdicts();
  checks.push({ name: 'every task is sent', violations: sent < tasks ? [`${sent} were.`] : [] });
  const owed = await sql(
    `SELECT task_id, listener, attempts, last_error FROM $schema.webhook_delivery WHERE state = 'pending' LIMIT 100`,
  );
  checks.push({
    name: 'no delivery is left owed',
    violations: owed.map((row) => JSON.stringify(row)),
  });
  if (options.encryptContent) {
    const clear = await sql(`SELECT task_id, kind FROM $schema.event
      WHERE kind IN ('opened', 'answered', 'step', 'artifact', 'resolved') AND body NOT LIKE '~%' LIMIT 100`);
    const violations = clear.map(({ task_id: id, kind }) => `${id}: ${kind}`);
    checks.push({ name: 'no content is stored in the clear', violations });
  }
  if (faults.includes('pause'))
    checks.push({ name: 'no run of a paused skill starts', violations: whilePaused });
  const complaints = fleet.complaints.filter(
    (complaint) => !BLOCKED_BY_CHANGE.test(complaint) && !REFUSED_BY_LISTENER.test(complaint),
  );
  return { checks, complaints, counts: checker.counts, seconds };
}
