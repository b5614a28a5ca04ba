import { SpanKind } from '@opentelemetry/api';
import { RunAbortedError } from '../../api/skill-errors.js';
import type { RemoteAgent } from '../../client/remote/remote-agent.js';
import type {
  RemoteCallOptions,
  RemoteHandle,
  RemoteReceipt,
  RemoteStream,
} from '../../client/remote/types.js';
import { asStored } from '../../lib/as-stored.js';
import { derivedId } from '../../lib/ids.js';
import { inSpan } from '../../lib/telemetry.js';
import type { StoredError } from '../../log/entries.js';
import type { DelegatedTask, Outcome } from '../../log/stored-calls.js';
import type { Part } from '../../protocol/model.js';
import { isTransient } from '../../remotes/transient.js';
import { step, triesOf } from '../calls/step.js';
import type { Driver } from '../driver.js';
import type { Try } from '../machine/scope.js';
import type { WaitKind } from '../machine/state.js';
import type { TextStreams } from '../output/text-streams.js';
import type { Effect, RemoteWatch } from '../run-store.js';
import { resolved, waitFor, waiting, type Wait } from '../waits/wait.js';
import {
  fromStoredTurn,
  toStoredTurn,
  type Delegate,
  type PassedDown,
  type DelegationRequest,
  type DelegationTurn,
} from './delegate.js';
import { relayLive } from './relay-text.js';
import { RemoteAnswer } from './remote-answer.js';

export const REMOTE: WaitKind = { noun: 'delegation', title: 'Remote task' };

/** With the back-off, about a minute: enough for the remote agent to restart. */
const RETRIES = { retries: 6, backoffMs: 1000 };

export interface RemoteCall extends DelegationRequest {
  remote: RemoteAgent;
  /** Its name, if `forRemote` declared it. */
  declaredAs: string | undefined;
  parts: Part[];
}

/** What the job that follows a remote task posts. */
export interface RemoteReport {
  value?: DelegationTurn;
  error?: StoredError;
}

type Send<T> = (call: RemoteCallOptions, scope: Try) => Promise<T>;

/**
 * A delegation to a remote agent. A turn is one step that stays connected or, with `unload`, a step
 * that only sends and then a wait. Either way its result is stored under the same name.
 */
export class RemoteDelegate implements Delegate {
  /**
   * The name of the present remote task's first turn. It changes when a failed task is sent anew.
   */
  private name: string;

  constructor(
    private readonly driver: Driver,
    private readonly streams: TextStreams,
    private readonly call: RemoteCall,
  ) {
    this.name = call.name;
  }

  async start(name: string): Promise<DelegationTurn> {
    const { driver } = this;
    const { remote, parts, declaredAs } = this.call;
    const known = (): RemoteHandle | undefined => driver.log.delegations.get(name)?.handle;
    this.name = name;
    if (declaredAs === undefined) driver.host.remotes.remember(driver.task.id, name, remote);
    if (!this.unloads(name)) {
      return this.connected(name, (call, scope) => {
        const handle = known();
        return handle
          ? remote.resumeStream(undefined, { ...call, handle })
          : remote.stream(parts, this.opening(call, scope));
      });
    }
    const receipt = (await this.send(`${name}:sent`, name, async (call, scope) => {
      const { handle, result } = known()
        ? { handle: known() }
        : await remote.dispatch(parts, this.opening(call, scope));
      return { handle, result: result && toStoredTurn(result) };
    })) as RemoteReceipt;
    const { handle, result } = receipt;
    return result ?? waitFor(driver, this.followed(name, { handle, until: 'settled' }));
  }

  movedOn(name: string, { handle }: DelegationTurn): Wait<void> {
    const followed = this.followed(name, { handle: handle as RemoteHandle, until: 'moved' });
    return { ...followed, read: undefined, isFailure: undefined };
  }

  async resume(name: string, pause: DelegationTurn, answer?: PassedDown): Promise<DelegationTurn> {
    const { driver } = this;
    const { remote } = this.call;
    const handle = pause.handle as RemoteHandle;
    const verdict =
      answer && new RemoteAnswer(driver, answer.question, pause, derivedId(driver.task.id, name));
    const parts = answer?.message.parts;
    /** Resolves to whether the answer is being sent for the first time. */
    const isFirstTry: Send<boolean> = async ({ abortSignal }, { call }) => {
      if (driver.log.attempts.wasCutOff || driver.log.calls.get(call.name)) return false;
      await verdict?.checkStillAsked(remote, abortSignal as AbortSignal);
      return true;
    };

    if (!this.unloads(name)) {
      return this.connected(name, async (call, scope) => {
        const isFirst = await isFirstTry(call, scope);
        const stream = await remote.resumeStream(parts, { ...call, handle });
        verdict?.judgeBy(stream.result, remote, { ...call, handle });
        // A repeated answer may get the output since the answer or all of it, so it is not relayed live.
        return { ...stream, earlier: parts ? isFirst && pause.artifacts : [] };
      });
    }
    if (verdict) {
      await this.send(`${name}:sent`, name, async (call, scope) => {
        await isFirstTry(call, scope);
        await remote.dispatchAnswer(parts, { ...call, handle });
        await verdict.judgeSoon(remote, { ...call, handle });
      });
    }
    const watch = verdict
      ? { handle, pausedAt: pause.task?.status.timestamp }
      : { handle: { taskId: handle.taskId, contextId: handle.contextId } };
    return waitFor(driver, this.followed(name, { ...watch, until: 'settled' }));
  }

