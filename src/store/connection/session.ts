import type { Socket } from 'node:net';
import type pg from 'pg';
import { sendCancel } from './cancel.js';
import type { ClientFactory } from './data-source.js';
import { isOutage } from './errors.js';
import { PARSERS } from './parsers.js';
import { merged, type StatementResult } from './sql.js';

/** A client of `pg`, with the fields that its types leave out. PGlite's stand-in has few of them. */
export type Client = pg.PoolClient & {
  binary?: boolean;
  readyForQuery?: boolean;
  processID?: number;
  secretKey?: number;
  connection?: { stream: Socket };
};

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
    private readonly driver: ClientFactory,
    /** How long a statement may go unanswered. */
    private readonly timeoutMs: number | undefined,
  ) {
    client.on('error', this.onError);
  }

  /** Runs a statement after those that were asked for before it. */
  readonly execute = (text: string, values?: unknown[]): Promise<StatementResult> => {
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

  private async run(text: string, values?: unknown[]): Promise<StatementResult> {
    if (this.fault) throw this.fault;
    try {
      return merged(await this.limit(this.client.query({ text, values, types: PARSERS })));
    } catch (error) {
      if (isOutage(error)) this.fault ??= error as Error;
      // Closing the socket would not stop a backend that waits for a lock.
      if (/^Query read timeout/.test((error as Error).message))
        this.canceling = sendCancel(this.client, this.driver);
      throw error;
    }
  }

  private limit(answer: Promise<StatementResult>): Promise<StatementResult> {
    const { timeoutMs } = this;
    if (!timeoutMs) return answer;
    return new Promise((resolve, reject) => {
      // A blocked event loop fires timers first, so what has arrived gets a turn to be read.
      const giveUp = (): unknown =>
        setImmediate(reject, new Error('Query read timeout: no answer in time'));
      const deadline = setTimeout(giveUp, timeoutMs);
      void answer.then(resolve, reject).then(() => clearTimeout(deadline));
    });
  }
}
