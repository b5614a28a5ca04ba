import type { RemoteResult } from '../../client/remote/types.js';
import { derivedId } from '../../lib/ids.js';
import type { ConversedEntry } from '../../log/entries.js';
import type { Driver } from '../driver.js';

type Send = (contextId: string | undefined) => Promise<RemoteResult>;

/**
 * The contexts of the delegations that have a `conversation`, each of which goes on through all the
 * tasks of this task's own context.
 */
export class KeptConversations {
  /** The latest entry of each, which a replay may not have logged yet. */
  private readonly latest: Map<string, ConversedEntry>;

  constructor(
    private readonly run: Driver,
    private readonly agentId: string,
  ) {
    this.latest = new Map(run.log.conversations);
  }

  /** A child's context can be chosen here. Children belong to their caller, so no two callers share it. */
  childContext(conversation: string): string {
    return derivedId('conversation', this.agentId, this.run.task.contextId, conversation);
  }

  /**
   * A remote agent need not accept a context that a client made up, so the one that it gave is logged.
   * A delegation that begins while another of the conversation is open gets a context of its own: in
   * the same one the agent might queue it, refuse it, or take it for the answer to a question.
   */
  async remote(conversation: string, name: string, send: Send): Promise<RemoteResult> {
    const { calls } = this.run.log;
    if (!calls.get(name) && !calls.get(`${name}:sent`)) await this.begin(conversation, name);
    const own = this.latest.get(conversation);
    if (own?.name !== name) return send(undefined);
    const end = (contextId: string | undefined): void => {
      if (!own.isOver) this.log({ ...own, contextId, isOver: true });
    };
    try {
      const result = await send(own.contextId);
      end(result.handle?.contextId || result.message?.contextId || own.contextId);
      return result;
    } catch (error) {
      // The agent may have lost the context, and would then refuse every message in it.
      if (!this.run.hasStopped(this.run.scope)) end(undefined);
      throw error;
    }
  }

  private async begin(conversation: string, name: string): Promise<void> {
    const earlier = this.latest.has(conversation)
      ? undefined
      : await this.ofEarlierTasks(conversation);
    const latest = this.latest.get(conversation);
    if (latest && (!latest.isOver || latest.name === name)) return;
    this.log({
      kind: 'conversed',
      conversation,
      name,
      contextId: latest ? latest.contextId : earlier,
    });
  }

  /** As `run.conversation()`, it is read before anything else is delivered. */
  private ofEarlierTasks(conversation: string): Promise<string | undefined> {
    const { run } = this;
    let contextId: string | undefined;
    const read = async (): Promise<'fits'> => {
      contextId = await run.store.remoteContext(conversation);
      return 'fits';
    };
    const call = { is: 'note', kind: 'read', name: '@context', position: 0, isRead: true } as const;
    return run.ask({ ...call, scope: run.scope, read, valueFor: () => contextId });
  }

  private log(entry: ConversedEntry): void {
    const { run } = this;
    this.latest.set(entry.conversation, entry);
    run.send({ is: 'output', scope: run.scope, change: { entries: [entry] } });
  }
}
