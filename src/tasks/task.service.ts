import { Injectable } from '@nestjs/common';
import { shownIn } from '../protocol/chat-note.js';
import { A2AError } from '../protocol/errors.js';
import { A2A_EXTENSIONS, approvalIdOf } from '../protocol/extensions.js';
import type { Message, Task, TaskStatus } from '../protocol/model.js';
import type {
  CancelTaskRequest,
  GetTaskRequest,
  ListTasksRequest,
  ListTasksResponse,
  SendMessageRequest,
  SendMessageResponse,
} from '../protocol/operations.js';
import { receiptFor, taskAfter } from '../protocol/receipts.js';
import { isSettled, isTerminal } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { TaskFilter } from '../store/task/task-filter.js';
import type { StoredTask } from '../store/task/task-row.js';
import type { LogEntry } from '../log/entries.js';
import { whyUnused } from '../log/questions.js';
import { snapshotOf } from '../log/snapshot.js';
import { withTranscript } from '../log/transcript.js';
import { found, type Call } from './call.js';
import { MessageRouter, type Routed } from './message-router.js';
import { PushConfigService } from './push-config.service.js';
import { hadNoEffect } from './task-answers.js';
import { TaskCanceler } from './task-canceler.js';
import { TaskStream } from './events/task-stream.js';
import { TaskWatcher, type WaitOptions } from './events/task-watcher.js';

const DEFAULT_PAGE_SIZE = 50;

/** The protocol's operations on tasks, once for every version and binding. */
@Injectable()
export class TaskService {
  constructor(
    private readonly router: MessageRouter,
    private readonly canceler: TaskCanceler,
    private readonly watcher: TaskWatcher,
    private readonly pushConfigs: PushConfigService,
    private readonly tasks: TaskRepository,
  ) {}

  async send(call: Call, request: SendMessageRequest): Promise<SendMessageResponse> {
    const admitted = await this.admit(call, request);
    if ('message' in admitted) return admitted;
    const { historyLength, returnImmediately } = request.configuration ?? {};
    if (returnImmediately) return { task: snapshotOf(admitted.task, historyLength) };
    const options = { historyLength, onHangUp: call.onHangUp };
    const settle = (task: StoredTask): Promise<Task> =>
      this.settle(task, admitted.answered, options);
    const settled = await settle(admitted.task);
    if (request.message.taskId || !settled.metadata) return { task: settled };
    return { task: await this.followForwarded(call, request.message, settled, settle) };
  }

  async stream(call: Call, request: SendMessageRequest): Promise<TaskStream> {
    requireStreaming(call);
    const admitted = await this.admit(call, request);
    if ('message' in admitted) return new TaskStream([{ seq: 0, response: admitted, final: true }]);
    return this.watcher.stream(
      admitted.task,
      ({ state }) => isSettled(state),
      shownTo(call, admitted.task, request.configuration?.historyLength),
    );
  }

  async subscribe(call: Call, id: string): Promise<TaskStream> {
    requireStreaming(call);
    const { owner, version, lastEventId } = call;
    // An approval needs nothing of the caller, so it closes no subscription.
    const closesAt = (status: TaskStatus): boolean =>
      version === '0.3'
        ? isSettled(status.state) && !approvalIdOf(status)
        : isTerminal(status.state);
    if (lastEventId) {
      const task = found(await this.tasks.reader.findRow(owner, id));
      if (!/^\d+$/.test(lastEventId) || Number(lastEventId) > task.seq) {
        throw invalidParams('Last-Event-ID', "is not the id of one of this task's events");
      }
      if (version === '1.0' || task.state !== 'TASK_STATE_AUTH_REQUIRED') {
        return this.watcher.replay(task, Number(lastEventId), closesAt);
      }
      const paused = found(await this.tasks.reader.find(owner, id, 'messages'));
      return this.watcher.replay(paused, Number(lastEventId), closesAt, snapshotOf(paused).status);
    }
    const task = found(await this.tasks.reader.find(owner, id, 'visible'));
    if (version === '1.0' && isTerminal(task.state)) {
      throw new A2AError(
        'UNSUPPORTED_OPERATION',
        `The task has ended (${task.state}). Get it instead.`,
      );
    }
    return this.watcher.stream(task, closesAt, shownTo(call, task));
  }

