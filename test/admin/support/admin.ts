import { once } from 'node:events';
import { createServer } from 'node:http';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { startApp } from '../../support/app.js';
import { jwtAuth, tokenFor } from '../../support/tokens.js';
import { until } from '../../support/until.js';
import { AGENTS } from './desk.agent.js';

export const ADMIN_OPTIONS = {
  auth: jwtAuth,
  admin: { scope: 'a2a:admin', readScope: 'a2a:read' },
  push: { allowHosts: ['127.0.0.1'] },
  runs: { shutdownGraceMs: 0 },
};

/** Plain requests to the admin routes. */
export class Admin {
  constructor(
    readonly url,
    readonly token?,
  ) {}

  /** A string body goes as it is. */
  async request(method, path, body?, headers = {}) {
    const response = await fetch(`${this.url}/${path}`, {
      method,
      headers: {
        ...(this.token && { Authorization: `Bearer ${this.token}` }),
        ...(body !== undefined && { 'Content-Type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const { status } = response;
    return { status, headers: response.headers, text, body: text && JSON.parse(text) };
  }

  post(path, body?) {
    return this.request('POST', path, body);
  }

  /** The body. It throws unless the status is 200. */
  async get(path) {
    const { status, text, body } = await this.request('GET', path);
    if (status !== 200) throw new Error(`HTTP ${status}: ${text}`);
    return body;
  }

  /** The items of every page. The path must have a query. */
  async all(path) {
    const items = [];
    let cursor = '';
    do {
      const page = await this.get(`${path}&cursor=${cursor}`);
      items.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor);
    return items;
  }

  untilState({ id }, state) {
    return until(async () => {
      const task = await this.get(`tasks/${id}`);
      return task.state === `TASK_STATE_${state}` && task;
    });
  }

  /** Opens a live timeline, and gives a function that reads to a kind of event or to the end. */
  async stream({ id }, headers = {}) {
    const response = await fetch(`${this.url}/tasks/${id}/events`, {
      headers: { Authorization: `Bearer ${this.token}`, Accept: 'text/event-stream', ...headers },
    });
    const reader = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    return async (lastKind?) => {
      const events = [];
      for (let read; !(read = await reader.read()).done;) {
        events.push({ ...JSON.parse(read.value.data), eventId: read.value.id });
        if (lastKind && events.at(-1).kind === lastKind) break;
      }
      return events;
    };
  }
}

/** The test agents with the admin routes, an operator `olga`, and callers by name. */
export async function startDesk({ options, root = '', ...rest }: any = {}) {
  const app = await startApp({
    providers: AGENTS,
    options: { ...ADMIN_OPTIONS, ...options },
    ...rest,
  });
  const adminAs = async (name, scopes) =>
    new Admin(`${app.url}${root}/a2a-admin`, await tokenFor(name, scopes));
  const caller = async (name, agent = 'booking', claims = {}) =>
    app.agent(agent, { token: await tokenFor(name, [], claims) });
  return {
    ...app,
    adminAs,
    caller,
    admin: await adminAs('olga', ['a2a:admin']),
    ann: await caller('ann'),
  };
}

/** A webhook receiver on loopback that answers with its `status`. */
export async function startReceiver() {
  const receiver: any = { status: 200, requests: [] };
  const server = createServer((request, response) => {
    receiver.requests.push(request.headers);
    request.resume();
    response.writeHead(receiver.status, { Connection: 'close' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  receiver.url = `http://127.0.0.1:${(server.address() as any).port}/hook`;
  receiver.close = () => once(server.close(), 'close');
  return receiver;
}

/** The fields of a send that registers a webhook. */
export const withWebhook = (config) => ({ configuration: { taskPushNotificationConfig: config } });

export const idsOf = (items) => items.map(({ id }) => id);
