import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { ENCRYPTION_KEY } from '../../support/encryption-key.js';
import { Cluster } from '../../support/replicas/cluster.js';
import { OPERATED } from '../../support/replicas/operator.js';
import { startRelay } from '../../support/replicas/relay.js';
import { until } from '../../support/until.js';
import { ACCOUNTS, ALL, BASIC, LEASE_MS } from '../workload.js';
import { startBalancer } from './balancer.js';

/**
 * The release `changed` blocks a task after this long. A replica that stalls for so long has lost its
 * leases, and none of them is frozen. The other releases have the default.
 */
export const SHORT_GRACE_MS = 2 * LEASE_MS;

const NAMES = ['a', 'b', 'c'];
const STATEMENTS = ['write_tasks', 'claim_tasks', 'wake_tasks', 'renewed AS', '.ledger VALUES'];

export type Fault = 'kill' | 'freeze' | 'delay' | 'restart' | 'silence' | 'lock';

/** The code that a replica runs. See `skills/deployed.ts`. */
export type Release = 'first' | 'changed' | 'patched';

export interface FleetOptions {
  /** Each replica's slots. */
  concurrency: number;
  encryptContent?: boolean;
  /** A build to run in place of today's, with the basic skills only. */
  build?: (source: string) => string;
}

/** Three replicas on one Postgres, and what can be done to them. The first has a relay in between. */
export class Fleet {
  readonly cluster;
  replicas = [];
  balancer;
  /** The `encryptionKey` of the replicas that start from now on. */
  keys = [ENCRYPTION_KEY];
  /** How often a fault found no statement to hit, as when the first replica had no work. */
  misses = 0;
  /** By a replica's name, the times at which it was thawed. */
  readonly thaws = new Map<string, number[]>(NAMES.map((name) => [name, []]));
  private readonly started: Record<string, any>[] = [];
  private readonly releases: Release[] = NAMES.map(() => 'first');
  private relay;
  private turn = 0;

  constructor(
    private readonly postgres,
    private readonly random,
    private readonly options: FleetOptions,
  ) {
    this.cluster = new Cluster(postgres.url, {
      ...OPERATED,
      // More attempts than faults, so that every task must reach its own end.
      runs: { leaseMs: LEASE_MS, concurrency: options.concurrency, maxAttempts: 100 },
      encryptContent: options.encryptContent,
      detached: true,
      push: { allowHosts: ['127.0.0.1'] },
    });
  }

  get skills() {
    return this.options.build ? BASIC : ALL;
  }

  get running() {
    return this.replicas.filter(
      ({ child }) => child.signalCode === null && child.exitCode === null,
    );
  }

  anyReplica() {
    const { running } = this;
    return running[this.turn++ % running.length];
  }

  /** All that the replicas have logged. */
  get output() {
    return this.started.map(({ name, output }) => `== ${name}\n${output()}`).join('');
  }

  /** The replicas that exited by themselves, and the errors that any logged. */
  get complaints() {
    return this.started.flatMap(({ name, child, output }) => [
      ...(child.exitCode === null ? [] : [`${name} exited by itself:\n${output().slice(-2000)}`]),
      ...(output().match(/^.*ERROR.*(\n(?!.*ERROR).*)?/gm) ?? []),
    ]);
  }

  async start() {
    this.relay = await startRelay(this.postgres.url);
    this.balancer = await startBalancer(() => this.anyReplica());
    this.replicas = await Promise.all(NAMES.map((_, index) => this.startOne(index)));
    await this.cluster.sql(`
      CREATE TABLE $schema.account (id integer PRIMARY KEY, balance bigint NOT NULL DEFAULT 0);
      INSERT INTO $schema.account SELECT generate_series(1, ${ACCOUNTS});
      CREATE TABLE $schema.ledger (task uuid, name text, mark text, account integer, amount bigint);
      CREATE INDEX ON $schema.ledger (task)`);
  }

  async stop() {
    await this.cluster.stop();
    this.relay?.close();
    this.balancer?.close();
  }

  async kill() {
    const index = this.random.between(0, NAMES.length - 1);
    await this.replicas[index].stop('SIGKILL');
    this.replicas[index] = await this.startOne(index);
  }

