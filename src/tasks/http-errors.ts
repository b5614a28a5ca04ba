import { A2AError, type A2AErrorReason } from '../protocol/errors.js';

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** The protocol gives all of these a 400. An ordinary HTTP API tells them apart. */
const STATUSES: Partial<Record<A2AErrorReason, number>> = {
  UNSUPPORTED_OPERATION: 409,
  TASK_NOT_CANCELABLE: 409,
  CONTENT_TYPE_NOT_SUPPORTED: 415,
};

/** An error's status on a route that is not the protocol's. */
export function httpStatusOf({ reason, status }: A2AError): number {
  return STATUSES[reason] ?? status;
}

/**
 * Adds the fields of the package `http-errors` to each `A2AError` that comes out of a method of the
 * class, whether it is thrown, rejected or ends an async generator. Nest's default filter answers
 * such an error with its status and message. So a host's controller needs no filter of ours, and
 * the host's own filters still apply.
 */
export function ThrowsHttpErrors(): ClassDecorator {
  return ({ prototype }) => {
    const methods = prototype as Record<string, Method>;
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(methods))) {
      if (name !== 'constructor' && value) methods[name] = withHttpErrors(value);
    }
  };
}

function withHttpErrors(method: Method): Method {
  return function (...args) {
    try {
      const result = method.apply(this, args);
      if (result instanceof Promise) return result.catch(rethrow);
      return Symbol.asyncIterator in Object(result)
        ? relay(result as AsyncIterable<unknown>)
        : result;
    } catch (error) {
      return rethrow(error);
    }
  };
}

async function* relay(events: AsyncIterable<unknown>): AsyncGenerator {
  try {
    yield* events;
  } catch (error) {
    rethrow(error);
  }
}

function rethrow(error: unknown): never {
  if (!(error instanceof A2AError)) throw error;
  const status = httpStatusOf(error);
  throw Object.assign(error, { status, statusCode: status, expose: true });
}
