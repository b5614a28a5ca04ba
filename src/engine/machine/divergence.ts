import { asksOf, shownWith } from '../../log/asks.js';
import type { BlockCause, NamedCall, Remedies } from '../../log/entries.js';
import { checkOf, hasReturned, type RunState } from './state.js';

// What a developer is told of a replay that differs from its log.

const NAMES_SHOWN = 5;

const ADVICE =
  'If a deploy changed the skill, roll it back, or put the change behind run.patched(). If the skill reads the time, a random value or other data to decide which calls it makes, move that read into a run.step() of its own.';

const ACCEPT = 'To go on with the code as it is, retry the task with { "accept": true }';

export function describeCall(
  { rules }: RunState,
  { name, kind = 'call', asks }: NamedCall,
): string {
  const noun = asks?.agent ? 'delegation' : (rules.kinds[kind]?.noun ?? kind);
  return `the ${noun} "${name}"`;
}

export function differenceMessage(
  state: RunState,
  stored: NamedCall,
  how: string,
  remedy: keyof Remedies,
): string {
  const rewording =
    how.startsWith('is stored with the prompt') &&
    " A prompt may be reworded with compare: 'payload'.";
  const then = remedy === 'keeps' ? 'which keeps the stored one' : 'which makes the call anew';
  return `The replay differs: ${describeCall(state, stored)} ${how}. ${ADVICE}${rewording || ''} ${ACCEPT}, ${then}.`;
}

/** Why the task blocks, and what an operator's `accept` would do about it. */
export function divergenceOf(state: RunState): BlockCause {
  const { differences } = checkOf(state);
  const [first] = differences;
  if (!first) return shortfallOf(state);
  const named = (remedy: keyof Remedies): string[] =>
    differences.flatMap((one) => (one.remedy === remedy ? (one.call?.name ?? []) : []));
  const others = differences.slice(1).flatMap(({ call }) => (call ? `"${call.name}"` : []));
  const more = others.length > 0 ? ` These differ too: ${listOf(others)}.` : '';
  const asked = differences.flatMap(({ call }) => call ?? []);
  const calls = sideBySide(
    state,
    asked.map(({ name }) => name),
    asked,
  );
  return {
    message: first.message + more,
    calls,
    keeps: named('keeps'),
    replaces: named('replaces'),
  };
}

function shortfallOf(state: RunState): BlockCause {
  const { log, root, rules } = state;
  const { tries, unknown } = checkOf(state);
  const scopes = [root, ...tries.keys()].filter(({ closedBy }) => !closedBy);
  const excuses = [...new Set(scopes.flatMap(({ unreached = [] }) => [...unreached]))];
  const missing = excuses.map((name) => describeCall(state, log.calls.get(name) ?? { name }));
  const asked = unknown.map((call) => describeCall(state, call));
  const stepReturned = [...tries].find(([, settled]) => settled)?.[0].call.name;
  let instead = `It stood still for ${rules.replayGraceMs} ms (runs.replayGraceMs).`;
  if (stepReturned !== undefined) instead = `The step "${stepReturned}" returned first.`;
  if (hasReturned(state)) instead = 'It returned first.';
  if (asked.length > 0)
    instead = `It asks instead for ${listOf(asked)}, which the log does not have.`;
  const message = `The replay differs: the code no longer asks for ${listOf(missing)}, which the task has stored. ${instead} Nothing new was begun. ${ADVICE} ${ACCEPT}, which does the work of a renamed call again.`;
  return { message, calls: sideBySide(state, excuses, unknown), excuses };
}

function sideBySide({ log }: RunState, names: string[], asked: NamedCall[]): BlockCause['calls'] {
  const stored = names.slice(0, NAMES_SHOWN).map((name) => {
    const { kind, asks, asked: shown } = log.calls.get(name) ?? {};
    return { name, kind, asks: shown ? asksOf(shownWith(shown)) : asks };
  });
  return {
    stored,
    asked: asked.slice(0, NAMES_SHOWN).map(({ name, kind, asks }) => ({ name, kind, asks })),
  };
}

function listOf(items: string[]): string {
  const more = items.length - NAMES_SHOWN;
  return items.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
