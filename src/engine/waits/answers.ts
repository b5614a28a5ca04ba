import { checkReadings, jsonSchemaOf, readingsOf, type Checked } from '../../agents/schema.js';
import type { Schema } from '../../api/skill-run.js';
import type { Message } from '../../protocol/model.js';
import { dataOf, textOf } from '../../protocol/parts.js';
import { readYesOrNo } from '../../protocol/yes-or-no.js';

/** The value that a message answers a question with, or what is wrong with it. */
export async function readAnswer({ parts }: Message, schema?: Schema): Promise<Checked> {
  const readings = readingsOf(parts);
  if (!schema) return { value: readings[0] };
  if (dataOf(parts) === undefined && isYesOrNo(schema)) {
    const approved = readYesOrNo(textOf(parts, ' '));
    if (approved !== undefined) readings.unshift({ approved });
    else if (typeof readings[0] !== 'object') return { problem: 'answer yes or no' };
  }
  return checkReadings(schema, readings);
}

/** Whether the schema's only required field is a boolean `approved`. */
function isYesOrNo(schema: Schema): boolean {
  const { required, properties } = jsonSchemaOf(schema) as {
    required?: string[];
    properties?: { approved?: { type?: unknown } };
  };
  return required?.join() === 'approved' && properties?.approved?.type === 'boolean';
}

/**
 * What is wrong with credentials, in words that are safe to show. A validator's message may quote
 * what it was given, or a part of it, so a problem that shares text with a value keeps only its field.
 */
export function withoutValues(problem: string, { parts }: Message): string {
  const values = leavesOf(readingsOf(parts)[0]);
  const quotes = (text: string): boolean =>
    values.some((value) => fragmentsOf(text, value.length).some((part) => value.includes(part)));
  const safe = problem.split('; ').map((one) => {
    if (!quotes(one)) return one;
    const field = /^[\w.]+(?=: | must )/.exec(one)?.[0];
    return `${field && !quotes(field) ? field : 'it'} does not fit the schema`;
  });
  return [...new Set(safe)].join('; ');
}

function leavesOf(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf);
  return [String(value).toLowerCase()].filter(Boolean);
}

/** Each run of four characters in the text, or of fewer if the value is shorter. */
function fragmentsOf(text: string, valueLength: number): string[] {
  const size = Math.min(4, valueLength);
  const lower = text.toLowerCase();
  return Array.from({ length: lower.length - size + 1 }, (_, at) => lower.slice(at, at + size));
}
