import { Injectable } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import { A2AConfig } from '../lib/config.js';
import { openingOf, statusOf, type LogEntry, type SuspendedEntry } from '../log/entries.js';
import { shownQuestion } from '../log/questions.js';
import { snapshotOf } from '../log/snapshot.js';
import { A2AError } from '../protocol/errors.js';
import type { Task, TaskStatus } from '../protocol/model.js';
import { keysOf, type StoredTask } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { blockOf } from './blocked.js';
import { found, type Call } from './call.js';
import { TaskService } from './task.service.js';

/** How a task stands, for a client that polls it. */
export interface PolledTask {
  /** With no history. */
  task: Task;
  skill: string;
  createdAt: string;
  question?: ShownQuestion;
  isBlocked: boolean;
}

export interface ShownQuestion extends SuspendedEntry {
  /** How often the task has shown a question of this name, this time included. */
  showing: number;
}

export interface PollWait {
  ms: number;
  onStatus?: (status: TaskStatus) => void;
  /** Gets a function that ends the wait early. The task goes on. */
  onHangUp: (giveUp: () => void) => void;
}

/** Reads tasks for a binding whose clients name a task by its id alone, and wait only a while. */
@Injectable()
export class TaskPolls {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly service: TaskService,
    private readonly config: A2AConfig,
  ) {}

  /** The agent of one of this caller's tasks. Another caller's is not found. */
  async agentOf(caller: Caller, id: string): Promise<string> {
    const row = found(await this.tasks.reader.findRow('all', id));
    const isOwn = keysOf(this.config.ownerOf(row.agent, caller)).includes(row.owner);
    return found(isOwn ? row : undefined).agent;
  }

  async read({ owner }: Call, id: string): Promise<StoredTask> {
    return found(await this.tasks.reader.find(owner, id, 'visible'));
  }

  /**
   * The task once it has paused, blocked or ended, or as it is when the patience runs out. Throws if
   * the answer just given to the question `answered` has no effect.
   */
  async wait(
    stored: StoredTask,
    { ms, onStatus, onHangUp }: PollWait,
    answered?: string,
  ): Promise<PolledTask> {
    const statuses: LogEntry[] = [];
    let timer: NodeJS.Timeout | undefined;
    const inspect = (entry: LogEntry): void => {
      const status = statusOf(entry);
      if (!status) return;
      statuses.push(entry);
      onStatus?.(status);
    };
    try {
      const task = await this.service.settle(stored, answered, {
        historyLength: 0,
        inspect,
        onHangUp(giveUp) {
          timer = setTimeout(giveUp, ms);
          onHangUp(giveUp);
        },
      });
      return standingAt({ ...stored, log: [...stored.log, ...statuses] }, task);
    } catch (error) {
      // An error would hide the task's id, and a client that tried again would make a second task.
      if (error instanceof A2AError && error.reason === 'UNAVAILABLE') return polledTaskOf(stored);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * Reads a task for a client to which any end is final, as in MCP. If `endsForNow` says that the
   * client is being told of an end which a retry could reverse, that is recorded, and the task is
   * shown as it was then ever after.
   */
  async withFinalEnd(
    stored: StoredTask,
    endsForNow: (standing: PolledTask) => boolean,
  ): Promise<PolledTask & { hasEnded: boolean }> {
    const { reportedEnds, reader } = this.tasks;
    const now = polledTaskOf(stored);
    const seq = endsForNow(now)
      ? await reportedEnds.record(stored.id, stored.seq)
      : await reportedEnds.find(stored.id);
    if (seq === undefined) return { ...now, hasEnded: false };
    const then =
      seq === stored.seq ? now : polledTaskOf(found(await reader.findAt(stored.id, seq)));
    return { ...then, hasEnded: true };
  }
}

export function polledTaskOf(stored: StoredTask): PolledTask {
  return standingAt(stored, snapshotOf(stored, 0));
}

function standingAt(stored: StoredTask, task: Task): PolledTask {
  return {
    task,
    skill: stored.skill,
    createdAt: createdAt(stored),
    question: questionIn(stored.log),
    isBlocked: blockOf(stored.log) !== undefined,
  };
}

function questionIn(log: LogEntry[]): ShownQuestion | undefined {
  const shown = shownQuestion(log);
  const isLikeIt = (entry: LogEntry): boolean =>
    entry.kind === 'suspended' && entry.suspension.name === shown?.suspension.name;
  return shown && { ...shown, showing: log.filter(isLikeIt).length };
}

function createdAt({ log }: StoredTask): string {
  return openingOf(log).status.timestamp as string;
}
