import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { RemoteAgent } from '../client/remote/remote-agent.js';
import type { Caller } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';

/** The remote agents that the app has declared, under the module's trust policy. */
@Injectable()
export class RemoteRegistry {
  private readonly byName = new Map<string, RemoteAgent>();
  private readonly underPolicy = new WeakMap<RemoteAgent, RemoteAgent>();
  private readonly callers = new AsyncLocalStorage<Caller>();
  private readonly undeclared = new LRUCache<string, RemoteAgent>({ max: 1000 });

  constructor(private readonly config: A2AConfig) {}

  get entries(): { name: string; agent: RemoteAgent }[] {
    return [...this.byName].map(([name, agent]) => ({ name, agent }));
  }

  get isReadOnly(): boolean {
    return this.config.isReadOnly;
  }

  /** The caller of the skill that is calling. */
  get caller(): Caller | undefined {
    return this.callers.getStore();
  }

  /** Gives the agent as the app must use it. */
  add(name: string, remote: RemoteAgent): RemoteAgent {
    if (this.byName.has(name)) {
      throw new Error(
        `Two remote agents are named "${name}". Declare it once: every module can inject it.`,
      );
    }
    const trusted = this.trusted(remote);
    this.byName.set(name, trusted);
    return trusted;
  }

  find(name: string | undefined): RemoteAgent | undefined {
    return name === undefined ? undefined : this.byName.get(name);
  }

  nameOf(remote: RemoteAgent): string | undefined {
    return this.entries.find(({ agent }) => agent === remote)?.name;
  }

  /** Keeps an agent that a skill made itself for a while, so that a job need not replay the skill. */
  remember(taskId: string, delegation: string, remote: RemoteAgent): void {
    this.undeclared.set(`${taskId} ${delegation}`, remote);
  }

  recall(taskId: string, delegation: string): RemoteAgent | undefined {
    return this.undeclared.get(`${taskId} ${delegation}`);
  }

  /** The agent under `trust`, which takes no unsigned card unless it says `required: false`. */
  trusted(remote: RemoteAgent): RemoteAgent {
    const { trust } = this.config.options;
    if (!trust) return remote;
    let trusted = this.underPolicy.get(remote);
    if (!trusted) {
      trusted = remote.withPolicy({ ...trust, required: trust.required ?? true });
      this.underPolicy.set(remote, trusted).set(trusted, trusted);
    }
    return trusted;
  }

  /** Only where there are remotes, since tracking a context slows every promise in the process. */
  onBehalfOf<T>(caller: Caller, work: () => T): T {
    return this.byName.size > 0 ? this.callers.run(caller, work) : work();
  }
}
