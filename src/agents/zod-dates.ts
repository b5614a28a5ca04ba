import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isISO8601 } from 'class-validator';
import type { JsonObject } from '../protocol/model.js';

// JSON has no dates. Zod's `z.date()` is shown as an ISO time, and so it must take one.

type Path = PropertyKey[];

interface ZodIssue extends StandardSchemaV1.Issue {
  expected?: string;
  /** For a union, the issues of each option, with paths that start at the union. */
  errors?: ZodIssue[][];
}

/** A date, or a time with its offset. With none, a time would depend on the replica's zone. */
const UNAMBIGUOUS = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** Zod calls this for each schema that it writes as JSON Schema. */
export function describeDate(context: {
  zodSchema: { _zod?: { def: { type: string } } };
  jsonSchema: JsonObject;
}): void {
  // oxlint-disable-next-line no-underscore-dangle
  if (context.zodSchema._zod?.def.type !== 'date') return;
  Object.assign(context.jsonSchema, { type: 'string', format: 'date-time' });
}

/**
 * A copy of the value in which ISO text has become a `Date` wherever Zod's issues say that it
 * expected one. It is `undefined` if there is no such place.
 */
export function withDates(
  value: unknown,
  issues: readonly ZodIssue[],
): { value: unknown } | undefined {
  const paths = datePaths(issues, ['value']);
  if (paths.length === 0) return undefined;
  const copy = { value: structuredClone(value) };
  let hasChanged = false;
  for (const path of paths) {
    const key = path.pop() as PropertyKey;
    const holder = Object(path.reduce((at: unknown, step) => Object(at)[step], copy));
    const text: unknown = holder[key];
    if (typeof text !== 'string' || !UNAMBIGUOUS.test(text)) continue;
    if (!isISO8601(text, { strict: true })) continue;
    holder[key] = new Date(text);
    hasChanged = true;
  }
  return hasChanged ? copy : undefined;
}

function datePaths(issues: readonly ZodIssue[], base: Path): Path[] {
  return issues.flatMap(({ path = [], expected, errors = [] }) => {
    const full = [...base, ...path.map((key) => (typeof key === 'object' ? key.key : key))];
    return expected === 'date' ? [full] : datePaths(errors.flat(), full);
  });
}
