import { setTimeout as sleep } from 'node:timers/promises';
import { storedLog } from '../support/stored-log.js';
import { message, questionOf } from '../support/wire.js';
import { withWebhook } from '../support/replicas/receiver.js';
import { amend } from './amendments.js';
import { requestJson } from './request-json.js';
import { seeded } from './random.js';
import { ACCOUNTS, KEYS, MESSAGES, PLAIN, RETRIED_BY, SIGNALS, VOTERS } from './workload.js';

export const ENDED = /COMPLETED|FAILED|CANCELED|REJECTED/;

class Refusal extends Error {}

/** Where approvers find the approval that a status shows. */
export function approvalPathOf(status) {
  return `/a2a-approvals/${/"approvalId":"(.+?)"/.exec(JSON.stringify(status))[1]}`;
}

/** One task's caller, who turns to any replica and tries again, and records all that it is told. */
export class Caller {
  readonly skill;
  readonly hasWebhook;
  readonly data;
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
  private readonly random;

  /** `world.replicas` gives those that are up. */
  constructor(
    readonly name,
    skills,
    readonly world: { replicas; webhookUrl; rivalAnswers; signal; sql; folder },
  ) {
    const random = (this.random = seeded(name));
    const low = random.between(1, ACCOUNTS - 1);
    this.skill = random.pick(skills);
    this.hasWebhook = this.skill !== PLAIN && random.chance(0.15);
    this.data = {
      ms: this.skill === PLAIN ? 0 : random.between(50, 300),
      otherMs: random.between(50, 300),
      key: random.between(1, KEYS),
      accounts: [low, random.between(low + 1, ACCOUNTS)],
      fails: this.skill === 'pays' && random.chance(0.25),
      retriedBy: RETRIED_BY[this.skill] && random.pick(RETRIED_BY[this.skill]),
    };
  }

  /** A task with a `script` is left to that, once it has been sent. */
  async run(script?: (caller: Caller) => Promise<void>) {
    const { random, skill, data, name } = this;
    const signals = { listens: SIGNALS, races: 1 }[skill] ?? 0;
    const isPlain = skill === PLAIN;
    const blocks = isPlain || (!script && signals === 0 && skill !== 'hears' && random.chance(0.3));
    const follows =
      ['tell', 'ask', 'votes', 'amends'].includes(skill) || (!isPlain && random.chance(0.1));
    const cancelsAfter =
      !isPlain && random.chance(skill === 'pays' ? 0.4 : 0.08) && random.between(1, 600);
    const { configuration } = this.hasWebhook ? withWebhook(this.world.webhookUrl) : ({} as any);
    await this.guarded(async () => {
      const { task } = await this.call('SendMessage', {
        message: message(data, { messageId: name, contextId: name }),
        metadata: { skillId: skill },
        configuration: { ...configuration, returnImmediately: !blocks },
      });
      this.id = task.id;
      if (script) return script(this);
      await Promise.all([
        follows && this.follow(task),
        cancelsAfter && this.cancel(cancelsAfter),
        this.signal(signals),
        skill === 'hears' && this.steer(),
      ]);
    });
    this.isDone = true;
  }

  private guarded(work) {
    return work().catch((error) => {
      if (!this.world.signal.aborted) this.surprises.push(error.message);
    });
  }

  /** From the first event to the end, through any number of broken connections. */
  private async follow({ id }) {
    const events = (this.events = []);
    const answering = [];
    const statusOf = (event) => event?.result.statusUpdate?.status;
    await this.persist(async (replica) => {
      const headers = { 'Last-Event-ID': events.at(-1)?.eventId ?? '0' };
      const stream = await replica.with({ headers }).stream('SubscribeToTask', { id });
      for (let event; (event = await stream.next());) {
        if (event.error) throw new Error(event.error.message);
        events.push(event);
        const status = statusOf(event);
        if (this.skill === 'ask' && status?.state === 'TASK_STATE_INPUT_REQUIRED') {
          answering.push(this.answer(questionOf({ status })));
          if (this.world.rivalAnswers) answering.push(this.answer(questionOf({ status })));
        }
        if (status?.state === 'TASK_STATE_AUTH_REQUIRED') {
          answering.push(...VOTERS.map((voter) => this.vote(status, voter)));
        }
      }
    });
    if (!ENDED.test(statusOf(events.at(-1))?.state))
      this.surprises.push('Its stream closed early.');
    await Promise.all(answering);
  }

