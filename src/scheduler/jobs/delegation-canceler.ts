import { Injectable } from '@nestjs/common';
import { databaseNow } from '../../lib/clock.js';
import { openDelegations } from '../../log/delegations.js';
import { Hints } from '../../store/connection/hints.js';
import { JobQueue } from '../../store/jobs/job-queue.js';
import { JobWorker, type JobOutcome } from '../../store/jobs/job-worker.js';
import { GIVE_UP_MS, RemoteJobs } from '../../store/jobs/remote-jobs.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { RemoteTasks } from './remote-tasks.js';

/** Cancels the remote tasks that a task had open when it ended. */
@Injectable()
export class DelegationCanceler extends JobWorker<{ taskId: string }> {
  constructor(
    jobs: JobQueue,
    hints: Hints,
    private readonly tasks: TaskRepository,
    private readonly remotes: RemoteTasks,
    private readonly records: RemoteJobs,
  ) {
    super(jobs, hints, { queue: 'remote_cancels', concurrency: 32 });
  }

  protected override onDone(job: { taskId: string }, id: string): Promise<void> {
    return this.records.finish(job, id);
  }

  protected async handle({ taskId }: { taskId: string }): Promise<JobOutcome> {
    const task = await this.tasks.reader.find('all', taskId, 'whole');
    const end = task?.log.findLast((entry) => entry.kind === 'ended');
    if (!task || !end) return 'done';
    // The task may have been retried since, and what it has delegated after its end must go on.
    const open = openDelegations(task.log.slice(0, task.log.lastIndexOf(end) + 1));
    const settled = await Promise.all(open.map((one) => this.remotes.cancel(task, one)));
    const isLate = databaseNow() - Date.parse(end.status.timestamp ?? '') > GIVE_UP_MS;
    return settled.every(Boolean) || isLate ? 'done' : 'retry';
  }
}
