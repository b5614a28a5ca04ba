import { isDeepStrictEqual } from 'node:util';
import { checkReadings, jsonSchemaOf, type Checked } from '../../agents/schema.js';
import type { ApprovalResult } from '../../api/approvals.js';
import type { Schema } from '../../api/skill-run.js';
import { asStored } from '../../lib/as-stored.js';
import { asJson } from '../../lib/stored-value.js';
import type { Judgement } from '../../log/entries.js';
import type { JsonObject } from '../../protocol/model.js';
import type { Read } from './wait.js';

// The data in the votes of an approval that has a schema. The schema exists only in the skill's
// code, so only a run can check that data.

/**
 * Keywords that are wording, or that a new version of the schema's library may spell differently. A
 * pattern is still enforced, as a refinement is.
 */
const UNCOMPARED = new Set(['$schema', '$comment', 'title', 'description', 'pattern']);

/**
 * Checks a vote's data, and gives either what is wrong with it or the data to show to voters.
 *
 * Where possible that is the schema's output, with defaults filled in and unknown fields dropped,
 * so that two spellings of the same thing agree. If the schema converts values, as from euros to
 * cents, it is the data as it was sent.
 */
export async function judge(schema: Schema, sent: unknown): Promise<Judgement> {
  const checked = await check(schema, sent);
  if ('problem' in checked) return checked;
  const made = jsonOf(checked.value);
  // A DTO may give a field another name than it has in JSON, under which no form would find it.
  const known = keysIn([sent, jsonSchemaOf(schema)]);
  if (made === undefined || ![...keysIn(made)].every((key) => known.has(key)))
    return { data: sent };
  return { data: isDeepStrictEqual(await check(schema, made), checked) ? made : sent };
}

/**
 * The decision for the skill, with its data passed through the schema. It `differs` if a deploy has
 * changed the schema so that the approved data no longer fits.
 */
export async function readDecision(
  stored: ApprovalResult,
  schema: Schema | undefined,
): Promise<Read<ApprovalResult>> {
  const result = asStored(stored);
  const hasData = result.data !== undefined;
  if (!result.approved || (!schema && !hasData)) return { value: result };
  if (!schema) return { differs: 'was approved with data, and the code now gives it no schema' };
  if (!hasData) return { differs: 'was approved with no data, and the code now gives it a schema' };
  const checked = await check(schema, result.data);
  if ('value' in checked) return { value: { ...result, data: checked.value } };
  return { differs: `was approved with data that its schema now refuses (${checked.problem})` };
}

/** What a replay compares of a schema: the fields of its form, with their types, bounds and defaults. */
export function outlineOf(schema: JsonObject | undefined): unknown {
  const compared = (key: string, value: unknown): unknown =>
    typeof value === 'string' && UNCOMPARED.has(key) ? undefined : value;
  return schema && JSON.parse(JSON.stringify(schema, compared));
}

function check(schema: Schema, data: unknown): Promise<Checked> {
  return checkReadings(schema, [asStored(data)]);
}

/** The value as JSON, or `undefined` if JSON cannot hold it, as with a `Map`. */
function jsonOf(value: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(asJson(value, 'The data')));
  } catch {
    return undefined;
  }
}

function keysIn(json: unknown, keys = new Set<string>()): Set<string> {
  if (typeof json !== 'object' || json === null) return keys;
  for (const [key, value] of Object.entries(json)) {
    if (!Array.isArray(json)) keys.add(key);
    keysIn(value, keys);
  }
  return keys;
}
