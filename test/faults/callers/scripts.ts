import { setTimeout as sleep } from 'node:timers/promises';
import { message, questionOf, Wire } from '../../support/wire.js';
import { MESSAGES, PLAIN, SIGNALS, TENANTS, tokenOf, VOTERS } from '../workload.js';
import { ENDED, Refusal, type Caller } from './caller.js';
import { chat } from './chat.js';
import { callByMcp } from './mcp.js';
import { retryByOperator, unblockByOperator } from './operator.js';
import { vote } from './votes.js';

const SCRIPTS = {
  [PLAIN]: (caller) => caller.send({ blocks: true }),
  serves: callByMcp,
  chats: chat,
  blocks: unblockByOperator,
};

/** What the caller of a task does, which depends on its skill. */
export function act(caller: Caller) {
  if (caller.data.retriedBy === 'operator') return retryByOperator(caller);
  return (SCRIPTS[caller.skill] ?? sendAndAttend)(caller);
}

async function sendAndAttend(caller: Caller) {
  const { random, skill } = caller;
  const signals = { listens: SIGNALS, races: 1 }[skill] ?? 0;
  const messages = MESSAGES[skill] ?? 0;
  const blocks = signals + messages === 0 && random.chance(0.3);
  const follows =
    ['tell', 'ask', 'votes', 'amends', 'advises'].includes(skill) || random.chance(0.1);
  const cancelsAfter = random.chance(skill === 'pays' ? 0.4 : 0.08) && random.between(1, 600);
  const isSought = random.chance(0.05);
  caller.seen.declines = skill === 'advises' && random.chance(0.2);
  await caller.send({ blocks });
  await Promise.all([
    follows && follow(caller),
    cancelsAfter && cancel(caller, cancelsAfter),
    isSought && seekAsNamesake(caller),
    signal(caller, signals),
    steer(caller, messages),
  ]);
}

/** From the first event to the end, through any number of broken connections. */
async function follow(caller: Caller) {
  const events = (caller.events = []);
  const replies = [];
  const statusOf = (event) => event?.result.statusUpdate?.status;
  await caller.persist(async (replica) => {
    const headers = { 'Last-Event-ID': events.at(-1)?.eventId ?? '0' };
    const wire = new Wire(new URL(caller.agent, replica.url), { token: caller.token, headers });
    const stream = await wire.stream('SubscribeToTask', { id: caller.id }).catch((error) => {
      throw /^HTTP (?!503)/.test(error.message) ? new Refusal(error.message) : error;
    });
    for (let event; (event = await stream.next());) {
      if (event.error) throw new Error(event.error.message);
      events.push(event);
      replies.push(...replyTo(caller, statusOf(event)));
    }
  });
  if (!ENDED.test(statusOf(events.at(-1))?.state))
    caller.surprises.push('Its stream closed early.');
  await Promise.all(replies);
}

function replyTo(caller: Caller, status) {
  if (status?.state === 'TASK_STATE_AUTH_REQUIRED')
    return VOTERS.map((voter) => vote(caller, status, voter));
  if (status?.state !== 'TASK_STATE_INPUT_REQUIRED' || caller.skill === 'expires') return [];
  const question = questionOf({ status });
  caller.seen.asked = question.suspendPayload;
  const answer = () => caller.answer(question, caller.seen.declines ? 'no' : 'yes');
  return caller.world.rivalAnswers ? [answer(), answer()] : [answer()];
}

async function cancel(caller: Caller, afterMs) {
  await sleep(afterMs);
  // A cancel whose reply was lost is refused the second time, so a refusal says nothing.
  caller.canceled = (await caller.call('CancelTask', { id: caller.id }, -32002)) ? true : undefined;
}

/** A caller with the same id in another tenant asks for the task. */
async function seekAsNamesake(caller: Caller) {
  const tenant = TENANTS.find((other) => other !== caller.tenant);
  caller.seen.isFoundByNamesake = await caller.isFoundBy(tokenOf(tenant, caller.user));
}

/** One after another, each through two replicas at once. */
async function signal(caller: Caller, count) {
  for (let n = 0; n < count; n++) {
    await sleep(caller.random.between(0, 300));
    const body = { topic: 'news', data: n, id: `news ${n}` };
    await caller.postTwice(`/a2a-admin/tasks/${caller.id}/signal`, 'operator', body);
  }
}

/** The same, for messages to the working task. They are spread over about as long as it works. */
async function steer(caller: Caller, count) {
  for (let n = 0; n < count; n++) {
    await sleep(caller.random.between(0, Math.round(1200 / count)));
    const messageId = `message ${n}`;
    const sent = message(messageId, { taskId: caller.id, messageId, metadata: { steer: true } });
    const params = { message: sent, configuration: { returnImmediately: true } };
    const send = () => caller.call('SendMessage', params, -32004);
    if (!(await Promise.all([send(), send()])).some(Boolean)) break;
    caller.acknowledged.push(messageId);
  }
}
