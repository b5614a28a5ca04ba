/**
 * A call of `run` that is wrong as it is written. It fails the task and cannot be caught, since a
 * `catch` that is meant for a declined card or an expired question would hide it.
 */
export class MisuseError extends TypeError {}
