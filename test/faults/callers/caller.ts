import { setTimeout as sleep } from 'node:timers/promises';
import { withWebhook } from '../../support/replicas/receiver.js';
import { storedLog } from '../../support/stored-log.js';
import { message } from '../../support/wire.js';
import { seeded } from '../random.js';
import { ACCOUNTS, HEARD, KEYS, PLAIN, RETRIED_BY, TENANTS, tokenOf } from '../workload.js';
import { requestJson } from './request-json.js';
import type { Watcher } from './watcher.js';

export const ENDED = /COMPLETED|FAILED|CANCELED|REJECTED/;

/** An error that is not worth another try. */
export class Refusal extends Error {}

/** What all the callers of a storm share. */
export interface World {
  /** Those that are up. */
  replicas: () => any[];
  balancerUrl: string;
  webhookUrl: string;
  /** The share of the mixed tasks that go to the agent with a listener. */
  heardShare: number;
  rivalAnswers: boolean;
  /** How long a request is tried again. */
  patienceMs: number;
  signal: AbortSignal;
  watcher: Watcher;
  sql;
  folder: string;
}

/** One task's caller, who turns to any replica and tries again, and records all that it is told. */
export class Caller {
  /** Its first message's id, and its context's. */
  readonly name: string;
  readonly tenant: string;
  readonly user: string;
  readonly agent: string;
  readonly skill: string;
  readonly hasWebhook: boolean;
  readonly data;
  readonly random;
  readonly sentAt = Date.now();
  /** The task's, once a replica has acknowledged it. */
  id;
  events;
  canceled = false;
  answers = 0;
  /** The ids of its messages to the working task that were acknowledged, in order. */
  readonly acknowledged = [];
  /** What it was told, or met, that no fault excuses. */
  readonly surprises = [];
  /** What its script did and saw. */
  readonly seen: Record<string, any> = {};
  isDone = false;

  /** `group` and `number` tell it from the storm's other callers. */
  constructor(
    group: string,
    number: number,
    skills,
    readonly world: World,
  ) {
    this.name = `${group}-${number}`;
    this.tenant = TENANTS[number % TENANTS.length];
    this.user = `${group}-user-${Math.floor(number / TENANTS.length)}`;
    const random = (this.random = seeded(this.name));
    const low = random.between(1, ACCOUNTS - 1);
    this.skill = random.pick(skills);
    const isCommon = ![PLAIN, 'serves', 'chats'].includes(this.skill);
    this.agent = isCommon && random.chance(world.heardShare) ? HEARD : 'work';
    this.hasWebhook = isCommon && random.chance(0.15);
    this.data = {
      ms: this.skill === PLAIN ? 0 : random.between(50, 300),
      otherMs: random.between(50, 300),
      key: random.between(1, KEYS),
      accounts: [low, random.between(low + 1, ACCOUNTS)],
      fails: this.skill === 'pays' && random.chance(0.25),
      retriedBy: RETRIED_BY[this.skill] && random.pick(RETRIED_BY[this.skill]),
    };
  }

  get token() {
    return tokenOf(this.tenant, this.user);
  }

  /** A script sends the task, and does all else that its caller does. */
  async run(script: (caller: Caller) => Promise<unknown>) {
    await this.guarded(() => script(this));
    this.isDone = true;
  }

  guarded(work) {
    return work().catch((error) => {
      if (!this.world.signal.aborted) this.surprises.push(error.message);
    });
  }

  async send({ blocks = false } = {}) {
    const { name } = this;
    const { configuration } = this.hasWebhook ? withWebhook(this.world.webhookUrl) : ({} as any);
    const { task } = await this.call('SendMessage', {
      message: message(this.data, { messageId: name, contextId: name }),
      metadata: { skillId: this.skill },
      configuration: { ...configuration, returnImmediately: !blocks },
    });
    this.id = task.id;
  }

  answer({ suspensionId }, text = 'yes') {
    const answer = message(text, { taskId: this.id, metadata: { suspensionId } });
    const params = { message: answer, configuration: { returnImmediately: true } };
    return this.guarded(async () => {
      if (await this.call('SendMessage', params, -32004)) this.answers++;
    });
  }

  /** The task as its caller reads it. */
  read() {
    return this.call('GetTask', { id: this.id });
  }

  /** Whether the holder of this token finds the task. */
  async isFoundBy(token) {
    return Boolean(await this.call('GetTask', { id: this.id }, -32001, token));
  }

  /** A task as an operator reads it. */
  inspect(id = this.id) {
    return this.request(`/a2a-admin/tasks/${id}`, 'operator');
  }

  /** Resolves to the reply's body, or to nothing if it has the `expected` error status. */
  request(path, token, body?, { expected, ...options }: any = {}) {
    return this.persist(async (replica) => {
      const { status, text } = await requestJson(new URL(path, replica.url), token, body, options);
      if (status === expected) return undefined;
      if (status >= 300) throw new Refusal(`${path} gave HTTP ${status}: ${text}`);
      return text && JSON.parse(text);
    });
  }

  /** A 409 says that the task has ended. If it has not, it never will, which the checks report. */
  postTwice(path, token, body) {
    const post = () => this.request(path, token, body, { expected: 409 });
    return Promise.all([post(), post()]);
  }

  /** Calls `look` with a task's row whenever its log has grown, until that gives something. */
  async until(look, id = this.id) {
    for (let seen; ;) {
      const row = await this.world.watcher.until(id, ({ seq }) => seq !== seen);
      const found = await look(row);
      if (found) return found;
      seen = row.seq;
    }
  }

  /** Resolves once a task has logged a wait for the signal "go". */
  untilListening(id = this.id) {
    const log = () => storedLog(this.world.sql, id);
    return this.until(async () => JSON.stringify(await log()).includes('"name":"go"'), id);
  }

  sayGo(id = this.id) {
    return this.postTwice(`/a2a-admin/tasks/${id}/signal`, 'operator', { topic: 'go', id: 'go' });
  }

  /** The ids of all the tasks that are its own. */
  async ownTasks(): Promise<string[]> {
    const query = 'SELECT id FROM $schema.task WHERE caller = $1 AND tenant = $2 ORDER BY id';
    return (await this.world.sql(query, [this.user, this.tenant])).map(({ id }) => id);
  }

  /** The result, or nothing if the error has the expected code. */
  async call(method, params, expectedCode?, token = this.token) {
    const body = { jsonrpc: '2.0', id: 1, method, params };
    const { result, error } = await this.request(`/a2a/${this.agent}`, token, body);
    if (error && error.code !== expectedCode) throw new Refusal(`${method}: ${error.message}`);
    return result;
  }

  async persist(attempt) {
    const { replicas, patienceMs, signal } = this.world;
    for (let failedAt; ; await sleep(250, undefined, { signal })) {
      const startedAt = Date.now();
      try {
        return await attempt(this.random.pick(replicas()));
      } catch (error) {
        // A stream that lasted was no failure.
        if (!failedAt || Date.now() - startedAt > 10_000) failedAt = Date.now();
        if (error instanceof Refusal || Date.now() - failedAt > patienceMs) throw error;
      }
    }
  }
}
