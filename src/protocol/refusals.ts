import { A2AError } from './errors.js';
import type { JsonObject, Message } from './model.js';

const ANSWER_REFUSED = 'ANSWER_REFUSED';

/** The metadata of a question that is asked again, because its last answer did not fit. */
export function refusalMetadata(reason: string): JsonObject {
  return { code: ANSWER_REFUSED, reason };
}

/** Why the last answer was refused, if this message asks its question again for that. */
export function refusalIn(message: Message | undefined): string | undefined {
  const { code, reason } = message?.metadata ?? {};
  return code === ANSWER_REFUSED && typeof reason === 'string' ? reason : undefined;
}

/** An answer, or the data of a vote, did not fit its schema. */
export class SchemaRefusal extends A2AError {
  constructor(
    readonly subject: 'answer' | 'data',
    /** What the schema found wrong, in its own words. */
    readonly problems: string,
  ) {
    super('INVALID_PARAMS', `That ${subject} was not accepted: ${problems}.`);
  }
}
