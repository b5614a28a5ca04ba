import type { EventView } from '../../../admin/replies.js';
import { isolated } from '../../shared/direction.js';

/** How the engine ends the names that it makes from a skill's, and what each one stands for. */
const SUFFIXES: [suffix: RegExp, meaning: string][] = [
  [/:(@until|notify):reminder:[\d.]+:\w{8}$/, ' (reminder)'],
  [/:(@until|notify):escalated:\w{8}$/, ' (escalation)'],
  [/:notify:opened:\w{8}$/, ' (first notice)'],
  [/:(moved|question|asking|answer):\d+(:sent)?$/, ''],
  [/:retry:\d+$/, ' (tried again)'],
];

/** The name of a step or a wait, in quotes, as its skill gave it. */
export function quoted(name = ''): string {
  const [suffix = '', meaning = ''] = SUFFIXES.find(([one]) => one.test(name)) ?? [];
  return `“${isolated(name.replace(suffix, ''))}”${meaning}`;
}

export function skillOf({ agent, skill }: { agent: string; skill: string }): string {
  return `${isolated(agent)} / ${isolated(skill)}`;
}

/**
 * Whether an event only keeps the engine's books. While a child asks, its parent races the answer
 * against the child moving on without one, and the skill's author wrote none of that.
 */
export function isBookkeeping({ kind, name = '' }: EventView): boolean {
  if (kind === 'reached' || kind === 'judged') return true;
  return kind !== 'paused' && /:(moved|asking):\d+$/.test(name);
}