  stored(): DelegatedTask | undefined {
    const { calls } = this.driver.log;
    return calls.get(this.name)?.delegation ?? calls.get(`${this.name}:sent`)?.delegation;
  }

  /**
   * Whether this turn unloads the run. If an earlier run stored or began the turn, its choice
   * holds, whatever the options say now.
   */
  private unloads(name: string): boolean {
    const { calls } = this.driver.log;
    if (calls.get(`${name}:sent`)) return true;
    const kind = calls.get(name)?.kind;
    return kind === undefined ? Boolean(this.call.options.unload) : kind === 'remote';
  }

  private opening(call: RemoteCallOptions, scope: Try): RemoteCallOptions {
    const { contextId, metadata, skill: skillId } = this.call.options;
    // The request is aborted with the run only once the remote task's id is known. Without that id,
    // the remote task could not be canceled.
    const aborter = new AbortController();
    return {
      ...call,
      contextId,
      // The remote task is followed and canceled by its id, so it must not be shared with other
      // messages.
      needsOwnTask: true,
      metadata: skillId ? { ...metadata, skillId } : metadata,
      abortSignal: aborter.signal,
      onTask: async (handle) => {
        await this.record(handle, scope);
        call.abortSignal?.throwIfAborted();
        call.abortSignal?.addEventListener('abort', () => aborter.abort());
      },
    };
  }

  private async record({ taskId, contextId }: RemoteHandle, { call }: Try): Promise<void> {
    const { driver, name } = this;
    const { remote, declaredAs } = this.call;
    const handle = { taskId, contextId };
    const origin = { step: call.name, scope: call.scope.path, asks: call.asks };
    const entries = [{ kind: 'delegated', name, remote: declaredAs, handle, ...origin } as const];
    const effects: Effect[] = call.scope.closedBy
      ? [{ type: 'cancelRemote', delegation: name }]
      : [];
    const wasOver = driver.hasStopped(driver.state.root);
    if (!wasOver) driver.tell({ is: 'fact', change: { entries, effects } });
    if (await driver.flushed()) return;
    // Our task ended before this delegation was in its log, so nobody else will cancel the remote
    // task.
    const { reason, cause } = driver.state.closing ?? {};
    if (cause === 'canceled' || (wasOver && reason === 'ended')) await remote.cancel({ handle });
    throw new RunAbortedError('lease-lost');
  }

  /** `earlier` is the output that the stream leaves out, or false if that is not known. */
  private async connected(
    name: string,
    begin: Send<RemoteStream & { earlier?: DelegationTurn['artifacts'] | false }>,
  ): Promise<DelegationTurn> {
    const value = await this.send(name, name, async (call, scope) => {
      const stream = await begin(call, scope);
      const { earlier = [] } = stream;
      if (this.call.options.stream && earlier)
        await relayLive(this.streams, this.call.name, stream, earlier);
      return toStoredTurn(await stream.result);
    });
    return fromStoredTurn(value);
  }

  /**
   * A step that talks to the remote agent. Each try has the same message id, so that the agent can
   * spot a repeat.
   */
  private send(name: string, turn: string, work: Send<unknown>): Promise<unknown> {
    const { id } = this.driver.task;
    const span = { kind: SpanKind.CLIENT, attributes: { 'a2a.task.id': id, 'a2a.step': turn } };
    const messageId = derivedId(id, turn);
    const isFirst = turn === this.call.name;
    return step(this.driver, {
      name,
      ...triesOf(name, RETRIES, isTransient),
      asks: isFirst ? this.call.asks : undefined,
      isInternal: !isFirst,
      isPassive: true,
      isDispensable: true,
      isFailure,
      work: async ({ signal: abortSignal }, scope) => ({
        value: asStored(
          await inSpan('a2a.delegate', span, () => work({ messageId, abortSignal }, scope)),
        ),
      }),
    });
  }

  private followed(
    name: string,
    watch: Pick<RemoteWatch, 'handle' | 'until' | 'pausedAt'>,
  ): Wait<DelegationTurn> {
    const topic = `remote:${derivedId(name)}`;
    const details = { remote: this.call.declaredAs, taskId: watch.handle.taskId };
    const effects: Effect[] = [
      { type: 'followRemote', wait: name, topic, delegation: this.name, ...watch },
    ];
    return {
      name,
      kind: 'remote',
      isInternal: true,
      isFailure,
      open: () => ({ ...waiting({ name, kind: 'remote', topic, details }), effects }),
      receive: (posts) => ({
        ...resolved(name, posts[0]?.body as RemoteReport),
        taken: posts.map(({ id }) => id),
      }),
      read: ({ value }) => ({ value: fromStoredTurn(asStored(value ?? {})) }),
    };
  }
}

/**
 * Whether the remote task failed or was canceled. If it ended as soon as it was sent, its end is in
 * the receipt's `result`.
 */
function isFailure({ value }: Outcome): boolean {
  const stored = Object(value) as Partial<DelegationTurn & RemoteReceipt>;
  const { finishReason } = stored.result ?? stored;
  return finishReason === 'failed' || finishReason === 'canceled';
}
