import { HttpException, type Type } from '@nestjs/common';
import { masked } from '../lib/masked.js';
import { httpMessage } from '../lib/stored-error.js';
import { FieldError } from '../protocol/error-details.js';
import { A2AError } from '../protocol/errors.js';
import type { Message, Part } from '../protocol/model.js';
import { textOf } from '../protocol/parts.js';
import type { A2AAgentOptions } from './agent.decorator.js';
import type { SkillDefinition } from './definitions.js';
import { checkReadings, readingsOf } from './schema.js';

/** The value for a skill's `@Input()`. Throws -32602 if the message does not fit its schema. */
export async function readInput(
  { id, input }: SkillDefinition,
  message: Message,
): Promise<unknown> {
  if (input === 'any') return undefined;
  if (input === 'text') return textOf(message.parts, '\n');
  const checked = await checkReadings(input, readingsOf(message.parts));
  if ('value' in checked) return checked.value;
  throw invalidInput(id, checked.problem);
}

/**
 * Throws -32602 if a `ValidationPipe` of the skill refuses the message's JSON. In a run such a pipe
 * sees only the DTO, from which unknown fields have gone, so `forbidNonWhitelisted` would find none.
 */
export async function checkValidationPipes(
  { id, input, validationPipes }: SkillDefinition,
  message: Message,
): Promise<void> {
  for (const pipe of (await validationPipes) ?? []) {
    // A copy, since the pipe removes keys in place.
    const json = structuredClone(readingsOf(message.parts)[0]);
    try {
      await pipe.transform(json, { type: 'body', metatype: input as Type });
    } catch (error) {
      const isRefusal = error instanceof HttpException && error.getStatus() < 500;
      throw isRefusal ? invalidInput(id, httpMessage(error) ?? error.message) : masked(error);
    }
  }
}

function invalidInput(skillId: string, problem: string): FieldError {
  return new FieldError(`Invalid input for the skill "${skillId}": ${problem}.`, {
    field: 'message.parts',
    description: problem,
  });
}

/** Throws -32005 for a part outside the input modes, if the skill or its agent declared any. */
export function checkInputModes(
  agent: A2AAgentOptions,
  skill: SkillDefinition,
  message: Message,
): void {
  const modes = inputModesOf(agent, skill);
  const index = message.parts.findIndex((part) => !fitsModes(modes, part));
  if (index < 0) return;
  throw new A2AError(
    'CONTENT_TYPE_NOT_SUPPORTED',
    `The media type of message.parts[${index}] is not supported. This skill takes ${modes.join(', ')}.`,
  );
}

/**
 * The media types that the skill takes: its own, or else its agent's. The list is empty if neither
 * declared any.
 */
export function inputModesOf(agent: A2AAgentOptions, { options }: SkillDefinition): string[] {
  return options.inputModes ?? agent.defaultInputModes ?? agent.inputModes ?? [];
}

export function fitsModes(modes: string[], part: Part): boolean {
  return modes.length === 0 || modes.some((mode) => matches(mode, part));
}

function matches(mode: string, part: Part): boolean {
  const wanted = essence(mode);
  const type = essence(part.mediaType ?? impliedType(part));
  if (wanted === '*/*' || wanted === type) return true;
  // `text` is a common spelling of `text/*`.
  return wanted.replace(/\/\*$/, '') === type.split('/')[0];
}

function impliedType({ text, data, url = '' }: Part): string {
  if (text !== undefined) return 'text/plain';
  // A data URL names its own type, which RFC 2397 makes plain text by default.
  const named = /^\s*data:([^;,]*)/i.exec(url)?.[1];
  if (named !== undefined) return named || 'text/plain';
  return data === undefined ? 'application/octet-stream' : 'application/json';
}

function essence(mediaType: string): string {
  return (mediaType.split(';')[0] ?? '').trim().toLowerCase();
}
