import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';
import { A2AError } from '../protocol/errors.js';
import { approvalIdOf } from '../protocol/extensions.js';
import type { Message, Task, TaskStatus } from '../protocol/model.js';
import type {
  GetTaskRequest,
  ListTasksRequest,
  ListTasksResponse,
  SendMessageRequest,
  SendMessageResponse,
} from '../protocol/operations.js';
import { isSettled, isTerminal } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { TaskFilter } from '../store/task/task-filter.js';
import type { TransactionHook } from '../store/task/task-change.js';
import type { LogEntry } from '../log/entries.js';
import { whyUnused } from '../log/questions.js';
import { snapshotOf } from '../log/snapshot.js';
import { found, type Call } from './call.js';
import { sendKeyOf } from './dedup-key.js';
import { PushConfigService } from './push-config.service.js';
import { hadNoEffect, TaskAnswers } from './task-answers.js';
import { TaskCanceler } from './task-canceler.js';
import { TaskStarter, type Admitted } from './task-starter.js';
import { TaskStream } from './events/task-stream.js';
import { TaskWatcher } from './events/task-watcher.js';

const DEFAULT_PAGE_SIZE = 50;

/** The protocol's operations on tasks, once for every version and binding. */
@Injectable()
export class TaskService {
  constructor(
    private readonly starter: TaskStarter,
    private readonly answers: TaskAnswers,
    private readonly canceler: TaskCanceler,
    private readonly watcher: TaskWatcher,
    private readonly pushConfigs: PushConfigService,
    private readonly tasks: TaskRepository,
    private readonly config: A2AConfig,
  ) {}

  async send(call: Call, request: SendMessageRequest): Promise<SendMessageResponse> {
    const admitted = await this.admit(call, request);
    if ('message' in admitted) return admitted;
    const { historyLength, returnImmediately } = request.configuration ?? {};
    if (returnImmediately) return { task: snapshotOf(admitted.task, historyLength) };
    const { task, answered } = admitted;
    const inspect = (entry: LogEntry): void => {
      const reason = answered === undefined ? undefined : whyUnused(entry, answered);
      if (reason) throw hadNoEffect(reason);
    };
    const options = { historyLength, inspect, endsIfBlocked: true, onHangUp: call.onHangUp };
    return { task: await this.watcher.settled(task, options) };
  }

  async stream(call: Call, request: SendMessageRequest): Promise<TaskStream> {
    requireStreaming(call);
    const admitted = await this.admit(call, request);
    if ('message' in admitted) return new TaskStream([{ seq: 0, response: admitted, final: true }]);
    return this.watcher.stream(
      admitted.task,
      ({ state }) => isSettled(state),
      request.configuration?.historyLength,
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
    return this.watcher.stream(task, closesAt);
  }

  async get({ owner }: Call, { id, historyLength }: GetTaskRequest): Promise<Task> {
    return snapshotOf(
      found(await this.tasks.reader.findShown(owner, id, historyLength)),
      historyLength,
    );
  }

  async list({ owner }: Call, request: ListTasksRequest): Promise<ListTasksResponse> {
    const { status, statusTimestampAfter: after, pageSize = DEFAULT_PAGE_SIZE } = request;
    const filter: TaskFilter = {
      contextId: request.contextId,
      states: status && status !== 'TASK_STATE_UNSPECIFIED' ? [status] : undefined,
      updatedFrom: after ? new Date(after) : undefined,
    };
    const view = request.includeArtifacts ? 'visible' : 'messages';
    const page = await this.tasks.search.page(owner, filter, {
      size: pageSize,
      cursor: request.pageToken,
      view,
      historyLength: request.historyLength,
    });
    return {
      tasks: page.tasks
        .map((task) => snapshotOf(task, request.historyLength))
        .map((task) => (request.includeArtifacts ? { artifacts: [], ...task } : task)),
      nextPageToken: page.nextCursor ?? '',
      pageSize,
      totalSize: await this.tasks.search.total(owner, filter),
    };
  }

  cancel({ owner }: Call, id: string): Promise<Task> {
    return this.canceler.cancel(owner, id);
  }

  private async admit(
    call: Call,
    request: SendMessageRequest,
  ): Promise<Admitted | { message: Message }> {
    requireExtensions(call);
    const webhook = request.configuration?.taskPushNotificationConfig;
    const register = webhook && this.pushConfigs.inline(call, webhook);
    const repeated = call.owner.aliases && (await this.repeatedUnderAlias(call, request));
    const admitted = repeated ?? (await this.route(call, request, register));
    if (webhook && 'task' in admitted && admitted.isDuplicate) {
      await this.pushConfigs.addIfNew(call, admitted.task.id, webhook);
    }
    return admitted;
  }

  /** The database spots a repeat by its key, and the same message has another under each alias. */
  private async repeatedUnderAlias(
    { owner, transaction }: Call,
    request: SendMessageRequest,
  ): Promise<Admitted | undefined> {
    if (!this.config.deduplicate || request.message.taskId) return undefined;
    for (const alias of owner.aliases ?? []) {
      const key = sendKeyOf({ agent: owner.agent, owner: alias }, request);
      const task = await this.tasks.reader.findDuplicate(owner, key, transaction);
      if (task) return { task, isDuplicate: true };
    }
    return undefined;
  }

  private route(
    call: Call,
    request: SendMessageRequest,
    hook?: TransactionHook,
  ): Promise<Admitted | { message: Message }> {
    if (request.message.taskId) return this.answers.fromCaller(call, request.message, hook);
    const mayAnswer = call.agent.options.answerByContext && !call.transaction;
    return mayAnswer
      ? this.routeByContext(call, request, hook)
      : this.starter.start(call, request, hook);
  }

  private async routeByContext(
    call: Call,
    request: SendMessageRequest,
    hook?: TransactionHook,
  ): Promise<Admitted | { message: Message }> {
    const { message } = request;
    const taskId = await this.answers.taskInContext(call, message);
    if (taskId === undefined) return this.starter.start(call, request, hook);
    // The retry of the message that made a task is no answer to that task's question.
    const task = await this.starter.findRepeated(call, request);
    return task
      ? { task, isDuplicate: true }
      : this.answers.fromCaller(call, message, hook, taskId);
  }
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
