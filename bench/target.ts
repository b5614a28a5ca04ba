import { fork, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { SendMessageResponse, StreamResponse, Task } from 'nest-a2a/protocol';
import type { Memory, Usage } from './servers/probe.js';

export function say(text: string, taskId?: string): object {
  return { message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], taskId } };
}

/** A server under test, in a process of its own, and the calls that the benchmark makes to it. */
export class Target {
  private readonly agent = new Agent({ keepAlive: true, scheduling: 'fifo' });
  private readonly headers: Record<string, string> = {
    'Content-Type': 'application/json',
    'A2A-Version': '1.0',
  };

  private constructor(
    readonly name: string,
    private readonly child: ChildProcess,
    private readonly port: number,
  ) {}

  static async start(
    name: string,
    server: string,
    options: object,
    token?: string,
  ): Promise<Target> {
    const file = new URL(`servers/${server}.js`, import.meta.url);
    const child = fork(file, [JSON.stringify(options)], {
      execArgv: [...process.execArgv, '--expose-gc'],
    });
    const [port] = (await Promise.race([once(child, 'message'), once(child, 'exit')])) as [number];
    if (!child.connected) throw new Error(`The server "${name}" did not start.`);
    const target = new Target(name, child, port);
    if (token) target.headers.Authorization = `Bearer ${token}`;
    return target;
  }

  usage(): Promise<Usage> {
    return this.ask('usage');
  }

  memory(): Promise<Memory> {
    return this.ask('memory');
  }

  async stop(): Promise<void> {
    this.agent.destroy();
    this.child.disconnect();
    await once(this.child, 'exit');
  }

  async send(text: string, taskId?: string): Promise<Task> {
    return (await this.call<SendMessageResponse>('SendMessage', say(text, taskId))).task as Task;
  }

  async call<T>(method: string, params: object): Promise<T> {
    const { result, error } = await jsonOf<{ result?: T; error?: object }>(
      await this.post(method, params),
    );
    if (!result) throw new Error(`${this.name} answered ${method} with ${JSON.stringify(error)}`);
    return result;
  }

  async get<T>(path: string): Promise<T> {
    return jsonOf(await this.open('GET', path));
  }

  /** Resolves when the reply's headers have come. Nothing is read until the caller reads it. */
  post(method: string, params: object): Promise<IncomingMessage> {
    return this.open(
      'POST',
      '/a2a/bench',
      JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    );
  }

  private open(method: string, path: string, body?: string): Promise<IncomingMessage> {
    const { port, agent, headers } = this;
    return new Promise((resolve, reject) => {
      request({ host: '127.0.0.1', port, method, path, agent, headers }, resolve)
        .on('error', reject)
        .end(body);
    });
  }

  private async ask<T>(question: string): Promise<T> {
    this.child.send(question);
    return (await once(this.child, 'message'))[0] as T;
  }
}

/** Reads a stream to its end. */
export async function readEvents(
  response: IncomingMessage,
  use: (event: StreamResponse) => void,
): Promise<void> {
  const parser = createParser({
    onEvent: ({ data }) => use((JSON.parse(data) as { result: StreamResponse }).result),
  });
  for await (const text of response.setEncoding('utf8')) parser.feed(text as string);
}

function jsonOf<T>(response: IncomingMessage): Promise<T> {
  let text = '';
  return new Promise<string>((resolve, reject) => {
    response.setEncoding('utf8').on('data', (piece: string) => (text += piece));
    response.on('end', () => resolve(text)).on('error', reject);
  }).then((json) => JSON.parse(json) as T);
}
