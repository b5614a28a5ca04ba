/** Throw it from a skill to end the task as `rejected`. The caller sees the message. */
export class TaskRejectedError extends Error {
  override readonly name: string = 'TaskRejectedError';
}

/** Throw it from a skill to end the task as `failed`. The caller sees the message. */
export class TaskFailedError extends Error {
  override readonly name: string = 'TaskFailedError';
}

/** Thrown by a wait that nothing resolved within its `expiresInMs`. Uncaught, it fails the task. */
export class SuspensionExpiredError extends TaskFailedError {
  override readonly name: string = 'SuspensionExpiredError';
}

/**
 * Why a run was stopped. `failed` means that the skill has thrown in another branch. A branch that
 * lost a `run.race` is `canceled`. `blocked` means that the task has stopped until a deploy or an
 * operator mends it.
 */
export type AbortCause = 'canceled' | 'failed' | 'timeout' | 'blocked' | 'lease-lost' | 'shutdown';

/** The `reason` of `run.signal`, and what the run's methods throw once it has aborted. */
export class RunAbortedError extends Error {
  override readonly name: string = 'RunAbortedError';

  constructor(
    /** After `blocked`, `lease-lost` and `shutdown` the task goes on later: undo nothing. */
    readonly code: AbortCause,
  ) {
    super(`The run was stopped: ${code}.`);
  }
}
