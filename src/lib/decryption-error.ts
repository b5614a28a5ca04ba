import { A2AError } from '../protocol/errors.js';

/** A task's stored content cannot be decrypted on this replica. It says nothing about other tasks. */
export class DecryptionError extends A2AError {
  constructor(
    message: string,
    /** The id of the key that this replica lacks, if that is the cause. */
    readonly missingKey?: string,
  ) {
    super('INTERNAL_ERROR', message);
  }
}

/** Gives the error in place of throwing it, for work on many tasks that must go on with the others. */
export function orUndecrypted<T>(read: () => T): T | DecryptionError {
  try {
    return read();
  } catch (error) {
    return asUndecrypted(error);
  }
}

/** As `orUndecrypted`, for a promise's `catch`. */
export function asUndecrypted(error: unknown): DecryptionError {
  if (error instanceof DecryptionError) return error;
  throw error;
}
