import type { AgentCard } from '../../protocol/card.js';
import { A2AError } from '../../protocol/errors.js';
import { parseJson } from '../../protocol/json.js';
import type { Operation } from '../../protocol/methods.js';
import type { StreamResponse, Task } from '../../protocol/model.js';
import type {
  CancelTaskRequest,
  GetTaskRequest,
  SendMessageRequest,
  SendMessageResponse,
  TaskPushNotificationConfig,
  TaskPushNotificationConfigRef,
} from '../../protocol/operations.js';
import type { RequestHeaders } from '../options.js';
import type { Settings } from '../settings.js';
import { BINDINGS, type Endpoint } from './bindings.js';
import { Exchange } from './exchange.js';
import { throwIfError } from './read-error.js';
import { readEvents } from './read-events.js';
import { withRetries } from './retry.js';
import { WIRE_FORMATS, type WireFormat } from './versions.js';

/** An event with its SSE id. */
export interface Frame {
  event: StreamResponse;
  id?: string;
}

/** One call's way to an agent: a verified card, the interface chosen from it, and its signal. */
export class Connection {
  readonly wire: WireFormat;

  constructor(
    readonly settings: Settings,
    readonly card: AgentCard,
    private readonly endpoint: Endpoint,
    readonly signal: AbortSignal | undefined,
  ) {
    this.wire = WIRE_FORMATS[endpoint.version];
  }

  async send(request: SendMessageRequest): Promise<SendMessageResponse> {
    const params = this.wire.encodeSendRequest(request);
    return this.wire.decodeSendResponse(await this.call('SendMessage', params));
  }

  async getTask(request: GetTaskRequest): Promise<Task> {
    return this.wire.decodeTask(await this.call('GetTask', request));
  }

  async cancelTask(request: CancelTaskRequest): Promise<Task> {
    return this.wire.decodeTask(await this.call('CancelTask', request));
  }

  async setPushConfig(config: TaskPushNotificationConfig): Promise<TaskPushNotificationConfig> {
    const params = this.wire.encodePushConfig(config);
    return this.wire.decodePushConfig(await this.call('CreateTaskPushNotificationConfig', params));
  }

  async getPushConfig(ref: TaskPushNotificationConfigRef): Promise<TaskPushNotificationConfig> {
    const params = this.wire.encodePushConfigQuery(ref);
    return this.wire.decodePushConfig(await this.call('GetTaskPushNotificationConfig', params));
  }

  /** The undecoded result of an operation with one reply, after any retries. */
  call(operation: Operation, params: object): Promise<unknown> {
    return withRetries(this.settings, this.signal, async () => {
      const exchange = await this.open(operation, params, { Accept: 'application/json' });
      try {
        return this.resultOf(exchange, await exchange.text());
      } finally {
        exchange.close();
      }
    });
  }

  /** The events of one HTTP request, with no retry. `onOpen` tells that the agent began a stream. */
  async *stream(
    operation: Operation,
    params: object,
    { lastEventId, onOpen }: { lastEventId?: string; onOpen?: () => void } = {},
  ): AsyncGenerator<Frame> {
    const headers = { Accept: 'text/event-stream', 'Last-Event-ID': lastEventId };
    const exchange = await this.open(operation, params, headers);
    const decode = (text: string): StreamResponse =>
      this.wire.decodeStreamResponse(this.resultOf(exchange, text));
    try {
      const { ok, headers: replied } = exchange.response;
      if (!ok || !/^text\/event-stream/i.test(replied.get('Content-Type') ?? '')) {
        yield { event: decode(await exchange.text()) };
        return;
      }
      onOpen?.();
      for await (const { data, id, event } of readEvents(exchange, this.settings)) {
        this.signal?.throwIfAborted();
        if (data && data !== '[DONE]' && event !== 'ping') yield { event: decode(data), id };
      }
    } finally {
      exchange.close();
    }
  }

  private open(operation: Operation, params: object, extra: RequestHeaders): Promise<Exchange> {
    const { settings, endpoint } = this;
    const request = BINDINGS[endpoint.binding].request(endpoint, operation, params);
    const headers = {
      ...extra,
      'Content-Type': request.body && 'application/json',
      'A2A-Version': endpoint.version,
      [this.wire.extensionsHeader]: settings.extensions?.join(', '),
    };
    const timeoutMs = operation.startsWith('Send') ? settings.sendTimeoutMs : settings.timeoutMs;
    return Exchange.open(settings, { ...request, headers }, timeoutMs, this.signal);
  }

  private resultOf(exchange: Exchange, text: string): unknown {
    const body = parseJson(text);
    throwIfError(exchange, body);
    if (body === undefined && text !== '') {
      const message = `${exchange.address} answered with something other than JSON.`;
      throw new A2AError('INVALID_AGENT_RESPONSE', message, { status: exchange.response.status });
    }
    return BINDINGS[this.endpoint.binding].result(body);
  }
}
