import type { AgentCard } from '../../protocol/card.js';
import { A2AError } from '../../protocol/errors.js';
import { A2A_EXTENSIONS } from '../../protocol/extensions.js';
import type { Operation } from '../../protocol/methods.js';
import type { StreamResponse, Task } from '../../protocol/model.js';
import type {
  CancelTaskRequest,
  GetTaskRequest,
  SendMessageRequest,
  SendMessageResponse,
} from '../../protocol/operations.js';
import type { Settings } from '../settings.js';
import type { Endpoint } from './bindings.js';
import type { Endpoints } from './endpoints.js';
import { callGrpc } from './grpc-link.js';
import { callHttp } from './http-link.js';
import type { LinkRequest, Reply } from './link.js';
import { eitherSignal, withRetries } from './retry.js';
import { WIRE_FORMATS, type Decoded, type Decoder, type WireFormat } from './versions.js';

/** An event with its SSE id. */
export interface Frame {
  event: StreamResponse;
  id?: string;
}

type StreamOptions = Pick<LinkRequest, 'lastEventId' | 'onOpen'>;

type Encode = (wire: WireFormat) => object;

/** One call's way to an agent: a verified card, the interfaces chosen from it, and its signal. */
export class Connection {
  constructor(
    readonly settings: Settings,
    readonly card: AgentCard,
    private readonly endpoints: Endpoints,
    readonly signal: AbortSignal | undefined,
  ) {}

  /** Tells the callers of a shared client apart, by their credentials. */
  get callerKey(): string {
    return this.settings.identities.callerKey;
  }

  /** Whether the agent is served by this package, whose streams replay exactly. */
  get isOurs(): boolean {
    return this.declares(A2A_EXTENSIONS.replay);
  }

  /**
   * Whether a task is better followed by reading it than by a subscription. Python's SDK for 0.3
   * stores each chunk once more for every subscriber, and no card says which SDK serves it.
   */
  get prefersPolling(): boolean {
    return this.endpoints.version === '0.3' && !this.isOurs;
  }

  /** The same connection, which this signal also aborts. */
  until(signal: AbortSignal): Connection {
    const { settings, card, endpoints } = this;
    return new Connection(settings, card, endpoints, eitherSignal(this.signal, signal));
  }

  send(request: SendMessageRequest): Promise<SendMessageResponse> {
    return this.call(
      'SendMessage',
      (wire) => wire.encodeSendRequest(request),
      'decodeSendResponse',
    );
  }

  getTask(request: GetTaskRequest): Promise<Task> {
    return this.call('GetTask', () => request, 'decodeTask');
  }

  /** A retry that is refused may follow an attempt that got through, so the task then decides. */
  async cancelTask(request: CancelTaskRequest): Promise<Task> {
    let attempts = 0;
    try {
      return await withRetries(this.settings, this.signal, () => {
        attempts++;
        return this.attempt('CancelTask', () => request, 'decodeTask');
      });
    } catch (error) {
      if (attempts === 1 || !(error instanceof A2AError)) throw error;
      const task = await this.getTask({ id: request.id }).catch(() => undefined);
      if (task?.status.state !== 'TASK_STATE_CANCELED') throw error;
      return task;
    }
  }

  /** An operation with one reply, with retries. Its spelling follows the version that answers. */
  call<Name extends Decoder>(operation: Operation, encode: Encode, decoder: Name): Decoded<Name> {
    return withRetries(this.settings, this.signal, () => this.attempt(operation, encode, decoder));
  }

  /** The events of a send's own stream, with no retry. */
  sendStreaming(request: SendMessageRequest): AsyncGenerator<Frame> {
    return this.stream('SendStreamingMessage', (wire) => wire.encodeSendRequest(request), {});
  }

  /** The events of one subscription, with no retry. */
  subscribe(id: string, options: StreamOptions): AsyncGenerator<Frame> {
    return this.stream('SubscribeToTask', () => ({ id }), options);
  }

  private declares(extension: string): boolean {
    return this.card.capabilities.extensions?.some(({ uri }) => uri === extension) ?? false;
  }

  private attempt<Name extends Decoder>(
    operation: Operation,
    encode: Encode,
    decoder: Name,
  ): Decoded<Name> {
    return this.endpoints.negotiate(async (endpoint) => {
      const results: unknown[] = [];
      for await (const { result } of this.replies(endpoint, operation, encode)) {
        if (results.push(result) > 1) {
          throw new A2AError('INVALID_AGENT_RESPONSE', `${operation} got more than one reply.`);
        }
      }
      return WIRE_FORMATS[endpoint.version][decoder](results[0]) as Awaited<Decoded<Name>>;
    });
  }

  private async *stream(
    operation: Operation,
    encode: Encode,
    options: StreamOptions,
  ): AsyncGenerator<Frame> {
    // A refusal may be the stream's first event, so an endpoint is proved only by that.
    const { first, rest } = await this.endpoints.negotiate(async (endpoint) => {
      const frames = this.frames(endpoint, operation, encode, options);
      return { first: await frames.next(), rest: frames };
    });
    try {
      if (!first.done) yield first.value;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }

  private async *frames(
    endpoint: Endpoint,
    operation: Operation,
    encode: Encode,
    options: StreamOptions,
  ): AsyncGenerator<Frame> {
    for await (const { result, id } of this.replies(endpoint, operation, encode, options)) {
      yield { event: WIRE_FORMATS[endpoint.version].decodeStreamResponse(result), id };
    }
  }

  private replies(
    endpoint: Endpoint,
    operation: Operation,
    encode: Encode,
    options?: StreamOptions,
  ): AsyncGenerator<Reply> {
    const { settings, signal } = this;
    const params = encode(WIRE_FORMATS[endpoint.version]);
    const timeoutMs = operation.startsWith('Send') ? settings.sendTimeoutMs : settings.timeoutMs;
    const link = endpoint.binding === 'GRPC' ? callGrpc : callHttp;
    // A chat asks every agent for transcripts, and another server's CORS may not allow the header.
    const isOffered = (uri: string): boolean =>
      uri !== A2A_EXTENSIONS.transcript || this.declares(uri);
    const asked = settings.extensions?.filter(isOffered);
    const used = asked
      ? { ...settings, extensions: asked.length > 0 ? asked : undefined }
      : settings;
    return link(used, { endpoint, operation, params, timeoutMs, signal, ...options });
  }
}
