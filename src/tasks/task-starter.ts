import { Injectable } from '@nestjs/common';
import { replyDirectly } from '../engine/direct-reply.js';
import { A2AConfig } from '../lib/config.js';
import { readOnlyRefusal } from '../lib/read-only.js';
import { inTraceAlone } from '../lib/telemetry.js';
import { unavailable } from '../lib/unavailable.js';
import { A2AError } from '../protocol/errors.js';
import type { Message } from '../protocol/model.js';
import type { SendMessageRequest } from '../protocol/operations.js';
import { TaskDrafts, type Accepted } from '../scheduler/changes/task-drafts.js';
import { Launcher, type CreateOptions } from '../scheduler/launcher.js';
import { PauseWatch } from '../scheduler/pause-watch.js';
import { Conversations } from '../scheduler/runs/conversations.js';
import { RunContext } from '../scheduler/runs/run-context.js';
import { Runner } from '../scheduler/runs/runner.js';
import type { TaskDraft, TransactionHook } from '../store/task/task-change.js';
import { TaskRepository } from '../store/task/task.repository.js';
import type { StoredTask } from '../store/task/task-row.js';
import type { Call } from './call.js';
import { sendKeyOf } from './dedup-key.js';

/**
 * The task that a message has made or gone to. With `isDuplicate`, an earlier copy of the message
 * did that.
 */
export interface Admitted {
  task: StoredTask;
  isDuplicate: boolean;
  /** The name of the question that the message answers. */
  answered?: string;
}

/** Takes a message that names no task. */
@Injectable()
export class TaskStarter {
  constructor(
    private readonly drafts: TaskDrafts,
    private readonly launcher: Launcher,
    private readonly runner: Runner,
    private readonly tasks: TaskRepository,
    private readonly conversations: Conversations,
    private readonly context: RunContext,
    private readonly pauses: PauseWatch,
    private readonly config: A2AConfig,
  ) {}

  async start(
    call: Call,
    request: SendMessageRequest,
    hook?: TransactionHook,
    whenBusy = call.agent.options.whenBusy,
  ): Promise<Admitted | { message: Message }> {
    const accepted = await this.drafts.accept(call.agent, call.caller, request);
    const extensions = call.extensions.length > 0 ? call.extensions : undefined;
    if (accepted.skill.options.reply === 'message')
      return { message: await this.reply(call, accepted) };
    const draft = this.drafts.draft(accepted, extensions, this.dedupKey(call, request));
    if (whenBusy === 'queue') draft.limits.inOrder = true;
    const isExclusive = whenBusy === 'reject';
    return this.admit(draft, { hook, within: call.transaction, isExclusive });
  }

  /** The task that an earlier copy of this message made. */
  async findRepeated(call: Call, request: SendMessageRequest): Promise<StoredTask | undefined> {
    const key = this.dedupKey(call, request);
    return key ? this.tasks.reader.findDuplicate(call.owner, key) : undefined;
  }

  private dedupKey({ owner }: Call, request: SendMessageRequest): string | null {
    return this.config.deduplicate ? sendKeyOf(owner, request) : null;
  }

  private reply(call: Call, { skill, caller, request, input }: Accepted): Promise<Message> {
    if (call.transaction) {
      throw new A2AError(
        'UNSUPPORTED_OPERATION',
        'The skill replies with no task, so no transaction can hold it back.',
      );
    }
    // A direct reply writes nothing, so the read-only database would not refuse it.
    if (this.config.isReadOnly) throw readOnlyRefusal();
    if (this.pauses.has({ agent: call.agent.id, skill: skill.id }))
      throw unavailable(`An operator has paused the skill "${skill.id}".`);
    const run = { taskId: '', agent: call.agent.id, skill: skill.id, caller };
    return inTraceAlone(() =>
      replyDirectly(skill, {
        message: request.message,
        caller,
        input,
        extensions: call.extensions,
        metadata: request.metadata,
        acceptedOutputModes: request.configuration?.acceptedOutputModes,
        conversation: (contextId) =>
          this.conversations.before(call.owner, { contextId, message: request.message }),
        maxBytes: this.config.limits.outputBytes,
        overdue: this.runner.overdue,
        onHangUp: call.onHangUp,
        inOwnContext: (work) => this.context.enter(run, work),
      }),
    );
  }

  private async admit(draft: TaskDraft, options: CreateOptions): Promise<Admitted> {
    let refusal: unknown;
    try {
      const task = await this.launcher.create(draft, options);
      if (task) return { task, isDuplicate: false };
    } catch (error) {
      // The refusal is kept for later. A full backlog or a busy conversation must not turn away the
      // repeat of a send that already has its task.
      if (!(error instanceof A2AError) || error.cause) throw error;
      refusal = error;
    }
    const first =
      draft.dedupKey &&
      (await this.tasks.reader.findDuplicate(draft.row, draft.dedupKey, options.within));
    if (first) return { task: first, isDuplicate: true };
    throw refusal ?? unavailable('The task that this message repeats was just deleted.');
  }
}
