import { setTimeout as sleep } from 'node:timers/promises';
import { message, questionOf } from '../support/wire.js';
import { withWebhook } from '../replicas/support/receiver.js';
import { seeded } from './random.js';

const SKILLS = ['echo', 'steps', 'steps', 'tell', 'tell', 'ask', 'ask', 'expires', 'rejects'];
const ENDED = /COMPLETED|FAILED|CANCELED|REJECTED/;

class Refusal extends Error {}

/** One task's caller, who turns to any replica and tries again, and records all that it is told. */
export class Caller {
  readonly skill;
  readonly hasWebhook;
  /** The task's, once a replica has acknowledged it. */
  id;
  events;
  canceled = false;
  answers = 0;
  /** What it was told, or met, that no fault excuses. */
  readonly surprises = [];
  isDone = false;
  private readonly random;

  constructor(
    readonly name,
    private readonly world: { replicas; webhookUrl; rivalAnswers; signal },
  ) {
    this.random = seeded(name);
    this.skill = this.random.pick(SKILLS);
    this.hasWebhook = this.random.chance(0.4);
  }

  async run() {
    const { random, skill } = this;
    const data = { ms: random.between(50, 300) };
    const blocks = random.chance(0.3);
    const follows = skill === 'tell' || skill === 'ask' || random.chance(0.2);
    const cancelsAfter = random.chance(0.08) && random.between(1, 600);
    const { configuration } = this.hasWebhook ? withWebhook(this.world.webhookUrl) : ({} as any);
    try {
      const { task } = await this.call('SendMessage', {
        message: message(data, { messageId: this.name }),
        metadata: { skillId: skill },
        configuration: { ...configuration, returnImmediately: !blocks },
      });
      this.id = task.id;
      await Promise.all([follows && this.follow(task), cancelsAfter && this.cancel(cancelsAfter)]);
      this.isDone = true;
    } catch (error) {
      if (!this.world.signal.aborted) this.surprises.push(error.message);
    }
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
      }
    });
    if (!ENDED.test(statusOf(events.at(-1))?.state))
      this.surprises.push('Its stream closed early.');
    await Promise.all(answering);
  }

  private async answer({ suspensionId }) {
    const answer = message('yes', { taskId: this.id, metadata: { suspensionId } });
    const params = { message: answer, configuration: { returnImmediately: true } };
    const reply = await this.call('SendMessage', params, -32004).catch((error) => {
      if (!this.world.signal.aborted) this.surprises.push(error.message);
    });
    if (reply) this.answers++;
  }

  private async cancel(afterMs) {
    await sleep(afterMs);
    // A cancel whose reply was lost is refused the second time, so a refusal says nothing.
    this.canceled = (await this.call('CancelTask', { id: this.id }, -32002)) ? true : undefined;
  }

  /** The result, or nothing if the error has the expected code. */
  private call(method, params, expectedCode?) {
    return this.persist(async (replica) => {
      const { result, error, status } = await replica.rpc(method, params);
      if (status === 503) throw new Error(error.message);
      if (error && error.code !== expectedCode) throw new Refusal(`${method}: ${error.message}`);
      return result;
    });
  }

  private async persist(attempt) {
    for (;;) {
      try {
        return await attempt(this.random.pick(this.world.replicas));
      } catch (error) {
        if (error instanceof Refusal || /^HTTP (?!503)/.test(error.message)) throw error;
        await sleep(250, undefined, { signal: this.world.signal });
      }
    }
  }
}
