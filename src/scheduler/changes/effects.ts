import { Injectable } from '@nestjs/common';
import type { Effect, CredentialAnswer } from '../../engine/run-store.js';
import { databaseNow } from '../../lib/clock.js';
import { derivedId } from '../../lib/ids.js';
import type { Answer } from '../../log/entries.js';
import { ApprovalRepository } from '../../store/approval.repository.js';
import type { Transaction } from '../../store/connection/database.js';
import { CredentialRepository } from '../../store/credential.repository.js';
import { InboxRepository } from '../../store/inbox.repository.js';
import { RemoteJobs } from '../../store/jobs/remote-jobs.js';
import type { TaskRow } from '../../store/task/task-row.js';
import { newTask } from '../../store/task/task-statements.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { DelegationJob } from '../jobs/delegation-job.js';
import { RunMetrics } from '../run-metrics.js';
import { ChildTasks } from './child-tasks.js';

/** Carries out what a run's write does outside its own task. `TaskChanges` cancels the children. */
@Injectable()
export class Effects {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly children: ChildTasks,
    private readonly inbox: InboxRepository,
    private readonly credentials: CredentialRepository,
    private readonly approvals: ApprovalRepository,
    private readonly jobs: RemoteJobs,
    private readonly metrics: RunMetrics,
  ) {}

  async apply(tx: Transaction, { id: taskId }: TaskRow, effects: Effect[]): Promise<void> {
    const children = effects.flatMap((effect) =>
      effect.type === 'startChild' ? newTask(effect.draft, null) : [],
    );
    await this.tasks.writer.createIn(tx, children);
    tx.afterCommit(() => children.forEach(({ row }) => this.metrics.created(row)));
    await this.children.apply(tx, effects);
    const labels = effects.flatMap((effect) => (effect.type === 'label' ? effect.labels : []));
    await this.tasks.labels.set(tx, taskId, labels);
    for (const effect of effects) {
      switch (effect.type) {
        case 'checkChild':
          await this.inbox.post(tx, { taskId, topic: effect.topic, body: 'null' });
          break;
        case 'answerChild':
          await this.postAnswer(tx, effect.id, effect.topic, effect.answer, effect.secret);
          break;
        case 'openApproval':
          await this.approvals.open(tx, taskId, effect.approval);
          break;
        case 'suspendApproval':
          await this.approvals.suspend(tx, effect.id);
          break;
        case 'resumeApproval':
          await this.approvals.resume(tx, effect.id);
          break;
        case 'withdrawApproval':
          await this.approvals.withdraw(tx, taskId, effect.name);
          break;
        case 'followRemote':
        case 'cancelRemote': {
          const job = { ...effect, taskId, since: databaseNow() } satisfies DelegationJob;
          await this.jobs.send(tx, job);
        }
      }
    }
  }

  /**
   * Posts an answer. Each showing of a question takes only one, so this resolves to false for a
   * second.
   */
  async postAnswer(
    tx: Transaction,
    taskId: string,
    topic: string,
    answer: Answer,
    secret?: CredentialAnswer,
  ): Promise<boolean> {
    const post = {
      taskId,
      topic,
      body: JSON.stringify(answer),
      dedupKey: derivedId(taskId, topic),
    };
    const isFirst = await this.inbox.post(tx, post);
    if (isFirst && secret) {
      await this.credentials.save(
        tx,
        { taskId, suspensionId: secret.suspensionId },
        secret.message,
      );
    }
    return isFirst;
  }
}