  /** Takes a replica out, as a deploy does. The first is killed, and the others shut down. */
  async retire(index) {
    const replica = this.replicas[index];
    if (this.running.includes(replica)) await replica.stop(index === 0 ? 'SIGKILL' : 'SIGTERM');
  }

  /** Replaces these replicas, all at once. */
  async replace(indexes: number[], release: Release) {
    const replaceOne = async (index) => {
      await this.retire(index);
      this.releases[index] = release;
      this.replicas[index] = await this.startOne(index);
    };
    await Promise.all(indexes.map(replaceOne));
  }

  /** A replica of this release that only reads, as a deploy's check does. It gets no other requests. */
  startReadOnly(release: Release) {
    return this.launch('reader', release, { readOnly: true });
  }

  async freeze() {
    const replica = this.random.pick(this.replicas);
    replica.freeze();
    await sleep(LEASE_MS + this.random.between(1000, 4000));
    this.thaw(replica);
  }

  /** A replica freezes with a step's result on its way, which arrives after the take-over. */
  async delay() {
    const [replica] = this.replicas;
    // An encrypted step looks like any other write.
    this.relay.holdNext(this.options.encryptContent ? STATEMENTS[0] : '"kind":"step"');
    await until(this.relay.isHolding, 2 * LEASE_MS).catch(() => this.misses++);
    replica.freeze();
    try {
      await this.untilTakenOver();
    } finally {
      this.relay.release();
      this.thaw(replica);
    }
  }

  /** Postgres crashes, and recovers. */
  async restart() {
    await this.postgres.stop('SIGQUIT');
    await sleep(this.random.between(200, 2 * LEASE_MS));
    await this.postgres.start();
  }

  /** The connections that carry two of a replica's statements go silent for good. */
  async silence() {
    for (const statement of [STATEMENTS[0], this.random.pick(STATEMENTS.slice(1))]) {
      this.relay.silenceNext(statement);
      await until(this.relay.hasSilenced, LEASE_MS).catch(() => this.misses++);
    }
  }

  /** The task table is locked for longer than a lease. */
  async lock() {
    const holder = new pg.Client(this.postgres.url);
    await holder.connect();
    const lock = `BEGIN; LOCK ${this.cluster.schema}.task`;
    // The lock itself may be the one that Postgres gives up in a deadlock.
    await until(() => holder.query(lock).catch(() => holder.query('ROLLBACK').then(() => false)));
    await sleep(LEASE_MS + this.random.between(500, 2000));
    await holder.end();
  }

  /**
   * Resolves once every task that has a lease now has been through the queue, or has left it. It
   * gives up after five leases, since a run on another replica may be waiting for the frozen one.
   */
  private async untilTakenOver() {
    const deadline = Date.now() + 5 * LEASE_MS;
    const held = await this.cluster.sql(
      'SELECT id, lease FROM $schema.task WHERE lease IS NOT NULL',
    );
    await until(async () => {
      const left = await this.cluster.sql(
        'SELECT FROM $schema.task WHERE id = ANY($1) AND (lease = ANY($2) OR queued_at IS NOT NULL)',
        [held.map(({ id }) => id), held.map(({ lease }) => lease)],
      );
      return left.length === 0 || Date.now() > deadline;
    });
  }

  private thaw(replica) {
    this.thaws.get(replica.name).push(Date.now());
    replica.thaw();
  }

  private startOne(index) {
    const database = { url: index === 0 ? this.relay.url : this.postgres.url };
    return this.launch(NAMES[index], this.releases[index], { database });
  }

  private async launch(name, deployed: Release, options) {
    const { build } = this.options;
    const replica = await this.cluster.start(name, {
      ...(build
        ? { build, agents: 'test/faults/skills/basic.ts' }
        : { agents: 'test/faults/skills/app.ts', approvals: true, deployed }),
      runs: deployed === 'changed' ? { replayGraceMs: SHORT_GRACE_MS } : {},
      encryptionKey: this.keys,
      // The larger young heap spares collections.
      env: { BALANCER_URL: this.balancer.url, NODE_OPTIONS: '--max-semi-space-size=64' },
      ...options,
    });
    this.started.push(replica);
    return replica;
  }
}
