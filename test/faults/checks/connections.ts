import { textsAfter } from '../../support/replicas/events.js';
import { beganAfter, completed, differs, messagesReadIn, ofKind, resultOf } from './records.js';

function* startedTasks(record) {
  const { caller, log, started } = record;
  const most = ['outsources', 'orders'].includes(caller.skill) ? 1 : 0;
  if (started.length > most) yield `It started ${started.length} tasks.`;
  for (const { state } of started) {
    if (state !== 'COMPLETED' && !(state === 'CANCELED' && record.state === 'CANCELED'))
      yield `The task that it started is ${state}.`;
  }
  if (completed(record, 'outsources'))
    yield* differs(
      "Its remote task's result",
      [resultOf(log).mark],
      started.map((task) => resultOf(task.log)),
    );
  if (completed(record, 'orders'))
    yield* differs(
      'The task of its transaction',
      [resultOf(log).started],
      started.map(({ id }) => id),
    );
}

function* mcpCalls(record) {
  if (!completed(record, 'serves')) return;
  yield* differs('Its client was told', record.caller.seen.result, resultOf(record.log));
  for (const { notes } of record.repeats) {
    if (notes.some(({ what }) => what === 'pay')) yield 'A repeat that nobody answered paid.';
  }
}

/** The text of each of the model's replies, put together from the log's chunks. */
const repliesIn = (log) =>
  textsAfter(ofKind(log, 'artifact').map((entry) => ({ result: { artifactUpdate: entry } })));

function* modelLoops({ caller, state, log, notes }) {
  if (!['advises', 'chats'].includes(caller.skill)) return;
  const { asked, declines } = caller.seen;
  const payments = notes.filter(({ what }) => what === 'tool');
  const [answer] = ofKind(log, 'answered');
  for (const { at, charged } of payments) {
    if (declines || !(at >= Math.floor(answer?.storedAt))) yield 'Its tool ran with no approval.';
    yield* differs('Its tool charged', charged, asked?.input.amount);
  }
  if (state !== 'COMPLETED') return;
  const replies = repliesIn(log).map((text) => JSON.parse(text));
  const { heard, paid } = replies.at(-1);
  yield* differs('Its model heard', heard, messagesReadIn(log));
  const payment = payments.find(({ mark }) => mark === paid);
  if (!declines && !payment) yield "Its model was not given the tool's result.";
  if (payments.some(beganAfter(payment?.at))) yield 'Its tool ran again after its stored call.';
  for (const { mark, turn } of replies) {
    const calls = notes.filter((note) => note.turn === turn);
    const stored = calls.find((note) => note.mark === mark);
    if (!stored || calls.some(beganAfter(stored.at)))
      yield `Reply ${turn} is not of the model's last call.`;
  }
}

function* pages(record) {
  if (!completed(record, 'chats')) return;
  const { page, reloaded } = record.caller.seen;
  yield* differs('Its page shows', page, repliesIn(record.log));
  yield* differs('After a reload it shows', reloaded, repliesIn(record.log));
}

export const CONNECTION_CHECKS = {
  "a remote task, or one from a transaction, is made once and in its tenant's name": startedTasks,
  'an MCP client gets the stored result': mcpCalls,
  'a model hears every message that was read, and its tool runs only as approved': modelLoops,
  'a chat page shows the stored replies, before and after a reload': pages,
};
