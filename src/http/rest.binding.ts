import { headerOf, type HttpRequest } from '../lib/http-request.js';
import { A2AError } from '../protocol/errors.js';
import { isJsonObject } from '../protocol/json.js';
import type { Operation } from '../protocol/methods.js';
import type { JsonObject } from '../protocol/model.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import type { Binding, Invocation } from './binding.js';
import { statusError } from './errors.js';
import { versionOf } from './service-parameters.js';

const A2A_JSON = 'application/a2a+json';

const ROUTES: Record<string, Operation | undefined> = {
  'POST message:send': 'SendMessage',
  'POST message:stream': 'SendStreamingMessage',
  'GET extendedAgentCard': 'GetExtendedAgentCard',
  'GET tasks': 'ListTasks',
  'GET tasks/*': 'GetTask',
  'POST tasks/*:cancel': 'CancelTask',
  'POST tasks/*:subscribe': 'SubscribeToTask',
  'GET tasks/*:subscribe': 'SubscribeToTask',
  'POST tasks/*/pushNotificationConfigs': 'CreateTaskPushNotificationConfig',
  'GET tasks/*/pushNotificationConfigs': 'ListTaskPushNotificationConfigs',
  'GET tasks/*/pushNotificationConfigs/*': 'GetTaskPushNotificationConfig',
  'DELETE tasks/*/pushNotificationConfigs/*': 'DeleteTaskPushNotificationConfig',
};

/** One request of the HTTP+JSON binding of 1.0. */
export class RestBinding implements Binding {
  readonly envelope: [string, string] = ['', ''];

  constructor(private readonly request: HttpRequest) {}

  /** The reply's type, which follows the request's `Content-Type` or else its `Accept`. */
  get contentType(): string {
    const asked = headerOf(this.request, 'content-type') || headerOf(this.request, 'accept');
    return asked.toLowerCase().startsWith(A2A_JSON) ? A2A_JSON : 'application/json';
  }

  read(request: HttpRequest, body: unknown): Invocation {
    const { route, ids } = routeOf(request.params);
    const operation = ROUTES[`${request.method} ${route}`];
    if (!operation) throw new A2AError('METHOD_NOT_FOUND', 'There is no such operation.');
    const version = versionOf(request);
    if (version !== '1.0') {
      throw new A2AError('VERSION_NOT_SUPPORTED', 'HTTP+JSON needs the header "A2A-Version: 1.0".');
    }
    // Go's SDK sends `null` with every request that has nothing to send.
    const sent = body ?? {};
    if (!isJsonObject(sent)) throw invalidParams('the body', 'must be an object');
    const fields = request.method === 'POST' ? sent : fromQuery(request.query);
    return { version, operation, params: { ...fields, ...ids } };
  }

  errorBody(error: A2AError): object {
    return { error: statusError(error) };
  }

  statusOf(error: A2AError): number {
    return error.status;
  }

  streamsError(): boolean {
    return false;
  }
}

/**
 * Works out the route from the path's segments. Routers disagree on what a colon in a path means,
 * so they are given none, and `:cancel` and the like are split off here.
 */
function routeOf({ action = '', task, config }: HttpRequest['params']): {
  route: string;
  ids: JsonObject;
} {
  if (!task) return { route: action, ids: {} };
  if (config) return { route: `tasks/*/${action}/*`, ids: { taskId: task, id: config } };
  if (action) return { route: `tasks/*/${action}`, ids: { taskId: task } };
  const [, id, verb = ''] = /^(.*?)(:cancel|:subscribe)?$/s.exec(task) ?? [];
  return { route: `tasks/*${verb}`, ids: { id } };
}

/** A query has only text, so the fields that are numeric enums or flags are read as such. */
function fromQuery(query: Record<string, unknown>): JsonObject {
  const typed = (name: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    if (name === 'status' && /^-?\d+$/.test(value)) return Number(value);
    if (/^include_?artifacts$/i.test(name) && /^(true|false)$/i.test(value))
      return /^t/i.test(value);
    return value === '' ? undefined : value;
  };
  // Go's SDK has a name of its own for this filter. Ignored, it would give every task.
  const named = { statusTimestampAfter: query.lastUpdatedAfter, ...query };
  return Object.fromEntries(
    Object.entries(named).map(([name, value]) => [name, typed(name, value)]),
  );
}
