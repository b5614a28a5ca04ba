import { isDeepStrictEqual } from 'node:util';
import type { SkillRun } from '../../api/skill-run.js';
import { hooksOf } from '../../engine/run-hooks.js';

/**
 * Stands for a stored input whose classes, such as `URL`, cannot be restored. It serializes as that
 * input, so a replay asks the same question, but no tool may run with it.
 */
class Unrestorable {
  constructor(private readonly stored: unknown) {}

  toJSON(): unknown {
    return this.stored;
  }
}

/**
 * A replay parses a call's input again, and a schema's default, such as a new id or today's date,
 * may then differ. What was approved must be what runs, so the first input is stored.
 */
export async function pinned(run: SkillRun, name: string, parsed: unknown): Promise<unknown> {
  // A log may hold the question and no stored input. What the question showed then counts.
  const shown = hooksOf(run).payloadOf(`${name}:approval`) as { input: unknown } | undefined;
  const stored = await run.step(`${name}:input`, () => (shown ? shown.input : asJson(parsed)));
  try {
    return restored(stored, parsed);
  } catch {
    return new Unrestorable(stored);
  }
}

/**
 * Throws if the input could not be restored. Call it only just before the tool runs, since a replay
 * must first reach the stored approval.
 */
export function assertRestored(input: unknown): void {
  if (!(input instanceof Unrestorable)) return;
  throw new Error(
    'The call was not run: its schema now gives another input than the one that was approved.',
  );
}

/** An input as it is stored, and as whoever approves it sees it. */
export function asJson(input: unknown): unknown {
  const json = JSON.stringify(input, (_, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  ) as string | undefined;
  return json === undefined ? undefined : JSON.parse(json);
}

/** The stored values, in the types that the schema gives them, which JSON does not keep. */
function restored(stored: unknown, parsed: unknown): unknown {
  if (isDeepStrictEqual(stored, asJson(parsed))) return parsed;
  if (parsed instanceof Date) return new Date(stored as string);
  if (typeof parsed === 'bigint') return BigInt(stored as string);
  if (!isObject(stored) && !isObject(parsed)) return stored;
  if (stored == null || parsed == null) return stored;
  if (Array.isArray(stored) && Array.isArray(parsed)) {
    return stored.map((item, index) => restored(item, parsed[index]));
  }
  if (!isObject(stored) || !isObject(parsed) || 'toJSON' in parsed || ArrayBuffer.isView(parsed)) {
    throw new TypeError('The value cannot be made from its JSON.');
  }
  const fields = Object.entries(stored).map(([key, value]) => [key, restored(value, parsed[key])]);
  return Object.setPrototypeOf(Object.fromEntries(fields), Object.getPrototypeOf(parsed));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
