import type { EventView } from '../../../admin/replies.js';
import type { TokenUsage } from '../../../api/run-options.js';
import type { Tone } from '../../shared/notices.js';
import { wordsOf } from '../../shared/words.js';
import { quoted } from '../parts/names.js';
import { STATES } from '../parts/states.js';
import { WAIT_KINDS } from '../parts/waits.js';

type Title = [text: string, tone: Tone];

/** By the event's kind. */
const TITLES: Record<string, (event: EventView) => Title> = {
  opened: ({ by }) => [`Started by ${by}`, 'blue'],
  step: ({ name, error, tries = 1 }) => [
    `Step ${quoted(name)} ${error ? 'failed' : 'finished'}${tries > 1 ? ` after ${tries} tries` : ''}`,
    error ? 'red' : 'green',
  ],
  began: ({ name }) => [`Step ${quoted(name)} is unfinished`, 'grey'],
  tried: ({ name, tries }) => [`Try ${tries} of the step ${quoted(name)} failed`, 'amber'],
  looped: ({ name, round }) => [`Round ${round} of the loop ${quoted(name)} finished`, 'green'],
  suspended: ({ name }) => [`Asked ${quoted(name)}`, 'amber'],
  answered: ({ by }) => [`Answered by ${by}`, 'blue'],
  accepted: () => ['Answer accepted', 'grey'],
  delivered: () => ['Answer delivered to the remote agent', 'grey'],
  expired: ({ name }) => [`${quoted(name)} expired`, 'red'],
  unused: ({ refused }) => [refused ? 'Answer not accepted' : 'The answer had no effect', 'red'],
  waiting: ({ name, wait }) => [
    `Waits for the ${wait ? (WAIT_KINDS[wait.kind] ?? wait.kind).toLowerCase() : 'end of'} ${quoted(name)}`,
    'amber',
  ],
  paused: ({ name }) => [`Paused for ${quoted(name)}`, 'amber'],
  resolved: ({ name, error }) =>
    error
      ? [`The wait for ${quoted(name)} failed`, 'red']
      : [`The wait for ${quoted(name)} is over`, 'green'],
  withdrawn: ({ name }) => [`No longer waits for ${quoted(name)}`, 'grey'],
  passed: ({ name }) => [`${quoted(name)} passed over what it was sent`, 'red'],
  raced: ({ name, value }) => [`“${String(value)}” won the race ${quoted(name)}`, 'green'],
  patched: ({ name, value }) => [
    `Takes the ${value ? 'new' : 'old'} path at ${quoted(name)}`,
    'grey',
  ],
  used: ({ name, usage }) => [`Tokens of ${quoted(name)}: ${usage && tokensOf(usage)}`, 'grey'],
  labeled: () => ['Labeled', 'grey'],
  owed: ({ name }) => [`Step ${quoted(name)} began, with an undo`, 'grey'],
  undoing: ({ by }) => [by ? `Undo asked for by ${by}` : 'Undo asked for', 'blue'],
  undone: ({ name, error }) =>
    error
      ? [`The undo of ${quoted(name)} failed`, 'red']
      : [`Step ${quoted(name)} was undone`, 'green'],
  artifact: ({ artifact }) => [artifact?.name ? `Output “${artifact.name}”` : 'Output', 'blue'],
  delegated: ({ name, remote = 'a remote agent' }) => [
    `Delegated ${quoted(name)} to ${remote}`,
    'blue',
  ],
  progress: () => ['Progress', 'grey'],
  claimed: () => ['Taken from the queue', 'grey'],
  interrupted: ({ cause }) =>
    cause === 'crash' ? ['Its replica was lost', 'red'] : ['Handed over', 'grey'],
  reached: () => ['A replay came to calls that it had not made before', 'grey'],
  late: () => ['Woken again, since the skill went on after its run had left memory', 'amber'],
  stumbled: () => ['A replay failed, and is tried again', 'amber'],
  blocked: ({ code }) => [`Blocked: ${code}`, 'red'],
  unblocked: () => ['No longer blocked', 'green'],
  retried: ({ by }) => [by ? `Retried by ${by}` : 'Retried', 'blue'],
  ended: ({ state, by = 'its caller or the app' }) =>
    state === 'TASK_STATE_CANCELED'
      ? [`Canceled by ${by}`, 'grey']
      : ((state && STATES[state]) ?? ['Ended', 'grey']),
};

export function tokensOf({ inputTokens, outputTokens }: TokenUsage): string {
  return `${inputTokens.toLocaleString('en')} in, ${outputTokens.toLocaleString('en')} out`;
}

/** For the event that ends an approval's wait with a decision. */
export function decisionTitle({ name, value }: EventView): Title {
  const { approved, by } = value as { approved: boolean; by: string[] };
  const verdict = approved ? 'approved' : 'declined';
  return [`${quoted(name)} was ${verdict} by ${by.join(' and ')}`, approved ? 'green' : 'red'];
}

export function hasOwnTitle({ kind }: EventView): boolean {
  return Object.hasOwn(TITLES, kind);
}

/** A kind with no title of its own is spelled out, with its name and who caused it. */
export function titleOf(event: EventView): Title {
  const { kind, name, by, error } = event;
  const generic = [wordsOf(kind), name && quoted(name), by && `by ${by}`].filter(Boolean).join(' ');
  return TITLES[kind]?.(event) ?? [generic, error ? 'red' : 'grey'];
}
