import { BadRequestException, NotFoundException } from '@nestjs/common';
import { getMetadataStorage, validateSync } from 'class-validator';
import { rawRequest, type HttpRequest } from '../../lib/http-request.js';
import { isUuid } from '../../lib/ids.js';
import type { BodyReader } from '../../http/body-reader.js';
import { isJsonObject } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/model.js';
import type { Dto } from '../../protocol/validation/read-dto.js';
import { respell } from './spellings.js';

/**
 * The filters that say whose records are meant. An empty one is refused, since ignoring it would
 * match everyone's.
 */
const NEVER_EMPTY = [
  'tenant',
  'caller',
  'label',
  'contextId',
  'parent',
  'taskId',
  'actor',
  'failure',
  'receiver',
];

/**
 * Validates a request's fields against a DTO. It refuses an unknown field, since a misspelled
 * filter would match every task.
 */
export function readFields<T extends object>(dto: Dto<T>, raw: unknown): T {
  if (!isJsonObject(raw)) throw new BadRequestException(['the body must be a JSON object']);
  const rules = getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false);
  const known = new Set(rules.map(({ propertyName }) => propertyName));
  const instance = new dto();
  for (const [name, value] of Object.entries(raw)) {
    if (!known.has(name)) {
      const problem = `property ${name.slice(0, 100)} should not exist`;
      throw new BadRequestException([`${problem}: the known ones are ${[...known].join(', ')}`]);
    }
    // `@IsOptional` accepts null, which would widen a filter that a script failed to fill in.
    if (value === null && name !== 'data') {
      throw new BadRequestException([`${name} must not be null`]);
    }
    if (value !== undefined) (instance as JsonObject)[name] = respell(instance, name, value);
  }
  const problems = validateSync(instance, { stopAtFirstError: true }).flatMap(
    ({ constraints = {} }) => Object.values(constraints),
  );
  if (problems.length > 0) throw new BadRequestException(problems);
  return instance;
}

/**
 * Reads the query from the URL itself, so that the host's query parser does not matter. An empty
 * parameter counts as left out, unless it is one of `NEVER_EMPTY`.
 */
export function readQuery<T extends object>(dto: Dto<T>, request: HttpRequest): T {
  const params = queryOf(request);
  const fields = [...new Set(params.keys())].map((name) => {
    const given = params.getAll(name);
    const values = given.filter((value) => value.trim());
    if (values.length < given.length && NEVER_EMPTY.includes(name)) {
      throw new BadRequestException([`${name} is empty: give it a value, or leave it out`]);
    }
    return [name, values.length > 1 ? values : values[0]];
  });
  return readFields(dto, Object.fromEntries(fields));
}

/**
 * Reads the JSON body, and refuses any query: ignoring a `?dryRun=true` would perform the action
 * for real.
 */
export async function readBody(bodies: BodyReader, request: HttpRequest): Promise<unknown> {
  const body = (await bodies.read(request)) ?? {};
  if (queryOf(request).size > 0) {
    throw new BadRequestException(['this route takes no query: any fields go in the JSON body']);
  }
  bodies.checkDepth(body);
  return body;
}

/**
 * Refuses any field for an action that has no options, so that a `dryRun` is not silently ignored.
 */
export async function refuseFields(bodies: BodyReader, request: HttpRequest): Promise<void> {
  if (Object.keys((await readBody(bodies, request)) as object).length === 0) return;
  throw new BadRequestException(['this route takes no fields']);
}

/** The path's `:id`. Anything but a UUID is a 404. */
export function idOf({ params }: HttpRequest, thing: 'Task' | 'Delivery' = 'Task'): string {
  const id = params.id?.trim().toLowerCase() ?? '';
  if (isUuid(id)) return id;
  throw new NotFoundException(`${thing} not found.`);
}

function queryOf(request: HttpRequest): URLSearchParams {
  return new URLSearchParams(/\?(.*)/.exec(rawRequest(request).url ?? '')?.[1]);
}
