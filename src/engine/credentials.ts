import type { Packed } from '../lib/stored-value.js';

/**
 * The names of the fields that count as secret. An answer's other fields, such as a user's name,
 * may well be in a result.
 */
const SECRET_FIELD = /(^key|authorization|token|secret|password|(api|secret|private)[_-]?key)$/i;

/** A shorter secret is not looked for, since it could be in a result by chance. */
const MIN_LENGTH = 8;

/**
 * The answers that `run.requireAuth` has given a run. They are kept out of the log so that they can
 * be erased, which would be in vain if the skill then had one stored as a result.
 */
export class Credentials {
  /** The names of the questions, by the JSON of each secret: an answer in text, or such a field of one. */
  private readonly questions = new Map<string, string>();

  add(question: string, answer: unknown): void {
    for (const secret of typeof answer === 'string' ? [answer] : secretFieldsOf(answer)) {
      if (secret.length >= MIN_LENGTH) this.questions.set(JSON.stringify(secret), question);
    }
  }

  /**
   * Throws a `TypeError` about `subject` if the value holds one of the secrets, unchanged, at any
   * depth.
   */
  refuseIn({ value }: Packed, subject: string): void {
    const json = JSON.stringify(value) ?? '';
    for (const [secret, question] of this.questions) {
      if (!json.includes(secret)) continue;
      throw new TypeError(
        `${subject} has the credentials of "${question}", which would be stored with the task. Call run.requireAuth() outside the step, and return nothing that has its answer.`,
      );
    }
  }
}

function secretFieldsOf(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, field]: [string, unknown]) =>
    typeof field === 'string' && SECRET_FIELD.test(key) ? field : secretFieldsOf(field),
  );
}
