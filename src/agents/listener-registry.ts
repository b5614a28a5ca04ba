import { Injectable, type Type } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import { isObservable, lastValueFrom } from 'rxjs';
import type { TaskEvent, TaskEventContext, TaskEventOptions } from '../api/task-event.js';
import * as is from '../lib/option-rules.js';
import type { Method } from '../lib/wrap-method.js';
import { PAUSED_STATES, TERMINAL_STATES } from '../protocol/task-state.js';
import type { ProviderWrapper } from './make-enhancers.js';
import { classOf } from './agent-explorer.js';
import { decoratorOn } from './enhancers.js';
import { LISTENER_METADATA } from './on-task-event.decorator.js';

const TIMEOUT_MS = 60_000;

/** Well under the quarter of an hour after which the queue takes a job away from its worker. */
const MAX_TIMEOUT_MS = 600_000;

const word = is.rule(
  'up to 200 letters, digits, "_", "-", "$" or "."',
  (value) => typeof value === 'string' && /^[\p{L}\d_$][\p{L}\d_$.-]{0,199}$/u.test(value),
);

const OPTIONS = is.shape<TaskEventOptions>(
  {},
  {
    agent: word,
    skill: word,
    states: is.all(
      is.listOf(is.oneOf(...TERMINAL_STATES, ...PAUSED_STATES, 'TASK_STATE_WORKING')),
      is.rule('left out, or have a state', (states) => (states as unknown[]).length > 0),
    ),
    id: word,
    timeoutMs: is.integer(1, MAX_TIMEOUT_MS),
  },
);

/** A method with `@OnTaskEvent`. */
export interface Listener extends TaskEventOptions {
  id: string;
  timeoutMs: number;
  /** `Class.method`, for messages. */
  name: string;
  call(event: TaskEvent, context: TaskEventContext): Promise<void>;
}

/** The listeners that this replica has code for. */
@Injectable()
export class ListenerRegistry {
  listeners: readonly Listener[] = [];

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
  ) {}

  /** Call it once every provider has been made. It throws for a listener that could never be called. */
  load(): void {
    const found = new Map<string, { listener: Listener; provider: ProviderWrapper }>();
    for (const provider of [...this.discovery.getProviders(), ...this.discovery.getControllers()]) {
      for (const listener of this.listenersOf(provider)) {
        const other = found.get(listener.id);
        if (!other) found.set(listener.id, { listener, provider });
        else if (other.listener.name !== listener.name || !isSame(other.provider, provider)) {
          throw new Error(
            `${other.listener.name} and ${listener.name} are both the listener "${listener.id}", so ` +
              'only one would be called. Give one another "id", or provide its class once.',
          );
        }
      }
    }
    this.listeners = [...found.values()].map(({ listener }) => listener);
  }

  private listenersOf(provider: ProviderWrapper): Listener[] {
    const type = classOf(provider);
    const prototype = type?.prototype as object | undefined;
    if (!type || !prototype) return [];
    return this.scanner
      .getAllMethodNames(prototype)
      .filter((method) => Reflect.hasMetadata(LISTENER_METADATA, prototype, method))
      .map((method) => define(provider, type, method));
  }
}

/**
 * Whether two providers count as one listener: the same class in several modules, or the same
 * object under two tokens.
 */
function isSame(a: ProviderWrapper, b: ProviderWrapper): boolean {
  return a.token === b.token || a.instance === b.instance;
}

function define(provider: ProviderWrapper, type: Type, method: string): Listener {
  const name = `${type.name}.${method}`;
  const options = Reflect.getMetadata(
    LISTENER_METADATA,
    type.prototype as object,
    method,
  ) as TaskEventOptions;
  const problem = OPTIONS(options, '') ?? whyNotCallable(provider, type, method);
  if (problem) throw new Error(`@OnTaskEvent of ${name}: ${problem}.`);
  const { id = name, timeoutMs = TIMEOUT_MS } = options;
  const call: Listener['call'] = async (event, context) => {
    const instance = provider.instance as Record<string, Method>;
    const result = await (instance[method] as Method)(event, context);
    if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
  };
  return { ...options, id, timeoutMs, name, call };
}

function whyNotCallable(provider: ProviderWrapper, type: Type, method: string): string | undefined {
  if (provider.isTransient || !provider.isDependencyTreeStatic()) {
    const scope = provider.isTransient
      ? 'transient'
      : 'request-scoped, or injects something that is';
    return (
      `${type.name} is ${scope}, and an event has no instance of it to go to. Move the method to a ` +
      'provider of the default scope'
    );
  }
  const fn = (type.prototype as Record<string, object>)[method] as object;
  if (/GeneratorFunction$/.test(fn.constructor.name)) {
    return 'the body of a generator would never run. Make it an async method';
  }
  const decorator = decoratorOn(type, method);
  return decorator && `${decorator} would never apply to a listener. Wrap it with "aroundRun"`;
}
