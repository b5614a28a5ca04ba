import { hash } from 'node:crypto';
import type { SuspensionData } from '../protocol/extensions.js';
import { isJsonObject } from '../protocol/json.js';
import { dataOf } from '../protocol/parts.js';
import type { Asks, SuspendedEntry } from './entries.js';

/**
 * How much of a value is stored, to show a developer what differs. A longer value also gets a hash.
 */
const SHOWN_CHARS = 300;

/**
 * Turns each field of a call into text that can be compared. The order of an object's keys does not
 * matter.
 */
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

/**
 * Describes the first field that a call now asks differently, if there is one. With `compare`,
 * which is the option `compare: 'payload'`, the prompt may differ.
 */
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
