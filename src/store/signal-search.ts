import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from './connection/database.js';
import { ContentCipher } from './encryption/content-cipher.js';
import { signalTopic } from './inbox.repository.js';

interface UntakenSignal {
  id: string;
  topic: string;
  at: Date;
  /** A wait has passed it over, since it did not fit that wait's schema. */
  passedOver: boolean;
  bytes: number;
  /** Left out if it is large. */
  data?: unknown;
}

const SHOWN_BYTES = 32 * 1024;

/** The signals in a task's inbox, as operators see them. */
@Injectable()
export class SignalSearch {
  constructor(
    private readonly database: Database,
    private readonly cipher: ContentCipher,
  ) {}

  /** The id of the latest signal of a topic. In the transaction that has stored one, it is that one's. */
  async latestId(tx: Transaction, taskId: string, topic: string): Promise<string | undefined> {
    const [row] = await tx.query<{ id: string | null }>(
      `SELECT max(id)::text AS id FROM ${this.database.schema}.inbox
       WHERE task_id = $1 AND NOT is_taken AND topic = $2`,
      [taskId, signalTopic(topic)],
    );
    return row?.id ?? undefined;
  }

  /** Those that no wait has taken, oldest first. */
  async untaken(taskId: string, limit: number, after = '0'): Promise<UntakenSignal[]> {
    const prefix = signalTopic('');
    const rows = await this.database.query<UntakenSignal & { body: string | null }>(
      `SELECT i.id::text, topic, at, state = 'passed' AS "passedOver", ${this.database.schema}.content_bytes(body) AS bytes,
         CASE WHEN ${this.database.schema}.content_bytes(body) <= ${SHOWN_BYTES} THEN body END AS body
       FROM ${this.database.schema}.inbox i
       WHERE task_id = $1 AND i.id > $2 AND NOT is_taken AND starts_with(topic, $3)
       ORDER BY i.id LIMIT $4`,
      [taskId, after, prefix, limit],
    );
    return rows.map(({ body, ...signal }) => ({
      ...signal,
      topic: signal.topic.slice(prefix.length),
      data:
        body === null ? undefined : (JSON.parse(this.cipher.open('post', taskId, body)) as unknown),
    }));
  }
}
