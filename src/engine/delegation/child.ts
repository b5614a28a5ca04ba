import type { Type } from '@nestjs/common';
import { TaskFailedError } from '../../api/skill-errors.js';
import { toResult } from '../../client/remote/result.js';
import { asStored } from '../../lib/as-stored.js';
import { derivedId } from '../../lib/ids.js';
import { toStoredError } from '../../lib/stored-error.js';
import type { LogEntry, ParentLink } from '../../log/entries.js';
import { answerTopic, modelMark, shownQuestion, verdictOfPost } from '../../log/questions.js';
import { snapshotOf } from '../../log/snapshot.js';
import type { DelegatedTask, Outcome } from '../../log/stored-calls.js';
import type { Part, Task } from '../../protocol/model.js';
import { isSettled } from '../../protocol/task-state.js';
import { childTopic } from '../../store/inbox.repository.js';
import type { Driver } from '../driver.js';
import type { WaitKind } from '../machine/state.js';
import type { TextStreams } from '../output/text-streams.js';
import type { Change, Effect } from '../run-store.js';
import { resolved, waitFor, waiting, type Wait } from '../waits/wait.js';
import {
  fromStoredTurn,
  toStoredTurn,
  verdictEntries,
  type Delegate,
  type FailedDelegation,
  type PassedDown,
  type DelegationRequest,
  type DelegationTurn,
} from './delegate.js';
import { joined, relayTarget } from './relay-text.js';

export const CHILD: WaitKind = { noun: 'delegation', title: 'Child task' };

interface ChildCall extends DelegationRequest {
  agent: Type | string;
  parts: Part[];
  /** The link of the delegating task to its own parent, if it has one. */
  above: ParentLink | undefined;
  /** Called when the child is about to be logged, or has been refused. */
  onOpened(): void;
}

/** Gives the entries to log for the child's present state. There are none if the wait goes on. */
type Look = (child: Task, log: LogEntry[]) => LogEntry[];

/**
 * A delegation to an agent of this app. The child is made in the write that logs the wait for it.
 * It posts to its parent whenever it has changed, and the parent then reads how it stands.
 */
export class ChildDelegate implements Delegate {
  /** The child's id, which is known once the first turn is over. */
  private id = '';

  constructor(
    private readonly driver: Driver,
    private readonly streams: TextStreams,
    private readonly call: ChildCall,
  ) {}

  async start(name: string, failed?: FailedDelegation): Promise<DelegationTurn> {
    const { id, call } = this;
    const open: Wait<DelegationTurn>['open'] = (earlier) => {
      const made = earlier?.closedAs === 'replaced' ? undefined : earlier?.wait?.details?.taskId;
      if (made) return this.reopen(name, made as string, []);
      if (!failed) return this.create(name).finally(() => call.onOpened());
      return this.reopen(name, id, [
        { type: 'retryChild', id, byOperator: failed.by === 'operator' },
      ]);
    };
    const first = name === call.name && { asks: call.asks, isInternal: false, makesTask: true };
    const turn = await waitFor(this.driver, {
      ...this.turn(name, open, this.turnAfter(name)),
      ...first,
    });
    this.id = turn.handle?.taskId as string;
    return turn;
  }

  movedOn(name: string, pause: DelegationTurn): Wait<void> {
    const look: Look = (child) => (isAt(child, pause) ? [] : resolved(name).entries);
    return this.wait(name, () => this.reopen(name, this.id, []), look);
  }

  resume(name: string, pause: DelegationTurn, answer?: PassedDown): Promise<DelegationTurn> {
    const turnAfter = this.turnAfter(name, pause);
    const postedAs = derivedId(this.driver.task.id, name);
    const look: Look = (child, log) => {
      if (!answer || !pause.asks) return turnAfter(child, log);
      const verdict = verdictOfPost(log, pause.asks.topic, postedAs);
      return [...verdictEntries(this.driver, answer.question, verdict), ...turnAfter(child, log)];
    };
    const open = (): Change =>
      this.reopen(name, this.id, answer ? [answerEffect(pause, answer, postedAs)] : []);
    return waitFor(this.driver, this.turn(name, open, look));
  }

  stored(): DelegatedTask | undefined {
    return this.driver.log.children.get(this.id);
  }

