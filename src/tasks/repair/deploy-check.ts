import { Injectable, Logger } from '@nestjs/common';
import type { CheckOptions, CheckProblem, CheckProgress, CheckResult } from '../../api/repair.js';
import type { Slot } from '../../engine/run-host.js';
import { A2AConfig } from '../../lib/config.js';
import { asUndecrypted, DecryptionError } from '../../lib/decryption-error.js';
import { isTerminal } from '../../protocol/task-state.js';
import { invalidParams } from '../../protocol/validation/read-dto.js';
import { Replays } from '../../scheduler/runs/replays.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import { FilterNames } from './filter-names.js';
import { CheckSlots } from './check-slots.js';

const GRACE_MS = 2000;
const MAX_PROBLEMS = 10_000;
const PROGRESS_MS = 1000;
const LOG_EVERY = 5;

/** Replays unfinished tasks under this replica's code, and says which of them a deploy would stop. */
@Injectable()
export class DeployCheck {
  private readonly logger = new Logger('A2ACheck');
  /** Checks that run at the same time share these limits. */
  private readonly room = new CheckSlots();

  constructor(
    private readonly tasks: TaskRepository,
    private readonly replays: Replays,
    private readonly names: FilterNames,
    private readonly config: A2AConfig,
  ) {}

  /** Refuses a filter that could match no task, since such a check would always pass. */
  async assertUseful(filter: TaskFilter): Promise<void> {
    if (filter.states?.some(isTerminal))
      throw invalidParams('state', 'must be that of an unfinished task');
    await this.names.assertKnown(filter);
  }

  async run(filter: TaskFilter, options: CheckOptions): Promise<CheckResult> {
    await this.assertUseful(filter);
    const { signal, replayGraceMs = Math.min(GRACE_MS, this.config.runs.replayGraceMs) } = options;
    const progress = { checked: 0, total: await this.tasks.open.count(filter), problems: 0 };
    const problems: CheckProblem[] = [];
    const errors: unknown[] = [];
    const checkOne = async (taskId: string, slot: Slot): Promise<void> => {
      const task = await this.tasks.reader.find('all', taskId, 'whole').catch(asUndecrypted);
      let problem: Omit<CheckProblem, 'taskId'> | undefined;
      if (task instanceof DecryptionError)
        problem = { code: 'DECRYPTION_FAILED', message: task.message };
      else if (!task || isTerminal(task.state)) return;
      else problem = await this.replays.check(task, { replayGraceMs }, slot);
      progress.checked++;
      if (problem && ++progress.problems <= MAX_PROBLEMS) problems.push({ taskId, ...problem });
    };

    const running = new Set<Promise<unknown>>();
    const stopReporting = this.report(progress, options, (error) => errors.push(error));
    try {
      for await (const { id, bytes } of this.tasks.open.each(filter)) {
        signal?.throwIfAborted();
        if (errors.length > 0) break;
        const place = await this.room.enter(bytes);
        const one: Promise<unknown> = checkOne(id, place)
          .catch((error: unknown) => errors.push(error))
          .finally(() => (place.leave(), running.delete(one)));
        running.add(one);
      }
    } finally {
      await Promise.all(running);
      stopReporting();
    }
    if (errors.length > 0) throw errors[0];
    const omitted = progress.problems - problems.length;
    problems.sort((a, b) => (a.taskId < b.taskId ? -1 : 1));
    return { checked: progress.checked, problems, ...(omitted > 0 && { omitted }) };
  }

  /** Reports progress at intervals. Call the result to stop that, with one last report. */
  private report(
    progress: CheckProgress,
    { onProgress }: CheckOptions,
    onError: (error: unknown) => void,
  ): () => void {
    let reports = 0;
    const tell = (): void => {
      const { checked, total, problems } = progress;
      if (++reports % LOG_EVERY === 0)
        this.logger.log(
          `Checked ${checked} of ${total} tasks, and found ${problems} with a problem.`,
        );
      try {
        onProgress?.({ ...progress });
      } catch (error) {
        onError(error);
      }
    };
    const timer = setInterval(tell, PROGRESS_MS);
    return () => {
      clearInterval(timer);
      tell();
    };
  }
}
