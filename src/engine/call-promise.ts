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

  /** Resolves once it has settled, and does not count as awaiting it. */
  settled(): Promise<unknown> {
    return super.then(undefined, () => {});
  }

  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isAwaited = true;
    return super.then(onValue, onError);
  }
}
