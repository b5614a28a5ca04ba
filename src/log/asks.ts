import { hash } from 'node:crypto';
import type { SuspensionData } from '../protocol/extensions.js';
import { isJsonObject } from '../protocol/json.js';
import { dataOf } from '../protocol/parts.js';
import type { Asks, SuspendedEntry } from './entries.js';

/** Enough to show a developer what differs. A longer value is known by its hash. */
const SHOWN_CHARS = 300;

/** What a call asks, with each field as text that is the same for the same JSON, in any order of keys. */
export function asksOf(fields: Record<string, unknown>): Asks {
  const asks: Asks = {};
  for (const [name, value] of Object.entries(fields)) {
    const json = JSON.stringify(value ?? null, withSortedKeys);
    asks[name] =
      json.length <= SHOWN_CHARS
        ? json
        : `${json.slice(0, SHOWN_CHARS)}… (${hash('sha256', json, 'base64url').slice(0, 22)})`;
  }
  return asks;
}

/** How what a call asks now differs from what it asked before, if it does. `compare` excuses the prompt. */
export function differenceIn(before: Asks, now: Asks, compare?: string): string | undefined {
  const fields = Object.keys(now).filter((one) => !compare || one !== 'prompt');
  const field = fields.find((one) => one in before && before[one] !== now[one]);
  return (
    field && `is stored with the ${field} ${before[field]}, and the code now gives ${now[field]}`
  );
}

/** The text of a question's status. */
export function promptAfter(refusal: string | undefined, prompt: string): string {
  return refusal ? `That answer was not accepted: ${refusal}. ${prompt}` : prompt;
}

/** The prompt and the payload that a question was shown with. */
export function shownWith({ status, suspension }: SuspendedEntry): {
  prompt: string;
  payload: unknown;
} {
  const parts = status.message?.parts ?? [];
  const prompt = (parts[0]?.text ?? '').slice(promptAfter(suspension.refusal, '').length);
  return { prompt, payload: (dataOf(parts) as SuspensionData | undefined)?.suspendPayload };
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
