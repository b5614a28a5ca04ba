import { fork, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { createParser } from 'eventsource-parser';
import type { Message, SendMessageResponse, StreamResponse, Task } from 'nest-a2a/protocol';
import { Pool } from 'undici';
import type { Address, Memory, Usage } from './servers/probe.js';

export function say(text: string, taskId?: string, fields?: Partial<Message>): object {
  const parts = [{ text }];
  return { message: { messageId: randomUUID(), role: 'ROLE_USER', parts, taskId, ...fields } };
}

interface Request {
  method: 'GET' | 'POST';
  path: string;
  body?: string;
  headers?: Record<string, string>;
}

/** A server under test, in a process of its own, and the calls that the benchmark makes to it. */
export class Target {
  private readonly pool: Pool;
  private readonly headers: Record<string, string> = {
    'Content-Type': 'application/json',
    'A2A-Version': '1.0',
  };

  private constructor(
    readonly name: string,
    /** Where it keeps its tables. */
    readonly schema: string,
    private readonly child: ChildProcess,
    address: Address,
  ) {
    const [port, socketPath] = typeof address === 'number' ? [address] : [80, address];
    this.pool = new Pool(`http://127.0.0.1:${port}`, { socketPath, keepAliveTimeout: 500_000 });
  }

  /** `options.launcher` is a command that is given Node and the server's file to run. */
  static async start(
    name: string,
    server: string,
    options: { schema?: string; launcher?: string[]; [name: string]: unknown },
    token?: string,
  ): Promise<Target> {
    const file = resolve(fileURLToPath(new URL('servers', import.meta.url)), `${server}.js`);
    const node = [process.execPath, ...process.execArgv, '--expose-gc'];
    const [execPath, ...execArgv] = [...(options.launcher ?? []), ...node];
    const child = fork(file, [JSON.stringify(options)], { execPath, execArgv });
    const [address] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
    if (!child.connected) throw new Error(`The server "${name}" did not start.`);
    const target = new Target(name, options.schema ?? 'public', child, address as Address);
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
    if (!this.child.connected) return;
    await this.pool.destroy();
    this.child.disconnect();
    await once(this.child, 'exit');
  }

  async send(text: string, taskId?: string): Promise<Task> {
    return (await this.call<SendMessageResponse>('SendMessage', say(text, taskId))).task as Task;
  }

  /** As `send`, with no wait for the task to pause or end. */
  async begin(text: string): Promise<Task> {
    const params = { ...say(text), configuration: { returnImmediately: true } };
    return (await this.call<SendMessageResponse>('SendMessage', params)).task as Task;
  }

  /** With `awaitsRun`, it resolves only when the run that the signal wakes is over. */
  async signal(id: string, awaitsRun = false): Promise<void> {
    const { isStored } = await this.json<{ isStored?: boolean }>({
      method: 'POST',
      path: `/signals/${id}${awaitsRun ? '/run' : ''}`,
      body: '{}',
    });
    if (!isStored) throw new Error(`${this.name} did not store a signal.`);
  }

  async call<T>(method: string, params: object): Promise<T> {
    const { result, error } = await this.json<{ result?: T; error?: object }>(rpc(method, params));
    if (!result) throw new Error(`${this.name} answered ${method} with ${JSON.stringify(error)}`);
    return result;
  }

  get<T>(path: string): Promise<T> {
    return this.json({ method: 'GET', path });
  }

  postJson<T>(path: string): Promise<T> {
    return this.json({ method: 'POST', path, body: '{}' });
  }

  /** Resolves when the reply's headers have come. Nothing is read until the caller reads it. */
  async post(method: string, params: object): Promise<Readable> {
    return (await this.pool.request({ ...rpc(method, params), headers: this.headers })).body;
  }

  /** With no stream, since the callers take their CPU time from the same cores as the servers. */
  json<T>(request: Request): Promise<T> {
    const pieces: Buffer[] = [];
    return new Promise((onReply, onError) => {
      this.pool.dispatch(
        { headers: this.headers, ...request },
        {
          onConnect: () => {},
          onHeaders: () => true,
          onData: (piece) => pieces.push(piece) > 0,
          onComplete: () => onReply(JSON.parse(Buffer.concat(pieces).toString()) as T),
          onError,
        },
      );
    });
  }

  private async ask<T>(question: string): Promise<T> {
    this.child.send(question);
    return (await once(this.child, 'message'))[0] as T;
  }
}

/** Reads a stream, which is all ASCII, to its end. */
export async function readEvents(
  response: Readable,
  use: (event: StreamResponse) => void,
): Promise<void> {
  const parser = createParser({
    onEvent: ({ data }) => use((JSON.parse(data) as { result: StreamResponse }).result),
  });
  for await (const bytes of response) parser.feed(String(bytes));
}

function rpc(method: string, params: object): Request {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  return { method: 'POST', path: '/a2a/bench', body };
}
