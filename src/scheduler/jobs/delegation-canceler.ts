import { Injectable } from '@nestjs/common';
import { openDelegations } from '../../log/delegations.js';
import { statusOf } from '../../log/entries.js';
import { Hints } from '../../store/connection/hints.js';
import { JobQueue } from '../../store/jobs/job-queue.js';
import { JobWorker, type JobOutcome } from '../../store/jobs/job-worker.js';
import { TaskReader } from '../../store/task/task-reader.js';
import { GIVE_UP_MS, RemoteTasks } from './remote-tasks.js';

/** Cancels the remote tasks that a canceled or undone task delegated to. */
@Injectable()
export class DelegationCanceler extends JobWorker<{ taskId: string }> {
  constructor(
    jobs: JobQueue,
    hints: Hints,
    private readonly reader: TaskReader,
    private readonly remotes: RemoteTasks,
  ) {
    super(jobs, hints, { queue: 'remote_cancels', concurrency: 32 });
  }

  protected async handle({ taskId }: { taskId: string }): Promise<JobOutcome> {
    const task = await this.reader.find('all', taskId, 'whole');
    if (!task) return 'done';
    const settled = await Promise.all(
      openDelegations(task.log).map((one) => this.remotes.cancel(task, one)),
    );
    const endedAt = task.log.map(statusOf).findLast(Boolean)?.timestamp ?? '';
    return settled.every(Boolean) || Date.now() - Date.parse(endedAt) > GIVE_UP_MS
      ? 'done'
      : 'retry';
  }
}