  async get(call: Call, { id, historyLength }: GetTaskRequest): Promise<Task> {
    const task = found(await this.tasks.reader.findShown(call.owner, id, historyLength));
    return shownTo(call, task, historyLength);
  }

  async list(call: Call, request: ListTasksRequest): Promise<ListTasksResponse> {
    const { owner } = call;
    const { includeArtifacts, historyLength } = request;
    const { status, statusTimestampAfter: after, pageSize = DEFAULT_PAGE_SIZE } = request;
    const filter: TaskFilter = {
      contextId: request.contextId,
      states: status && status !== 'TASK_STATE_UNSPECIFIED' ? [status] : undefined,
      updatedFrom: after ? new Date(after) : undefined,
    };
    const view = includeArtifacts ? 'visible' : 'messages';
    const page = await this.tasks.search.page(owner, filter, {
      size: pageSize,
      cursor: request.pageToken,
      view,
      historyLength,
    });
    return {
      tasks: page.tasks.map((task) => {
        if (!includeArtifacts) return snapshotOf(task, historyLength);
        const shown = shownTo(call, task, historyLength);
        // A transcript has the artifacts, and a list is too large to carry them twice.
        const artifacts = wantsTranscript(call, historyLength) ? [] : (shown.artifacts ?? []);
        return { ...shown, artifacts };
      }),
      nextPageToken: page.nextCursor ?? '',
      pageSize,
      totalSize: await this.tasks.search.total(owner, filter),
    };
  }

  cancel({ owner }: Call, { id, metadata }: CancelTaskRequest): Promise<Task> {
    const suspensionId = metadata?.suspensionId;
    return this.canceler.cancel(owner, id, { shown: shownIn(metadata), suspensionId });
  }

  /**
   * The task once it has paused, blocked or ended. `answered` names a question that has just been
   * answered: if that answer turns out to have no effect, this throws.
   */
  settle(task: StoredTask, answered: string | undefined, options: WaitOptions): Promise<Task> {
    const inspect = (entry: LogEntry): void => {
      const reason = answered === undefined ? undefined : whyUnused(entry, answered);
      if (reason) throw hadNoEffect(reason);
      options.inspect?.(entry);
    };
    return this.watcher.settled(task, { endsIfBlocked: true, ...options, inspect });
  }

  /** Takes a message, and does not wait for its task. */
  async admit(call: Call, request: SendMessageRequest): Promise<Routed> {
    requireExtensions(call);
    const webhook = request.configuration?.taskPushNotificationConfig;
    const register = webhook && this.pushConfigs.inline(call, webhook);
    const admitted = await this.router.route(call, request, register);
    if (webhook && 'task' in admitted && admitted.isDuplicate) {
      await this.pushConfigs.addIfNew(call, admitted.task.id, webhook);
    }
    return admitted;
  }

  /**
   * Follows a message that was forwarded. Its sender waits for the reply to it, in whichever task
   * that comes.
   */
  private async followForwarded(
    { owner }: Call,
    { messageId }: Message,
    first: Task,
    settle: (task: StoredTask) => Promise<Task>,
  ): Promise<Task> {
    for (let task = first; ;) {
      const taskId = taskAfter(receiptFor(task, messageId));
      const next = taskId && (await this.tasks.reader.find(owner, taskId, 'visible'));
      if (!next) return task;
      task = await settle(next);
    }
  }
}

function wantsTranscript({ extensions }: Call, historyLength: number | undefined): boolean {
  return historyLength === undefined && extensions.includes(A2A_EXTENSIONS.transcript);
}

function shownTo(call: Call, task: StoredTask, historyLength?: number): Task {
  const snapshot = snapshotOf(task, historyLength);
  return wantsTranscript(call, historyLength) ? withTranscript(snapshot, task) : snapshot;
}

function requireStreaming({ agent }: Call): void {
  if (agent.options.capabilities?.streaming !== false) return;
  throw new A2AError('UNSUPPORTED_OPERATION', 'This agent does not stream.');
}

function requireExtensions({ agent, extensions }: Call): void {
  const missing = agent.options.extensions?.find(
    ({ uri, required }) => required && !extensions.includes(uri),
  );
  if (!missing) return;
  throw new A2AError(
    'EXTENSION_SUPPORT_REQUIRED',
    `This agent requires the extension ${missing.uri}. Name it in the A2A-Extensions header.`,
  );
}
