import { beganAfter, differs, ofKind, resultOf } from './records.js';
import { RETRIES } from '../workload.js';

/** The ends and the retries of a task, in their order. */
function livesOf(log) {
  return ofKind(log, 'ended', 'retried').map(({ kind, status }) =>
    kind === 'ended' ? status.state.replace('TASK_STATE_', '') : kind,
  );
}

const RETRIED_ONCE = ['FAILED', 'retried', 'COMPLETED'];

/** Each error's message is the mark of its try. */
function* tries({ caller, state, log, notes }) {
  if (caller.skill !== 'exhausts' || state === 'CANCELED') return;
  const failures = ofKind(log, 'tried', 'step');
  const numbers = Array.from({ length: RETRIES + 1 }, (_, n) => n + 1);
  const counted = failures.map((failure) => failure.tries);
  yield* differs('Its tries', counted, numbers);
  const extra = notes.length - numbers.length;
  if (extra < 0 || extra > ofKind(log, 'interrupted').length) yield `It ran ${notes.length} times.`;
  for (const { error, until } of ofKind(log, 'tried')) {
    const failed = notes.find(({ mark }) => mark === error.message);
    if (notes.filter(beganAfter(failed?.at)).some(({ at }) => at < Date.parse(until)))
      yield 'A back-off was cut short.';
  }
  yield* differs('Its last error', resultOf(log)?.last, failures.at(-1)?.error?.message);
}

function* operators({ caller, log }) {
  if (caller.data.retriedBy !== 'operator') return;
  const mayBeInTime = caller.skill === 'hurries' && !caller.seen.retriedAt;
  yield* differs('It was', livesOf(log), mayBeInTime ? ['COMPLETED'] : RETRIED_ONCE);
  const failure = log.findIndex(({ kind }) => kind === 'ended');
  const { kind = 'retried' } = log[failure + 1] ?? {};
  if (kind !== 'retried') yield `"${kind}" was logged between its failure and its retry.`;
}

function* deadlines({ caller, state, log, notes }) {
  if (caller.skill !== 'hurries' || state === 'CANCELED') return;
  yield* differs('Its race gave', resultOf(log), { key: 'deadline' });
  const opened = ofKind(log, 'waiting').filter(({ wait }) => wait.name === 'deadline');
  const times = [...new Set(opened.map(({ wait }) => Date.parse(wait.until)))];
  if (times.length > 1) yield `Its deadline moved by ${times.at(-1) - times[0]} ms.`;
  const late = ofKind(log, 'claimed').find(({ storedAt }) => storedAt > times.at(-1));
  if (notes.some(beganAfter(late?.storedAt)))
    yield 'A run that began after the deadline tried the step.';
}

function* failedChildren(record) {
  if (record.caller.skill !== 'relies' || record.state === 'CANCELED') return;
  const logs = record.children.map(({ log }) => log);
  yield* differs('Its children were', logs.map(livesOf), [RETRIED_ONCE]);
  yield* differs('Their results', [resultOf(record.log)?.marks], logs.map(resultOf));
}

function* waitingChildren({ caller, children }) {
  if (caller.skill !== 'abandons') return;
  const { childBlock, earlyPurge, retriedAt } = caller.seen;
  yield* differs("Its child's block", childBlock, 'PARENT_FAILED');
  yield* differs('The tasks that a purge took meanwhile', earlyPurge?.taskIds, []);
  const notes = children.flatMap((child) => child.notes);
  if (notes.some(({ what, at }) => what === 'after' && at < retriedAt))
    yield 'Its child went on before the retry.';
}

export const RETRY_CHECKS = {
  "a step's count of tries and its back-offs outlast its replica": tries,
  "an operator's retry counts once, and completes the task": operators,
  'a deadline holds around a retried step': deadlines,
  'a child that failed is retried in place': failedChildren,
  "a failed task's child does nothing until the retry, and keeps it from a purge": waitingChildren,
};
