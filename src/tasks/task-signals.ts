import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { derivedId, isUuid } from '../lib/ids.js';
import { isKey, KEY_RULE } from '../lib/keys.js';
import { asJson } from '../lib/stored-value.js';
import { A2AError } from '../protocol/errors.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { InboxRepository, signalTopic, type SignalRoute } from '../store/inbox.repository.js';
import { found } from './call.js';

export interface Signal {
  topic: string;
  data?: unknown;
  id?: string;
}

/** Takes signals for tasks. */
@Injectable()
export class TaskSignals {
  constructor(
    private readonly inbox: InboxRepository,
    private readonly config: A2AConfig,
  ) {}

  /** Resolves, once it is stored, to whether it is new. */
  async send(taskId: string, { topic, data, id }: Signal, route?: SignalRoute): Promise<boolean> {
    if (!isKey(topic)) throw invalidParams('The topic of a signal', `must be ${KEY_RULE}`);
    const key = Number.isSafeInteger(id) ? String(id) : id;
    if (key !== undefined && !isKey(key))
      throw invalidParams('The id of a signal', `must be ${KEY_RULE}`);
    const body = this.encode(data);
    const dedupKey = key && derivedId(taskId, topic, key);
    const post = { taskId, topic: signalTopic(topic), body, dedupKey };
    const result = isUuid(taskId) ? await this.inbox.signal(post, route) : 'missing';
    if (result === 'missing') found(undefined);
    if (result === 'ended') {
      throw new A2AError('UNSUPPORTED_OPERATION', 'The task has ended, and takes no more signals.');
    }
    if (result === 'stored' || result === 'repeated') return result === 'stored';
    const { signals, signalBytes } = this.config.limits;
    const limit =
      result === 'too many'
        ? `${signals} (limits.signals)`
        : `${signalBytes} bytes (limits.signalBytes)`;
    throw new A2AError(
      'TOO_MANY_REQUESTS',
      `The signals that this task has not taken yet would pass the limit of ${limit}.`,
    );
  }

  private encode(data: unknown): string {
    const { limits } = this.config;
    let body: string | undefined;
    try {
      body = JSON.stringify(asJson(data ?? null, 'it'));
    } catch (error) {
      throw invalidParams(
        'The data of a signal',
        `must be JSON (${(error as Error).message.replace(/\.$/, '')})`,
      );
    }
    if (body === undefined)
      throw invalidParams('The data of a signal', `must be JSON, and is a ${typeof data}`);
    if (Buffer.byteLength(body) > limits.signalBytes) {
      throw new A2AError(
        'BODY_TOO_LARGE',
        `The data of a signal is larger than the limit of ${limits.signalBytes} bytes (limits.signalBytes).`,
      );
    }
    return body;
  }
}
