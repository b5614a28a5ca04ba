import type { RemoteResult } from '../../client/remote/types.js';
import { derivedId } from '../../lib/ids.js';
import type { ConversedEntry } from '../../log/entries.js';
import { orderedRead } from '../calls/ordered-read.js';
import type { Driver } from '../driver.js';

type SendInContext = (contextId: string | undefined) => Promise<RemoteResult>;

/**
 * Chooses the `contextId` for a delegation that has the option `conversation`. All the tasks of our
 * own context that use the same name continue the same conversation with the other agent.
 */
export class KeptConversations {
  /** The latest entry of each conversation. During a replay it may not be in the log yet. */
  private readonly latest: Map<string, ConversedEntry>;

  constructor(
    private readonly driver: Driver,
    private readonly agentId: string,
  ) {
    this.latest = new Map(driver.log.conversations);
  }

  /**
   * A child's `contextId` is derived from ours. Tasks belong to their caller, so two callers never
   * share a conversation, even with the same id.
   */
  childContext(conversation: string): string {
    return derivedId('conversation', this.agentId, this.driver.task.contextId, conversation);
  }

  /**
   * A remote agent need not accept a context that a client made up, so the one that it gave is logged.
   * A delegation that begins while another of the conversation is open gets a context of its own: in
   * the same one the agent might queue it, refuse it, or take it for the answer to a question.
   */
  async remote(conversation: string, name: string, send: SendInContext): Promise<RemoteResult> {
    const { calls } = this.driver.log;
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
      // After an error the context is dropped. The agent may have lost it, and would then refuse
      // every message in it.
      if (!this.driver.hasStopped(this.driver.scope)) end(undefined);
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

  /** The context that earlier tasks of our own context have left. */
  private ofEarlierTasks(conversation: string): Promise<string | undefined> {
    return orderedRead(this.driver, '@context', () =>
      this.driver.store.remoteContext(conversation),
    );
  }

  private log(entry: ConversedEntry): void {
    const { driver } = this;
    this.latest.set(entry.conversation, entry);
    driver.send({ is: 'output', scope: driver.scope, change: { entries: [entry] } });
  }
}
