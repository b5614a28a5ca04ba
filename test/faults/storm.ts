import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../replicas/support/cluster.js';
import { startReceiver } from '../replicas/support/receiver.js';
import { until } from '../support/until.js';
import { Caller } from './caller.js';
import { check } from './checks.js';
import { seeded } from './random.js';

const LEASE_MS = 2000;
const NAMES = ['a', 'b', 'c'];

/** The most that one round's tasks are spread over. Its fault comes in the second half. */
const ROUND_MS = 1000;

export interface StormOptions {
  seed: string;
  tasks: number;
  /** One for each round. */
  faults: ('kill' | 'freeze' | 'restart')[];
  /** How long the tasks and webhooks have to finish after the last fault. */
  settleMs: number;
  rivalAnswers: boolean;
  build?: (source: string) => string;
}

/** Runs mixed tasks on three replicas under faults, and resolves to what the checks find. */
export async function storm(postgres, defer, options: StormOptions) {
  const { seed, tasks, faults, settleMs, rivalAnswers, build } = options;
  const random = seeded(seed);
  const moods = seeded(`${seed} receiver`);
  const receiver = await startReceiver((hit) =>
    receiver.of(hit.task).length <= 2 && moods.chance(0.15) ? 503 : 204,
  );
  defer(() => receiver.close());
  const cluster = new Cluster(postgres.url, {
    build,
    agents: 'test/faults/agents.ts',
    // More attempts than faults, so that every task must reach its own end.
    runs: { leaseMs: LEASE_MS, concurrency: 24, maxAttempts: 100 },
    push: { allowHosts: ['127.0.0.1'] },
  });
  defer(() => cluster.stop());
  const replicas = await cluster.startAll(NAMES);
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  defer(() => over.abort());

  const world = { replicas, webhookUrl: receiver.url, rivalAnswers, signal: over.signal };
  const callers = Array.from({ length: tasks }, (_, n) => new Caller(`${seed}-${n}`, world));
  const started = [...replicas];
  const inflict = {
    async kill(index) {
      await replicas[index].stop('SIGKILL');
      started.push((replicas[index] = await cluster.start(NAMES[index])));
    },
    async freeze(index) {
      replicas[index].freeze();
      await sleep(LEASE_MS + random.between(1000, 4000));
      replicas[index].thaw();
    },
    async restart() {
      await postgres.stop('SIGQUIT');
      await sleep(random.between(200, 2 * LEASE_MS));
      await postgres.start();
    },
  };
  for (const [round, fault] of faults.entries()) {
    for (const caller of callers.filter((_, n) => n % faults.length === round)) {
      setTimeout(() => void caller.run(), random.between(0, ROUND_MS));
    }
    await sleep(random.between(ROUND_MS / 2, ROUND_MS));
    await inflict[fault](random.between(0, NAMES.length - 1));
  }

  const UNFINISHED = `SELECT FROM $schema.task WHERE state ~ 'SUBMITTED|WORKING|REQUIRED'
    UNION ALL SELECT FROM $schema.delivery WHERE state = 'pending'`;
  const isSettled = async () =>
    callers.every(({ isDone, surprises }) => isDone || surprises.length > 0) &&
    (await cluster.sql(UNFINISHED)).length === 0;
  // What is unfinished after that is for the checks to report.
  await until(isSettled, settleMs).catch(() => {});
  over.abort();

  const records = await collect(cluster, replicas, receiver, callers);
  const died = started.filter(({ child }) => child.exitCode !== null);
  const interruptions = records.flatMap(({ log }) =>
    log.filter(({ kind }) => kind === 'interrupted'),
  );
  return {
    checks: check(records),
    deaths: died.map(
      (replica) => `${replica.name} exited by itself:\n${replica.output().slice(-2000)}`,
    ),
    errors: started.flatMap((replica) => replica.output().match(/^.*ERROR.*\n.*/gm) ?? []),
    counts: {
      tasks: records.filter(({ task }) => task).length,
      'interrupted runs': interruptions.length,
      'step tries': cluster.notes().length,
      streams: callers.filter(({ events }) => events).length,
      'webhook requests': receiver.hits.length,
    },
  };
}

/** All that the caller, the skill, the receiver and the database know of each task. */
async function collect(cluster, replicas, receiver, callers) {
  const notes = cluster.notes();
  const sent = await cluster.sql(
    `SELECT body::json #>> '{message,messageId}' AS name FROM $schema.event WHERE seq = 1`,
  );
  const reader = replicas.find(({ child }) => child.exitCode === null);
  const records = [];
  for (const caller of callers) {
    const { id, name } = caller;
    records.push({
      caller,
      task: id && (await reader.rpc('GetTask', { id })).result,
      log: id ? await cluster.log(caller) : [],
      copies: sent.filter((row) => row.name === name).length,
      notes: notes.filter(({ task }) => task === id),
      hits: receiver.of(caller),
    });
  }
  return records;
}
