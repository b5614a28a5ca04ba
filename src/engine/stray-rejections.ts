// `items.forEach(async (item) => { await run.step(…) })` awaits each step in a function that nothing
// awaits. A step's failure then ends up as an unhandled rejection, for which Node ends the process,
// and every other task in it. Node reports one in the same turn of the event loop as the error is
// given, so a listener for the rest of that turn catches ours, and leaves the process as it was.

const watched = new Map<unknown, () => void>();
/** The promises that each error has rejected, and that nothing has handled since. */
const strays = new WeakMap<object, Set<Promise<unknown>>>();
const errorsOf = new WeakMap<Promise<unknown>, object>();

/** Has `onStray` called, in place of ending the process, if this error goes unhandled at once. */
export function catchStray(error: unknown, onStray: () => void): void {
  if (Object(error) !== error) return;
  if (watched.size === 0) {
    process.on('unhandledRejection', onUnhandled);
    setImmediate(() => {
      watched.clear();
      process.off('unhandledRejection', onUnhandled);
    });
  }
  watched.set(error, onStray);
}

export function isStray(error: unknown): boolean {
  return Boolean(strays.get(error as object)?.size);
}

function onUnhandled(reason: unknown, promise: Promise<unknown>): void {
  const onStray = watched.get(reason);
  if (!onStray) {
    // As Node would with no listener.
    if (process.listenerCount('unhandledRejection') === 1) throw reason;
    return;
  }
  const error = reason as object;
  strays.set(error, (strays.get(error) ?? new Set<Promise<unknown>>()).add(promise));
  errorsOf.set(promise, error);
  if (!process.listeners('rejectionHandled').includes(onHandled)) {
    process.on('rejectionHandled', onHandled);
  }
  onStray();
}

function onHandled(promise: Promise<unknown>): void {
  strays.get(errorsOf.get(promise) as object)?.delete(promise);
}
