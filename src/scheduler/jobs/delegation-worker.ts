import { Injectable } from '@nestjs/common';
import { isAtPause } from '../../client/remote/pauses.js';
import type { RemoteResult } from '../../client/remote/types.js';
import { toStoredTurn } from '../../engine/delegation/delegate.js';
import type { RemoteReport } from '../../engine/delegation/remote.js';
import { databaseNow } from '../../lib/clock.js';
import { toStoredError } from '../../lib/stored-error.js';
import { Replay } from '../../log/replay.js';
import { isTerminal } from '../../protocol/task-state.js';
import { isTransient } from '../../remotes/transient.js';
import { Database } from '../../store/connection/database.js';
import { Hints } from '../../store/connection/hints.js';
import { InboxRepository } from '../../store/inbox.repository.js';
import { JobQueue } from '../../store/jobs/job-queue.js';
import { JobWorker, type JobOutcome } from '../../store/jobs/job-worker.js';
import { GIVE_UP_MS, RemoteJobs } from '../../store/jobs/remote-jobs.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { TaskChanges } from '../changes/task-changes.js';
import type { DelegationJob, FollowJob } from './delegation-job.js';
import { RemoteTasks } from './remote-tasks.js';

const READ_TIMEOUT_MS = 30_000;
const MIN_POLL_MS = 250;
const MAX_POLL_MS = 300_000;

/** Polls the remote tasks that sleeping tasks wait for, and cancels single delegations. */
@Injectable()
export class DelegationWorker extends JobWorker<DelegationJob> {
  constructor(
    jobs: JobQueue,
    hints: Hints,
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly inbox: InboxRepository,
    private readonly changes: TaskChanges,
    private readonly remotes: RemoteTasks,
    private readonly records: RemoteJobs,
  ) {
    super(jobs, hints, { queue: 'delegation_work', concurrency: 64 });
  }

  protected override async onDone(job: DelegationJob, id: string): Promise<void> {
    if (job.type !== 'cancelChild') await this.records.finish(job, id);
  }

  protected async handle(job: DelegationJob, stopping: AbortSignal): Promise<JobOutcome> {
    if (job.type === 'followRemote') return this.follow(job, stopping);
    if (job.type === 'cancelChild') {
      await this.database.transaction((tx) => this.changes.abandon(tx, [job.id]));
      return 'done';
    }
    const task = await this.tasks.reader.find('all', job.taskId, 'whole');
    const delegation = task && new Replay(task.log).delegations.get(job.delegation);
    const isOver = !task || !delegation || (await this.remotes.cancel(task, delegation));
    return isOver || databaseNow() - job.since > GIVE_UP_MS ? 'done' : 'retry';
  }

  /** The wait between two polls is an eighth of the time that the task has waited so far. */
  private async follow(job: FollowJob, stopping: AbortSignal): Promise<JobOutcome> {
    const { taskId, topic, handle } = job;
    const again = {
      retryInMs: Math.min(Math.max((databaseNow() - job.since) / 8, MIN_POLL_MS), MAX_POLL_MS),
    };
    const task = await this.tasks.reader.find('all', taskId, 'whole');
    // If the task is retried, its run queues a new job when it reaches the wait.
    if (!task || isTerminal(task.state)) return 'done';
    const { waits, delegations } = new Replay(task.log);
    const delegation = delegations.get(job.delegation);
    if (!delegation || !waits.has(job.wait)) return 'done';
    // If the remote task cannot be polled, a question that it asked can still be answered, so that
    // wait need not fail. Any other wait would never end.
    const isOptional = job.until === 'moved' && !handle.approvalId;

    const abortSignal = AbortSignal.any([stopping, AbortSignal.timeout(READ_TIMEOUT_MS)]);
    let report: RemoteReport | undefined;
    try {
      const read = await this.remotes.call(task, delegation, (remote) =>
        remote.peek({ handle, abortSignal }),
      );
      // The skill makes this `RemoteAgent` inside a step, which only a real run enters. So the task
      // is woken.
      if (!read && !isOptional) await this.tasks.queue.makeDue(taskId);
      report = read && reportOf(job, read.result);
    } catch (error) {
      if (isTransient(error) || abortSignal.aborted) return again;
      if (isOptional) return 'done';
      report = { error: toStoredError(error) };
    }
    if (!report) return again;
    await this.database.transaction((tx) =>
      this.inbox.post(tx, { taskId, topic, body: JSON.stringify(report) }),
    );
    return 'done';
  }
}

/** `now` is the remote task if it has paused or ended. */
function reportOf(
  { handle, until, pausedAt }: FollowJob,
  now: RemoteResult | undefined,
): RemoteReport | undefined {
  const isSamePause = now?.task !== undefined && isAtPause(now.task, handle);
  if (until === 'moved') return isSamePause ? undefined : {};
  const isStale = isSamePause && now.task?.status.timestamp === pausedAt;
  return now && !isStale ? { value: toStoredTurn(now) } : undefined;
}
