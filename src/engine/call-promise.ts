/** What a skill gets from a call of `run`. It knows whether anything has awaited it. */
export class CallPromise<T> extends Promise<T> {
  static override readonly [Symbol.species] = Promise;
  isAwaited = false;
  readonly resolve: (value: T) => void;
  private readonly rejectNow: (error: unknown) => void;

  constructor() {
    let resolve!: (value: T) => void;
    let reject!: (error: unknown) => void;
    super((onValue, onError) => {
      resolve = onValue;
      reject = onError;
    });
    this.resolve = resolve;
    this.rejectNow = reject;
  }

  /** A call may fail before the skill awaits it. That must not end the process. */
  reject(error: unknown): void {
    super.then(undefined, () => {});
    this.rejectNow(error);
  }

  /** Resolves once it has settled, to its value if it has one. This does not count as awaiting it. */
  settled(): Promise<unknown> {
    return super.then(undefined, () => {});
  }

  /** A missing `await` would otherwise put `[object Promise]` in a prompt, or make a sum `NaN`. */
  [Symbol.toPrimitive](): never {
    throw new TypeError('A call of run gives a promise, which was used as a value. Await it.');
  }

  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isAwaited = true;
    return super.then(onValue, onError);
  }
}
