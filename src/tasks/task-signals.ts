import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { derivedId, isUuid } from '../lib/ids.js';
import { isKey, KEY_RULE } from '../lib/keys.js';
import { A2AError } from '../protocol/errors.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { Database, type Sql } from '../store/connection/database.js';
import {
  InboxRepository,
  signalTopic,
  type NewPost,
  type SignalResult,
  type SignalRoute,
} from '../store/inbox.repository.js';
import { PassedSignals } from '../store/passed-signals.js';
import { found } from './call.js';
import { inboxFull, jsonTextOf } from './post-checks.js';

interface Signal {
  topic: string;
  data?: unknown;
  id?: string;
}

/** A `corrected` signal has taken the place of one with its id that a wait had passed over. */
type SignalOutcome = 'stored' | 'corrected' | 'repeated';

/** Takes signals for tasks. */
@Injectable()
export class TaskSignals {
  constructor(
    private readonly database: Database,
    private readonly inbox: InboxRepository,
    private readonly passed: PassedSignals,
    private readonly config: A2AConfig,
  ) {}

  /** Resolves, once it is stored, to what became of it. */
  async send(
    taskId: string,
    { topic, data, id }: Signal,
    route?: SignalRoute,
  ): Promise<SignalOutcome> {
    if (!isKey(topic)) throw invalidParams('The topic of a signal', `must be ${KEY_RULE}`);
    const key = Number.isSafeInteger(id) ? String(id) : id;
    if (key !== undefined && !isKey(key))
      throw invalidParams('The id of a signal', `must be ${KEY_RULE}`);
    const body = this.encode(data);
    const dedupKey = key && derivedId(taskId, topic, key);
    const post = { taskId, topic: signalTopic(topic), body, dedupKey };
    const result = isUuid(taskId) ? await this.store(post, route) : 'missing';
    if (result === 'missing') return found<never>(undefined);
    if (result === 'ended') {
      throw new A2AError('UNSUPPORTED_OPERATION', 'The task has ended, and takes no more signals.');
    }
    if (result === 'stored' || result === 'corrected' || result === 'repeated') return result;
    throw inboxFull('The signals that this task has not taken yet', result, this.config.limits);
  }

  private async store(post: NewPost, route?: SignalRoute): Promise<SignalResult | 'corrected'> {
    const result = await this.inbox.signal(post, route);
    if (result !== 'repeated') return result;
    const sql: Sql = route ? ('tx' in route ? route.tx : route.app) : this.database;
    const corrected = await this.passed.correctedBy(sql, post);
    if (corrected === undefined) return result;
    // The transaction repeats the whole call, which locks the task before its inbox, in the same
    // order as a run.
    if (!route) return this.database.transaction((tx) => this.store(post, { tx }));
    await this.passed.drop(sql, post.taskId, corrected);
    const again = await this.inbox.signal(post, route);
    return again === 'stored' ? 'corrected' : again;
  }

  private encode(data: unknown): string {
    const { limits } = this.config;
    const body = jsonTextOf('The data of a signal', data ?? null);
    if (Buffer.byteLength(body) > limits.signalBytes) {
      throw new A2AError(
        'BODY_TOO_LARGE',
        `The data of a signal is larger than the limit of ${limits.signalBytes} bytes (limits.signalBytes).`,
      );
    }
    return body;
  }
}
