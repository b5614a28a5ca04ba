export type Method = (...args: unknown[]) => unknown;

/**
 * A wrapper that inherits from the method, and so has its name and its decorators' metadata.
 * Decorating the wrapper leaves the method as it is. `before` may change the arguments.
 */
export function wrapMethod(
  method: Method,
  after = (result: unknown): unknown => result,
  before?: (args: unknown[]) => void,
): Method {
  function wrapper(this: unknown, ...args: unknown[]): unknown {
    before?.(args);
    return after(method.apply(this, args));
  }
  Object.defineProperty(wrapper, 'name', { value: method.name });
  return Object.setPrototypeOf(wrapper, method) as Method;
}
