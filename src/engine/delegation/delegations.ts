import type { Type } from '@nestjs/common';
import type { DelegateOptions } from '../../api/run-options.js';
import { TaskFailedError } from '../../api/skill-errors.js';
import { inputParts } from '../../client/remote/messages.js';
import type { RemoteAgent } from '../../client/remote/remote-agent.js';
import type { RemoteInput, RemoteResult } from '../../client/remote/types.js';
import { asJson } from '../../lib/stored-value.js';
import { asksOf } from '../../log/asks.js';
import type { Asks, ParentLink } from '../../log/entries.js';
import type { JsonObject, Part } from '../../protocol/model.js';
import type { Driver } from '../driver.js';
import type { TextStreams } from '../output/text-streams.js';
import { ChildDelegate } from './child.js';
import type { Delegate } from './delegate.js';
import { Delegation } from './delegation.js';
import type { KeptConversations } from './kept-conversations.js';
import { RemoteDelegate, type RemoteCall } from './remote.js';

/** `run.delegate`: checks a call against the limits, and finds its agent. */
export class Delegations {
  /** The children that have been asked for in this run, and are not in the log yet. */
  private readonly unmade = new Set<string>();
  /** One error object serves all the refusals, since there may be very many at once. */
  private tooMany: Error | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly streams: TextStreams,
    private readonly kept: KeptConversations,
    /** The link of this task to its own parent, if it has one. */
    private readonly above: ParentLink | undefined,
    private readonly unloadsByDefault: boolean,
  ) {}

  /**
   * A call that is past a limit throws synchronously, so that a fan-out which fails has made no
   * child.
   */
  delegate(
    name: string,
    agent: RemoteAgent | Type | string,
    input: RemoteInput,
    given: DelegateOptions,
  ): Promise<RemoteResult> {
    const metadata =
      given.metadata &&
      (asJson(given.metadata, `The metadata of the delegation "${name}"`) as JsonObject);
    const options = { ...given, metadata };
    const perform = (delegate: Delegate): Promise<RemoteResult> =>
      new Delegation(this.driver, this.streams, delegate, name, options).perform();
    const kept = given.contextId === undefined ? given.conversation : undefined;
    if (typeof agent === 'string' || typeof agent === 'function') {
      const contextId = kept === undefined ? given.contextId : this.kept.childContext(kept);
      return perform(this.child(name, agent, input, { ...options, contextId }));
    }
    const call = this.remote(name, agent, input, options);
    const send = (contextId: string | undefined): Promise<RemoteResult> => {
      const sent = { ...call, options: { ...call.options, contextId } };
      return perform(new RemoteDelegate(this.driver, this.streams, sent));
    };
    if (kept === undefined) return send(given.contextId);
    return this.kept.remote(`${call.declaredAs ?? addressOf(call.remote)} ${kept}`, name, send);
  }

  private child(
    name: string,
    agent: Type | string,
    input: RemoteInput,
    options: DelegateOptions,
  ): ChildDelegate {
    const { driver, streams, above, unmade } = this;
    const { limits, agents } = driver.host;
    const isNew = !driver.log.calls.get(name) && !driver.scope.replaysOnly;
    if (isNew && driver.log.children.size + unmade.size >= limits.children) {
      throw (this.tooMany ??= new TaskFailedError(
        `The delegation "${name}" is past the limit of ${limits.children} children of one task (limits.children).`,
      ));
    }
    const parts = this.partsOf(name, input, options, 'bodyBytes');
    const asks = asksFor(
      typeof agent === 'string' ? agent : agents.named(agent).id,
      parts,
      options,
    );
    if (isNew) unmade.add(name);
    const onOpened = (): void => void unmade.delete(name);
    return new ChildDelegate(driver, streams, {
      name,
      options,
      asks,
      agent,
      parts,
      above,
      onOpened,
    });
  }

  private remote(
    name: string,
    agent: RemoteAgent,
    input: RemoteInput,
    given: DelegateOptions,
  ): RemoteCall {
    const { remotes } = this.driver.host;
    if (typeof (agent as Partial<RemoteAgent> | undefined)?.stream !== 'function') {
      throw new TypeError(
        `The delegation "${name}" needs a RemoteAgent, or the class or the id of an agent of this app.`,
      );
    }
    const remote = remotes.trusted(agent);
    const declaredAs = remotes.nameOf(remote);
    const parts = this.partsOf(name, input, given, 'outputBytes');
    const asks = asksFor(`remote ${declaredAs ?? addressOf(remote)}`, parts, given);
    const options = { ...given, unload: given.unload ?? this.unloadsByDefault };
    return { name, options, asks, remote, declaredAs, parts };
  }

  private partsOf(
    name: string,
    input: RemoteInput,
    { metadata }: DelegateOptions,
    limit: 'bodyBytes' | 'outputBytes',
  ): Part[] {
    const subject = `The input of the delegation "${name}"`;
    const parts = inputParts(asJson(input, subject) as RemoteInput);
    const bytes = this.driver.host.limits[limit];
    if (
      this.driver.log.calls.get(name) ||
      Buffer.byteLength(JSON.stringify([parts, metadata])) <= bytes
    )
      return parts;
    throw new TaskFailedError(
      `${subject} is larger than the limit of ${bytes} bytes (limits.${limit}).`,
    );
  }
}

function asksFor(agent: string, input: Part[], { skill }: DelegateOptions): Asks {
  return asksOf({ agent: skill ? `${agent}/${skill}` : agent, input });
}

/** The agent's URL, without any credentials or query. */
function addressOf({ url }: RemoteAgent): string {
  const { origin = '', pathname = '' } = URL.canParse(url) ? new URL(url) : {};
  return origin + pathname;
}
