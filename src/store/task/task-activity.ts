import { Injectable } from '@nestjs/common';
import type { BlockCode } from '../../log/entries.js';
import { OPEN_STATES } from '../../protocol/task-state.js';
import { Database } from '../connection/database.js';
import { hasPausedSkill } from '../pause.repository.js';
import type { ListedWait } from './task-change.js';

/** What is going on with a task that has not ended, or that owes its undos. */
export interface OpenTaskState {
  id: string;
  /** It is running, queued, or has a post that will wake it. */
  isMoving: boolean;
  /** A value that changes whenever the task does anything. */
  mark: string;
  /** When a deadline will wake the task, in milliseconds. */
  dueAt: number | null;
  /** The first of its open waits, while it sleeps. */
  waits: ListedWait[] | null;
  /** Why it is blocked, if it is. It may be moving all the same, while it is tried again. */
  blockCode: BlockCode | null;
}

/** Reads how unfinished tasks stand, for `AgentTester`. It reads all of them, so it suits few. */
@Injectable()
export class TaskActivity {
  constructor(private readonly database: Database) {}

  /** All unfinished tasks, or one and those below it. */
  read(rootId?: string): Promise<OpenTaskState[]> {
    const s = this.database.schema;
    const family = `WITH RECURSIVE family AS (
      SELECT $2::uuid AS id UNION ALL SELECT t.id FROM ${s}.task t JOIN family ON t.parent_id = family.id)`;
    return this.database.query(
      `${family} SELECT id, concat(id, ' ', seq, ' ', lease) AS mark, waits::json, block_code AS "blockCode",
         CASE WHEN coalesce(held_by, 'rate:') LIKE 'rate:%' THEN (extract(epoch FROM due_at) * 1000)::float8 END AS "dueAt",
         run_state = 'running' OR NOT ${hasPausedSkill(s)} AND (run_state = 'queued' OR EXISTS (
           SELECT FROM ${s}.inbox WHERE task_id = t.id AND NOT is_taken AND state <> 'passed' AND topic = ANY(t.topics)
         )) AS "isMoving"
       FROM ${s}.task t WHERE (state = ANY($1) OR undo = 'due')
         AND ($2::uuid IS NULL OR id IN (SELECT id FROM family))`,
      [OPEN_STATES, rootId ?? null],
    );
  }
}
