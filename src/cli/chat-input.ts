import type { RemoteHandle } from '../client/index.js';
import { deferred } from '../lib/deferred.js';

/** Sends a line to a working task. Resolves to false if the task takes no more of them. */
export type Steer = (line: string, handle: RemoteHandle) => Promise<boolean>;

/**
 * Hands out the lines that the user types. A line goes to the working task if that takes messages,
 * and otherwise waits for the next turn.
 */
export class ChatInput {
  private readonly lines: AsyncIterator<string>;
  private first: Promise<string | undefined> | undefined;

  constructor(
    lines: AsyncIterable<string>,
    private readonly steer: Steer | undefined,
  ) {
    this.lines = lines[Symbol.asyncIterator]();
  }

  /** `undefined` at the end of the input. */
  async next(): Promise<string | undefined> {
    const line = await this.peek();
    this.first = undefined;
    return line;
  }

  /**
   * Runs a turn. Once the turn has named its task, the lines that are typed meanwhile are sent to
   * that task.
   */
  async during<T>(turn: (onTask: (handle: RemoteHandle) => void) => Promise<T>): Promise<T> {
    const known = deferred<void>();
    let task: RemoteHandle | undefined;
    const result = turn((handle) => {
      task = handle;
      known.resolve();
    });
    const end = (): undefined => undefined;
    const over = result.then(end, end);
    await Promise.race([over, known.promise]);
    while (this.steer && task) {
      const line = await Promise.race([over, this.peek()]);
      if (line === undefined || (line && !(await this.steer(line, task)))) break;
      this.first = undefined;
    }
    return result;
  }

  private peek(): Promise<string | undefined> {
    return (this.first ??= this.lines
      .next()
      .then(({ done, value }) => (done ? undefined : value.trim())));
  }
}
