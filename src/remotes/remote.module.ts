import { Inject, Module, type DynamicModule } from '@nestjs/common';
import { RemoteAgent } from '../client/remote/remote-agent.js';
import { readOnlyRefusal } from '../lib/read-only.js';
import { currentTrace } from '../lib/telemetry.js';
import { RemoteRegistry } from './remote-registry.js';
import type { RemoteModuleAsyncOptions, RemoteOptions } from './remote.options.js';

const REMOTE_OPTIONS = Symbol('REMOTE_OPTIONS');

/** The injection token of a remote agent, by which a test can override it. */
export function getRemoteAgentToken(name: string): string {
  return `A2ARemoteAgent:${name}`;
}

/**
 * Injects the `RemoteAgent` that `A2AModule.forRemote` declared under this name.
 *
 * @example
 * constructor(@InjectRemoteAgent('booking') private readonly booking: RemoteAgent) {}
 */
export function InjectRemoteAgent(name: string): ParameterDecorator & PropertyDecorator {
  return Inject(getRemoteAgentToken(name));
}

/** Provides one remote agent to the whole app, which may or may not serve agents of its own. */
@Module({})
export class A2ARemoteModule {
  static register({ name, imports, useFactory, inject }: RemoteModuleAsyncOptions): DynamicModule {
    if (typeof name !== 'string' || !name.trim())
      throw new Error('A2AModule.forRemote needs a "name".');
    const token = getRemoteAgentToken(name);
    return {
      module: A2ARemoteModule,
      global: true,
      imports,
      providers: [
        { provide: REMOTE_OPTIONS, useFactory, inject },
        {
          provide: token,
          inject: [REMOTE_OPTIONS, { token: RemoteRegistry, optional: true }],
          useFactory: (options: RemoteOptions, registry?: RemoteRegistry) =>
            make(name, options, registry),
        },
      ],
      exports: [token],
    };
  }
}

function make(
  name: string,
  { headers, ...options }: RemoteOptions,
  registry?: RemoteRegistry,
): RemoteAgent {
  let remote: RemoteAgent;
  try {
    remote = new RemoteAgent({
      ...options,
      ...(registry?.isReadOnly && { fetch: () => Promise.reject(readOnlyRefusal()) }),
      trace: () => ({ ...currentTrace() }),
      headers:
        typeof headers === 'function' ? () => headers({ caller: registry?.caller }) : headers,
    });
  } catch (cause) {
    throw new Error(`The remote agent "${name}": ${(cause as Error).message}`, { cause });
  }
  return registry?.add(name, remote) ?? remote;
}
