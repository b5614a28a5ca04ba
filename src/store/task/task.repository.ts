import { Injectable } from '@nestjs/common';
import { BlockRepository } from './block.repository.js';
import { EventTimes } from './event-times.js';
import { FailureSearch } from './failure-search.js';
import { LabelRepository } from './label.repository.js';
import { LeaseRepository } from './lease.repository.js';
import { OpenTasks } from './open-tasks.js';
import { ReportedEnds } from './reported-ends.js';
import { TaskActivity } from './task-activity.js';
import { TaskBatches } from './task-batches.js';
import { TaskCallers } from './task-callers.js';
import { TaskCounts } from './task-counts.js';
import { TaskQueue } from './task-queue.js';
import { TaskReader } from './task-reader.js';
import { TaskRecords } from './task-records.js';
import { TaskSearch } from './task-search.js';
import { TaskTrees } from './task-trees.js';
import { TaskWriter } from './task-writer.js';
import { TreeUsage } from './tree-usage.js';

/**
 * The only access to the tables of tasks and their logs. The store exports none of these parts by
 * itself, so this lists all that the rest of the module can do to a task.
 */
@Injectable()
export class TaskRepository {
  constructor(
    /** One task and its log. */
    readonly reader: TaskReader,
    /** Every write to a task and its log. */
    readonly writer: TaskWriter,
    /** Lists of tasks. */
    readonly search: TaskSearch,
    /** Failed and blocked tasks, in groups. */
    readonly failures: FailureSearch,
    /** The runs that wait for a replica. */
    readonly queue: TaskQueue,
    /** Which replica holds which run. */
    readonly leases: LeaseRepository,
    /** The tasks that are to be blocked or set going. */
    readonly blocks: BlockRepository,
    /** The searchable copy of the tasks' labels. */
    readonly labels: LabelRepository,
    /** Several tasks at a time, to lock. */
    readonly batches: TaskBatches,
    /** Tasks with all that is below them, to delete. */
    readonly trees: TaskTrees,
    /** The tokens that a task's children have used. */
    readonly usage: TreeUsage,
    /** Who opened which tasks. */
    readonly callers: TaskCallers,
    /** How many tasks there are. */
    readonly counts: TaskCounts,
    /** A walk through the unfinished tasks. */
    readonly open: OpenTasks,
    /** Whole trees of tasks, for an export. */
    readonly records: TaskRecords,
    /** How the unfinished tasks stand, for the tester. */
    readonly activity: TaskActivity,
    /** When a log's entries were stored. */
    readonly times: EventTimes,
    /** The ends that MCP clients were told of, and that must stand for them. */
    readonly reportedEnds: ReportedEnds,
  ) {}
}
