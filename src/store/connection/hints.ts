import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Injectable, Logger } from '@nestjs/common';
import pg from 'pg';
import { Batcher } from '../../lib/batcher.js';
import { A2AConfig } from '../../lib/config.js';
import { BackgroundLoop } from '../../lib/background-loop.js';
import { clientConfigBeside } from './credentials.js';
import { Database } from './database.js';
import { describeRefusal } from './errors.js';

const TIMEOUT_MS = 5000;

/**
 * What a hint says, and what its subject is:
 *
 * - `grew`: the log of this task has new entries.
 * - `stopped`: the run with this lease has been canceled or blocked.
 * - `posted`: this task has a new post.
 * - `queued`: this job queue has a new job.
 * - `ready`: this skill, or with `*` any, has a task to claim.
 * - `paused`: this skill has been paused or resumed.
 * - `erased`: tasks have been deleted.
 */
type Topic = 'grew' | 'stopped' | 'posted' | 'queued' | 'ready' | 'paused' | 'erased';

/**
 * Tells the other replicas to look now, by NOTIFY. Every reader also polls, so a lost hint costs
 * only latency. A hint is sent after its transaction has committed, since a NOTIFY inside a
 * transaction makes its commit take a lock that the whole cluster shares.
 */
@Injectable()
export class Hints {
  /** Names this replica. */
  readonly replicaId: string = randomUUID();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly channel: string;
  private readonly keeper = new BackgroundLoop('A2AHints', 2000, () => this.keepListening());
  private readonly logger = new Logger('A2AHints');
  /** Where to listen: at `listen.url`, nowhere, or by default where the pool connects. */
  private readonly listen: pg.ClientConfig | false | undefined;
  private listener: pg.Client | undefined;
  private hasWarned = false;
  private readonly outbox = new Batcher<string, unknown>(
    (hints) =>
      this.database.query('SELECT pg_notify($1, hint) FROM unnest($2::text[]) hint', [
        this.channel,
        [...new Set(hints)],
      ]),
    { weight: () => 1 / 1000, failsAll: () => true },
  );

  constructor(
    private readonly database: Database,
    config: A2AConfig,
  ) {
    this.channel = `${config.schema}_hints`;
    const { listen, database: given } = config.options;
    const main = 'url' in given ? given : { url: undefined };
    this.listen =
      database.isEmbedded || config.isReadOnly
        ? false
        : listen && clientConfigBeside(main, listen.url, 'listen.url');
  }

  start(): void {
    if (this.listen === false) return;
    if (this.listen || !this.database.isPooled) return this.keeper.start();
    // LISTEN would stay on the pooler's session, and its next client would get our hints.
    this.logger.log(
      'Postgres is behind a pooler, so this replica polls for the work of others. ' +
        'For less delay, give "listen" a URL that can LISTEN.',
    );
  }

  async stop(): Promise<void> {
    await this.keeper.stop();
    this.dropListener();
  }

  on(topic: Topic, listener: (subject: string) => void): void {
    this.events.on(topic, listener);
  }

  /** Tells every replica, this one included. */
  tellAll(topic: Topic, subject: string): void {
    this.events.emit(topic, subject);
    this.tellOthers(topic, subject);
  }

  tellOthers(topic: Topic, subject: string): void {
    if (this.listen === false) return;
    this.outbox.add(`${this.replicaId} ${topic} ${subject}`).catch(() => {});
  }

  /**
   * Connects if need be, and sends LISTEN. Repeating that is harmless, and shows that the
   * connection still works.
   */
  private async keepListening(): Promise<void> {
    try {
      if (!this.listener) {
        this.listener = this.newClient()
          .on('error', () => {})
          .on('notification', ({ payload = '' }) => {
            const [from, topic = '', subject] = payload.split(' ');
            if (from !== this.replicaId && topic !== 'error') this.events.emit(topic, subject);
          });
        await this.listener.connect();
      }
      await this.listener.query(`LISTEN "${this.channel}"`);
      this.hasWarned = false;
    } catch (error) {
      // The database logs its own outages.
      if (this.listen && !this.hasWarned) {
        this.logger.warn(
          `Cannot listen at "listen.url" (${describeRefusal(error)}). Polling meanwhile.`,
        );
      }
      this.hasWarned = true;
      this.dropListener();
    }
  }

  private newClient(): pg.Client {
    const limits = { connectionTimeoutMillis: TIMEOUT_MS, query_timeout: TIMEOUT_MS };
    if (this.listen)
      return new pg.Client({ application_name: 'nest-a2a', ...limits, ...this.listen });
    const { Client, clientConfig } = this.database.driver;
    // The pool hides the password from a spread.
    return new Client({ ...limits, ...clientConfig, password: clientConfig.password });
  }

  private dropListener(): void {
    this.listener?.end().catch(() => {});
    this.listener = undefined;
  }
}
