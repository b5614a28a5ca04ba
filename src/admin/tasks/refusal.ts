import { shownWith } from '../../log/asks.js';
import type { LogEntry } from '../../log/entries.js';
import type { RefusalView } from '../replies.js';

/** How a child, or a remote agent of ours, begins a question that it asks again. */
const PASSED_UP = /^That answer was not accepted: (.*?)\. (.*)$/s;

/** For a question that is asked again: why the last answer was refused, and the prompt without that. */
export function refusalOf(entry: LogEntry | undefined): RefusalView | undefined {
  if (entry?.kind !== 'suspended') return undefined;
  const { prompt } = shownWith(entry);
  const { refusal } = entry.suspension;
  if (refusal) return { reason: refusal, prompt };
  const [, reason, rest = ''] = PASSED_UP.exec(prompt) ?? [];
  return reason === undefined ? undefined : { reason, prompt: rest };
}
