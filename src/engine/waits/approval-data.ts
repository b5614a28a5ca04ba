import { isDeepStrictEqual } from 'node:util';
import { checkReadings, jsonSchemaOf, type Checked } from '../../agents/schema.js';
import type { ApprovalResult } from '../../api/approvals.js';
import type { Schema } from '../../api/skill-run.js';
import { asStored } from '../../lib/as-stored.js';
import { asJson } from '../../lib/stored-value.js';
import type { Judgement } from '../../log/entries.js';
import type { JsonObject } from '../../protocol/model.js';
import type { Read } from './wait.js';

// The data of an approval that has a schema. That schema lives in the skill, so only a run can judge.

/**
 * Keywords that are wording, or that a new version of the schema's library may spell differently. A
 * pattern is still enforced, as a refinement is.
 */
const UNCOMPARED = new Set(['$schema', '$comment', 'title', 'description', 'pattern']);

/**
 * What is wrong with a vote's data, or else the data as its voters are to see it. Where it can be,
 * that is what the skill will get, with defaults filled in and unknown fields dropped, so that two
 * spellings of the same thing agree. Where the schema converts it, as from euros to cents, it is the
 * data as it was sent.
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

/** The decision with its data as the schema gives it, unless the schema is not the one that was voted by. */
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

/** It is undefined for a value that JSON cannot hold, such as a `Map`. */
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
