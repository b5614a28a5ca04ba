import { Injectable, Logger } from '@nestjs/common';
import type { RemoteAgent } from '../../client/remote/remote-agent.js';
import type { RemoteResult } from '../../client/remote/types.js';
import { deferred } from '../../lib/deferred.js';
import { toStoredError } from '../../lib/stored-error.js';
import { unavailable } from '../../lib/unavailable.js';
import { openingOf, type DelegatedEntry } from '../../log/entries.js';
import { A2AError } from '../../protocol/errors.js';
import { isTransient } from '../../remotes/transient.js';
import type { StoredTask } from '../../store/task/task-row.js';
import { Replays } from '../runs/replays.js';
import { ReplicaHost } from '../runs/replica-host.js';

/** A server that only accepts a cancel, and ends the task later, need not be waited for. */
const CANCEL_MS = 8000;
const FIND_MS = 3000;

const logger = new Logger('A2ARun');

/** Reaches the remote tasks that a task has delegated to, from outside its run. */
@Injectable()
export class RemoteTasks {
  constructor(
    private readonly replays: Replays,
    private readonly host: ReplicaHost,
  ) {}

  /** Calls the delegation's agent in the task's own context. Resolves to `undefined` if it is not found. */
  async call<T>(
    task: StoredTask,
    delegation: DelegatedEntry,
    work: (remote: RemoteAgent) => Promise<T>,
  ): Promise<{ result: T } | undefined> {
    const { remotes, context } = this.host;
    const { id: taskId, agent, skill } = task;
    let hasBegun = false;
    try {
      return await context.enter(
        { taskId, agent, skill, caller: openingOf(task.log).caller },
        async () => {
          hasBegun = true;
          const remote =
            remotes.find(delegation.remote) ?? (await this.findInSkill(task, delegation.name));
          return remote && { result: await work(remote) };
        },
      );
    } catch (error) {
      if (hasBegun) throw error;
      // An error of `aroundRun` says nothing about the remote task, so the job is tried again.
      logger.error(
        `aroundRun failed for a delegation of task ${taskId}.`,
        toStoredError(error).stack,
      );
      throw unavailable('aroundRun failed.', error);
    }
  }

  /** Cancels a remote task. Resolves to false if that should be tried again. */
  async cancel(task: StoredTask, delegation: DelegatedEntry): Promise<boolean> {
    let abortSignal: AbortSignal | undefined;
    try {
      const cancel = (remote: RemoteAgent): Promise<RemoteResult> =>
        remote.cancel({
          handle: delegation.handle,
          abortSignal: (abortSignal = AbortSignal.timeout(CANCEL_MS)),
        });
      const { result } = (await this.call(task, delegation, cancel)) ?? {};
      if (!result) {
        logger.warn(
          `Task ${task.id} cannot cancel its delegation "${delegation.name}" yet, since this replica does not find that RemoteAgent. Declare it with A2AModule.forRemote().`,
        );
      }
      // An agent may answer a cancel with a task that still waits at its question.
      return result !== undefined && result.finishReason !== 'suspended';
    } catch (error) {
      if (isTransient(error) || abortSignal?.aborted) return false;
      if (error instanceof A2AError && error.reason === 'TASK_NOT_CANCELABLE') return true;
      const why = error instanceof A2AError ? error.reason : (error as Error).name;
      logger.warn(`Task ${task.id} could not cancel a task that it delegated to: ${why}.`);
      return true;
    }
  }

  /**
   * Finds a `RemoteAgent` that the skill makes itself, and that so exists only in its code, by
   * replaying the skill up to that delegation.
   */
  private async findInSkill(task: StoredTask, name: string): Promise<RemoteAgent | undefined> {
    const { remotes } = this.host;
    const found = deferred();
    const watched = Object.create(remotes) as typeof remotes;
    watched.remember = (taskId, delegation, remote) => {
      remotes.remember(taskId, delegation, remote);
      if (delegation === name) found.resolve();
    };
    if (!remotes.recall(task.id, name)) {
      const execution = this.replays.open(task, { remotes: watched, replayGraceMs: FIND_MS });
      await Promise.race([execution?.inspect(), found.promise]);
      execution?.abandon('shutdown');
    }
    return remotes.recall(task.id, name);
  }
}
