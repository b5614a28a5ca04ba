import { A2AError } from '../protocol/errors.js';
import type { Message, StreamResponse } from '../protocol/model.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import { found } from '../tasks/call.js';
import { FakeTask, type FakeHandler } from './fake-task.js';

/**
 * The fake agent's URL. Nothing connects to it, since the client is given the fake's own `fetch`.
 */
export const FAKE_URL = 'https://fake-agent.invalid/';

interface RpcRequest {
  id: unknown;
  method: string;
  params: SendMessageRequest & { id: string };
}

type Events = AsyncGenerator<StreamResponse>;

/** Answers a client's requests in memory, as an A2A 1.0 agent over JSON-RPC does. */
export class FakeServer {
  readonly tasks = new Map<string, FakeTask>();

  constructor(
    private readonly handler: FakeHandler,
    private readonly identity: { name: string; description: string },
  ) {}

  async fetch({ body, signal }: RequestInit): Promise<Response> {
    signal?.throwIfAborted();
    if (!body) return Response.json(this.card());
    const request = JSON.parse(body as string) as RpcRequest;
    const envelope = { jsonrpc: '2.0', id: request.id };
    try {
      const result = await this.perform(request, signal ?? undefined);
      if (Symbol.asyncIterator in result) return eventStream(envelope, result as Events);
      return Response.json({ ...envelope, result });
    } catch (error) {
      if (!(error instanceof A2AError)) throw error;
      return Response.json({ ...envelope, error: { code: error.code, message: error.message } });
    }
  }

  private async perform({ method, params }: RpcRequest, signal?: AbortSignal): Promise<object> {
    const named = (): FakeTask => found(this.tasks.get(params.id));
    switch (method) {
      case 'SendStreamingMessage':
        return this.receive(params.message, signal).events;
      case 'SendMessage': {
        const { task, events } = this.receive(params.message, signal);
        if (!params.configuration?.returnImmediately) while (!(await events.next()).done);
        return { task: task.snapshot };
      }
      case 'SubscribeToTask':
        return named().follow(signal);
      case 'CancelTask':
        named().cancel();
        return named().snapshot;
      case 'GetTask':
        return named().snapshot;
      default:
        throw new A2AError('UNSUPPORTED_OPERATION', `A fake agent does not serve ${method}.`);
    }
  }

  /** A message that comes again, as after a restart, changes nothing and is recorded once. */
  private receive(message: Message, signal?: AbortSignal): { task: FakeTask; events: Events } {
    const known = [...this.tasks.values()].find((task) => task.has(message));
    if (known) return { task: known, events: known.follow(signal) };
    if (message.taskId) {
      const task = found(this.tasks.get(message.taskId));
      task.answer(message);
      return { task, events: task.follow(signal) };
    }
    const task = new FakeTask(message);
    this.tasks.set(task.id, task);
    const events = task.follow(signal);
    void task.perform(this.handler);
    return { task, events };
  }

  private card(): object {
    const modes = ['text/plain', 'application/json'];
    return {
      ...this.identity,
      version: '1.0.0',
      supportedInterfaces: [{ url: FAKE_URL, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
      capabilities: { streaming: true },
      defaultInputModes: modes,
      defaultOutputModes: modes,
      skills: [],
    };
  }
}

function eventStream(envelope: object, events: Events): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value: result } = await events.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(`data: ${JSON.stringify({ ...envelope, result })}\n\n`));
    },
  });
  return new Response(body, { headers: { 'Content-Type': 'text/event-stream' } });
}
