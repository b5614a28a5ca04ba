import type { Socket } from 'node:net';
import type pg from 'pg';
import { sendCancel } from './cancel.js';
import { isOutage } from './errors.js';
import { PARSERS } from './parsers.js';
import { merged, type Result } from './sql.js';

/** A client of `pg`, with the fields that its types leave out. PGlite's stand-in has few of them. */
export type Client = pg.PoolClient & {
  binary?: boolean;
  readyForQuery?: boolean;
  processID?: number;
  secretKey?: number;
  connection?: { stream: Socket };
};

/** How long a statement may go unanswered. */
export interface Patience {
  timeoutMs: number;
  /** Asks the server, on another connection, whether this one's backend has nothing to do. */
  isIdle?(pid: number): Promise<boolean>;
}

const CHECK_EVERY_MS = 2000;

/** Made once, since taking a stack trace at each release is costly. */
const RELEASED = new Error('The transaction has ended.');

/** One connection, from when it is taken from the pool until it is given back. */
export class Session {
  /** Why the connection must not be used again. */
  private fault: Error | undefined;
  private canceling: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private readonly onError = (error: Error): void => void (this.fault ??= error);

  constructor(
    readonly client: Client,
    private readonly giveBack: (fault?: Error) => void,
    public patience?: Patience,
  ) {
    client.on('error', this.onError);
  }

  /** Runs a statement after those that were asked for before it. */
  readonly execute = (text: string, values?: unknown[]): Promise<Result> => {
    const result = this.last.then(() => this.run(text, values));
    this.last = result.catch(() => {});
    return result;
  };

  /** A connection that cannot roll back must not go back to the pool. */
  async rollBack(): Promise<void> {
    await this.execute('ROLLBACK').catch(this.onError);
  }

  /** The place in the pool is freed only once the server has been told to stop what it runs. */
  release(): void {
    const { fault, client } = this;
    this.fault ??= RELEASED;
    const free = (): void => {
      if (fault) client.connection?.stream.destroy();
      else client.off('error', this.onError);
      this.giveBack(fault);
    };
    if (this.canceling) void this.canceling.then(free);
    else free();
  }

  private async run(text: string, values?: unknown[]): Promise<Result> {
    if (this.fault) throw this.fault;
    try {
      return merged(await this.watch(this.client.query({ text, values, types: PARSERS })));
    } catch (error) {
      if (isOutage(error)) this.fault ??= error as Error;
      // Closing the socket would not stop a backend that waits for a lock.
      if (/^Query read timeout/.test((error as Error).message))
        this.canceling = sendCancel(this.client);
      throw error;
    }
  }

  /** Gives up on an answer at the time-out, or sooner if the server is not working on one. */
  private watch(answer: Promise<Result>): Promise<Result> {
    const { patience } = this;
    if (!patience) return answer;
    return new Promise((resolve, reject) => {
      const giveUp = (why: string): void => {
        // A blocked event loop fires timers first, so what has arrived gets a turn to be read.
        setImmediate(reject, new Error(`Query read timeout: ${why}`));
      };
      const deadline = setTimeout(giveUp, patience.timeoutMs, `no answer in time`);
      const check = setTimeout(() => {
        void this.isSilent().then((silent) =>
          silent ? giveUp('the connection is silent') : check.refresh(),
        );
      }, CHECK_EVERY_MS);
      const stop = (): void => [deadline, check].forEach(clearTimeout);
      answer.then(stop, stop);
      answer.then(resolve, reject);
    });
  }

  private async isSilent(): Promise<boolean> {
    const { connection, processID } = this.client;
    if (this.fault || !connection || !processID || !this.patience?.isIdle) return false;
    const { bytesRead } = connection.stream;
    const idle = await this.patience.isIdle(processID).catch(() => false);
    return idle && connection.stream.bytesRead === bytesRead;
  }
}