  private async create(name: string): Promise<Change> {
    const { task, host, store } = this.driver;
    const { agent, parts, options, above } = this.call;
    const depth = (above?.depth ?? 0) + 1;
    if (depth > host.limits.delegationDepth) {
      throw new TaskFailedError(
        `The delegation "${name}" is past the limit of ${host.limits.delegationDepth} levels (limits.delegationDepth). Do the agents delegate in a circle?`,
      );
    }
    const rootId = above?.rootId ?? task.id;
    const parent = { id: task.id, name: this.call.name, rootId, depth, streams: options.stream };
    const draft = await store.draftChild({ agent, parts, options, parent });
    return { ...waitingFor(name, draft.row.id), effects: [{ type: 'startChild', draft }] };
  }

  /**
   * Opens a wait on a child that exists already. The child is resumed, in case it was suspended. It
   * is also read once with no post, since an earlier wait may have taken the post that this one
   * needs.
   */
  private reopen(name: string, id: string, effects: Effect[]): Change {
    const again: Effect[] = [
      { type: 'resumeChild', id },
      { type: 'checkChild', topic: childTopic(id) },
    ];
    return { ...waitingFor(name, id), effects: [...effects, ...again] };
  }

  private turnAfter(name: string, pause?: DelegationTurn): Look {
    return (child, log) => {
      if (!isSettled(child.status.state) || (pause && isAt(child, pause))) return [];
      const question = shownQuestion(log);
      const asks = question && {
        topic: answerTopic(question),
        approverScopes: question.suspension.approverScopes,
      };
      return resolved(name, { value: toStoredTurn({ ...toResult(child.id, child), asks }) })
        .entries;
    };
  }

  private turn(name: string, open: Wait<DelegationTurn>['open'], look: Look): Wait<DelegationTurn> {
    const read = ({ value }: Outcome): { value: DelegationTurn } => ({
      value: fromStoredTurn(asStored(value)),
    });
    return { ...this.wait<DelegationTurn>(name, open, look), read, isFailure };
  }

  private wait<T>(name: string, open: Wait<T>['open'], look: Look): Wait<T> {
    const { driver, streams, call } = this;
    const { scope } = driver;
    const receive: Wait<T>['receive'] = async (posts) => {
      const taken = posts.map(({ id }) => id);
      const id = driver.log.calls.get(name)?.wait?.details?.taskId as string;
      // The write that opened this wait may change the child, as a retry does, so it must commit
      // first.
      await driver.flushed();
      const stored = await driver.store.child(id);
      if (!stored) {
        const error = toStoredError(new TaskFailedError(`The task of "${name}" was deleted.`));
        return { ...resolved(name, { error }), taken };
      }
      const child = snapshotOf(stored, 0);
      const text = call.options.stream
        ? streams.mirror(relayTarget(call.name), scope, joined(child.artifacts), false)
        : [];
      return { entries: [...text, ...look(child, stored.log)], taken };
    };
    return { name, kind: 'child', isInternal: true, arrivesWithLatestPost: true, open, receive };
  }
}

function waitingFor(name: string, taskId: string): Change {
  return waiting({ name, kind: 'child', topic: childTopic(taskId), details: { taskId } });
}

function isFailure({ value }: Outcome): boolean {
  return (value as DelegationTurn).finishReason === 'failed';
}

/**
 * Whether the child is still at this pause. Each showing of a question or an approval has its own
 * message id.
 */
function isAt({ status }: Task, pause: DelegationTurn): boolean {
  return status.message?.messageId === pause.task?.status.message?.messageId;
}

/**
 * The effect that passes an answer to the child, unchanged and in the name of the person who gave
 * it.
 */
function answerEffect(
  { asks, handle, task }: DelegationTurn,
  { message: given, by }: PassedDown,
  postedAs: string,
): Effect {
  const { taskId = '', contextId, suspensionId = '' } = handle ?? {};
  const message = { ...given, taskId, contextId, metadata: { ...given.metadata, suspensionId } };
  const effect = { type: 'answerChild', id: taskId, topic: asks?.topic ?? '' } as const;
  const answer = { by, byModel: modelMark(message), postedAs };
  return task?.status.state === 'TASK_STATE_AUTH_REQUIRED'
    ? { ...effect, answer, secret: { suspensionId, message } }
    : { ...effect, answer: { ...answer, message } };
}
