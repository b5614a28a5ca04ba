import type { EventView } from '../../../admin/replies.js';
import type { TokenUsage } from '../../../api/run-options.js';
import { isolated } from '../../shared/direction.js';
import type { Tone } from '../../shared/notices.js';
import { countOf, wordsOf } from '../../shared/words.js';
import { BLOCKS } from '../parts/blocks.js';
import { quoted } from '../parts/names.js';
import { STATES } from '../parts/states.js';
import { WAIT_KINDS } from '../parts/waits.js';
import { verdictIn } from '../questions/fate.js';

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
  suspended: ({ name, refusal }) => [
    refusal
      ? `Asked ${quoted(name)} again, since the answer was not accepted`
      : `Asked ${quoted(name)}`,
    'amber',
  ],
  answered: (event) => {
    const verdict = verdictIn(event);
    const by = event.byModel ? `a model, for ${event.by}` : event.by;
    if (verdict === undefined) return [`Answered by ${by}`, 'blue'];
    return verdict ? [`Approved by ${by}`, 'green'] : [`Declined by ${by}`, 'red'];
  },
  accepted: () => ['Answer accepted', 'grey'],
  delivered: () => ['Answer delivered to the remote agent', 'grey'],
  expired: ({ name }) => [`${quoted(name)} expired`, 'red'],
  unused: ({ refused }) => [refused ? 'Answer not accepted' : 'The answer had no effect', 'red'],
  waiting: ({ name, wait }) => [
    `Waits for the ${wait ? (WAIT_KINDS[wait.kind] ?? wait.kind).toLowerCase() : 'end of'} ${quoted(name)}`,
    'amber',
  ],
  paused: ({ name }) => [`Paused for ${quoted(name)}`, 'amber'],
  resolved: ({ name, error, messages }) => {
    if (messages) return [`Read ${countOf(messages.length, 'message')} at ${quoted(name)}`, 'blue'];
    return error
      ? [`The wait for ${quoted(name)} failed`, 'red']
      : [`The wait for ${quoted(name)} is over`, 'green'];
  },
  withdrawn: ({ name }) => [`No longer waits for ${quoted(name)}`, 'grey'],
  passed: ({ name }) => [`A signal did not fit ${quoted(name)}, and was passed over`, 'red'],
  raced: ({ name, value }) => [`${quoted(String(value))} came first in ${quoted(name)}`, 'green'],
  patched: ({ name, value }) => [
    `Takes the ${value ? 'new' : 'old'} path at ${quoted(name)}`,
    'grey',
  ],
  used: ({ name, usage }) => [`Tokens of ${quoted(name)}: ${usage && tokensOf(usage)}`, 'grey'],
  conversed: ({ name }) => [`Noted the remote agent's context for ${quoted(name)}`, 'grey'],
  labeled: () => ['Labeled', 'grey'],
  owed: ({ name }) => [`Step ${quoted(name)} began, and can be undone`, 'grey'],
  undoing: ({ by }) => [by ? `Undo asked for by ${by}` : 'Undo asked for', 'blue'],
  undone: ({ name, error }) =>
    error
      ? [`The undo of ${quoted(name)} failed`, 'red']
      : [`Step ${quoted(name)} was undone`, 'green'],
  artifact: ({ artifact }) => [
    artifact?.name ? `Output ${quoted(artifact.name)}` : 'Output',
    'blue',
  ],
  delegated: ({ name, remote = 'a remote agent' }) => [
    `Delegated ${quoted(name)} to ${remote}`,
    'blue',
  ],
  progress: () => ['Progress', 'grey'],
  claimed: () => ['Picked up by a server', 'grey'],
  interrupted: ({ cause }) =>
    cause === 'crash'
      ? ['Its server stopped without warning', 'red']
      : ['Put back in the queue by its server', 'grey'],
  late: () => ['Woken again, since the skill still had work to do', 'amber'],
  stumbled: () => ['An error came while catching up with earlier work. It is tried again', 'amber'],
  blocked: ({ code }) => [code ? `Blocked. ${BLOCKS[code][0]}` : 'Blocked', 'red'],
  unblocked: () => ['No longer blocked', 'green'],
  retried: ({ by, name }) => [
    `Retried${by ? ` by ${by}` : ''}${name ? `, from the step ${quoted(name)}` : ''}`,
    'blue',
  ],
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
  return [
    `${quoted(name)} was ${verdict} by ${by.map(isolated).join(' and ')}`,
    approved ? 'green' : 'red',
  ];
}

export function hasOwnTitle({ kind }: EventView): boolean {
  return Object.hasOwn(TITLES, kind);
}

/** A kind with no title of its own is spelled out, with its name and who caused it. */
export function titleOf(event: EventView): Title {
  const { kind, name, error } = event;
  const by = event.by && isolated(event.by);
  const generic = [wordsOf(kind), name && quoted(name), by && `by ${by}`].filter(Boolean).join(' ');
  return TITLES[kind]?.({ ...event, by }) ?? [generic, error ? 'red' : 'grey'];
}