  answer({ suspensionId }) {
    const answer = message('yes', { taskId: this.id, metadata: { suspensionId } });
    const params = { message: answer, configuration: { returnImmediately: true } };
    return this.guarded(async () => {
      if (await this.call('SendMessage', params, -32004)) this.answers++;
    });
  }

  /** One after another, each through two replicas at once. */
  private async signal(count) {
    for (let n = 0; n < count; n++) {
      await sleep(this.random.between(0, 300));
      const body = { topic: 'news', data: n, id: `news ${n}` };
      await this.postTwice(`/a2a-admin/tasks/${this.id}/signal`, 'operator', body);
    }
  }

  /** One after another, each through two replicas at once, and then waits for any tasks that they start. */
  private async steer() {
    for (let n = 0; n < MESSAGES; n++) {
      await sleep(this.random.between(0, 150));
      const sent = message({ n }, { taskId: this.id, messageId: `message ${n}` });
      const params = { message: sent, configuration: { returnImmediately: true } };
      const send = () => this.call('SendMessage', params, -32004);
      if (!(await Promise.all([send(), send()])).some(Boolean)) break;
      this.acknowledged.push(sent.messageId);
    }
    const open = `SELECT FROM $schema.task WHERE context_id = $1 AND run_state <> 'none'`;
    await this.until(async () => (await this.world.sql(open, [this.name])).length === 0);
  }

  /** Approves what a status shows. */
  vote(status, voter) {
    const path = approvalPathOf(status);
    if (this.skill === 'amends') return this.guarded(() => amend(this, path, voter));
    return this.guarded(() => this.postTwice(path, voter, { approved: true }));
  }

  /** A 409 says that the task has ended. If it has not, it never will, which the checks report. */
  postTwice(path, token, body) {
    const post = async (replica) => {
      const { status, text } = await requestJson(new URL(path, replica.url), token, body);
      if (status >= 300 && status !== 409) throw new Error(`HTTP ${status}: ${text}`);
    };
    return Promise.all([this.persist(post), this.persist(post)]);
  }

  private async cancel(afterMs) {
    await sleep(afterMs);
    // A cancel whose reply was lost is refused the second time, so a refusal says nothing.
    this.canceled = (await this.call('CancelTask', { id: this.id }, -32002)) ? true : undefined;
  }

  /** The task as a caller reads it. */
  read() {
    return this.call('GetTask', { id: this.id });
  }

  /** A task as an operator reads it. */
  inspect(id = this.id) {
    return this.get(`/a2a-admin/tasks/${id}`, 'operator');
  }

  get(path, token) {
    return this.persist(async (replica) => {
      const { status, text } = await requestJson(new URL(path, replica.url), token);
      if (status !== 200) throw new Error(`HTTP ${status}: ${text}`);
      return JSON.parse(text);
    });
  }

  /** Polls until `look` gives something, for as long as the storm lasts. */
  async until(look) {
    for (;;) {
      const found = await look();
      if (found) return found;
      await sleep(300, undefined, { signal: this.world.signal });
    }
  }

  /** Resolves once a task has logged a wait for the signal "go". */
  untilListening(id = this.id) {
    return this.until(async () =>
      JSON.stringify(await storedLog(this.world.sql, id)).includes('"name":"go"'),
    );
  }

  sayGo(id = this.id) {
    return this.postTwice(`/a2a-admin/tasks/${id}/signal`, 'operator', { topic: 'go', id: 'go' });
  }

  /** The result, or nothing if the error has the expected code. */
  private call(method, params, expectedCode?) {
    return this.persist(async (replica) => {
      const request = { jsonrpc: '2.0', id: 1, method, params };
      const { status, text } = await requestJson(replica.url, 'caller', request);
      if (status === 503) throw new Error(text);
      const { result, error } = JSON.parse(text);
      if (error && error.code !== expectedCode) throw new Refusal(`${method}: ${error.message}`);
      return result;
    });
  }

  async persist(attempt) {
    for (;;) {
      try {
        return await attempt(this.random.pick(this.world.replicas()));
      } catch (error) {
        if (error instanceof Refusal || /^HTTP (?!503)/.test(error.message)) throw error;
        await sleep(250, undefined, { signal: this.world.signal });
      }
    }
  }
}
