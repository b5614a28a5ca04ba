import { promptAfter, shownWith } from '../../log/asks.js';
import type { LogEntry } from '../../log/entries.js';
import { refusalIn } from '../../protocol/refusals.js';
import type { RefusalView } from '../replies.js';

/** For a question that is asked again: why the last answer was refused, and the prompt without that. */
export function refusalOf(entry: LogEntry | undefined): RefusalView | undefined {
  if (entry?.kind !== 'suspended') return undefined;
  const { prompt } = shownWith(entry);
  const { refusal } = entry.suspension;
  if (refusal) return { reason: refusal, prompt };
  // A child's or a remote agent's question is stored as its whole text, which begins with the
  // reason.
  const reason = refusalIn(entry.status.message);
  if (reason === undefined) return undefined;
  const preamble = promptAfter(reason, '');
  return { reason, prompt: prompt.startsWith(preamble) ? prompt.slice(preamble.length) : prompt };
}
