import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { DataToJudge } from '../engine/waits/approval.js';
import { inCleanContext } from '../lib/clean-context.js';
import { A2AConfig } from '../lib/config.js';
import { unavailable } from '../lib/unavailable.js';
import { isSameJson, lastRound } from '../lib/vote-rounds.js';
import type { Judgement, LogEntry } from '../log/entries.js';
import { Replay } from '../log/replay.js';
import { A2AError } from '../protocol/errors.js';
import { SchemaRefusal } from '../protocol/refusals.js';
import { isTerminal } from '../protocol/task-state.js';
import { Replays } from '../scheduler/runs/replays.js';
import { approvalTopic, type StoredApproval } from '../store/approval.repository.js';
import { Database } from '../store/connection/database.js';
import { InboxRepository } from '../store/inbox.repository.js';
import type { StoredTask } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { checkDepth } from './admission/json-depth.js';
import { blockOf } from './blocked.js';
import { TaskWatcher } from './events/task-watcher.js';
import { jsonTextOf } from './post-checks.js';

const MAX_BYTES = 1024 * 1024;

/** If the replay on this replica stalls for this long, the data is left to the task's own run. */
const GRACE_MS = 2000;

/** How long to wait for that run, which may first have to be taken over from a replica that died. */
const PATIENCE_MS = 30_000;

/**
 * Checks the data of a yes against its approval's schema, before the vote counts. The schema is in
 * the skill's code, and may have rules that its JSON Schema lacks, so this needs a run that has
 * reached the call.
 *
 * This replica replays the task as a check does, which needs no slot and writes nothing. If it
 * lacks the skill, or the approval is inside a step, the data is posted to the task, whose own run
 * logs the verdict.
 */
@Injectable()
export class VoteData {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly replays: Replays,
    private readonly database: Database,
    private readonly inbox: InboxRepository,
    private readonly watcher: TaskWatcher,
    private readonly config: A2AConfig,
  ) {}

  /** The data as plain JSON. It goes into the task's log, and so may take only a share of its limit. */
  read(data: unknown): unknown {
    const json = jsonTextOf('data', data);
    const { outputBytes, jsonDepth } = this.config.limits;
    const limit = Math.min(MAX_BYTES, Math.floor(outputBytes / 8));
    if (Buffer.byteLength(json) > limit) {
      throw new A2AError('BODY_TOO_LARGE', `The data of a vote may have up to ${limit} bytes.`);
    }
    const plain: unknown = JSON.parse(json);
    checkDepth(plain, jsonDepth);
    return plain;
  }

  /**
   * Resolves to the data that the vote is for, or to nothing if the approval has closed meanwhile.
   * Throws a 400 if it does not fit.
   */
  async judge(approval: StoredApproval, data: unknown): Promise<{ data: unknown } | undefined> {
    const task = await this.tasks.reader.find('all', approval.taskId, 'whole');
    if (!task || isTerminal(task.state)) return undefined;
    const isAgreed = isSameJson(data, lastRound(approval.votes).data);
    const judgement =
      (await this.byReplay(task, approval, data)) ??
      // Data that others have already agreed to was checked then, and is checked again before the
      // skill gets it.
      (isAgreed ? { data } : await this.byRun(task, approval, data));
    if (!judgement || !('problem' in judgement)) return judgement;
    throw new SchemaRefusal('data', judgement.problem);
  }

  private async byReplay(
    task: StoredTask,
    { id }: StoredApproval,
    data: unknown,
  ): Promise<Judgement | undefined> {
    let judgement: Judgement | undefined;
    const execution = this.replays.open(task, {
      replayGraceMs: GRACE_MS,
      onApproval(approvalId, judge) {
        if (approvalId === id) execution?.stayFor(judge(data).then((made) => (judgement = made)));
      },
    });
    if (execution) await inCleanContext(() => execution.run());
    return execution?.problem ? undefined : judgement;
  }

  private async byRun(
    task: StoredTask,
    { id, name }: StoredApproval,
    data: unknown,
  ): Promise<Judgement | undefined> {
    if (blockOf(task.log)) throw blocked();
    if (!new Replay(task.log).waits.has(name)) return undefined;
    const postedAs = randomUUID();
    const body = JSON.stringify({ postedAs, data } satisfies DataToJudge);
    await this.database.transaction((tx) =>
      this.inbox.post(tx, { taskId: task.id, topic: approvalTopic(id), body }),
    );
    const pick = (entry: LogEntry): Judgement | 'closed' | undefined => {
      if (entry.kind === 'blocked') throw blocked();
      if (entry.kind === 'judged') return entry.postedAs === postedAs ? entry.judgement : undefined;
      return entry.kind === 'ended' || closes(entry, name) ? 'closed' : undefined;
    };
    const seen = await this.watcher.until(task, pick, PATIENCE_MS);
    if (seen) return seen.found === 'closed' ? undefined : seen.found;
    throw unavailable(
      'The vote was not counted, since the skill has not come to check its data. Vote again later.',
    );
  }
}

function closes(entry: LogEntry, name: string): boolean {
  return (entry.kind === 'resolved' || entry.kind === 'withdrawn') && entry.name === name;
}

/**
 * The error for a blocked task. It leaves out the reason, which may quote what approvers must not
 * see.
 */
function blocked(): A2AError {
  return new A2AError(
    'UNSUPPORTED_OPERATION',
    'The vote was not counted: the task is blocked, and cannot check its data until it goes on.',
  );
}
