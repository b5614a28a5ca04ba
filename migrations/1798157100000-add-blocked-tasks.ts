import { backendFunctions } from './format-3/backend-functions.js';
import { claimFunctions } from './format-3/claim-functions.js';
import { counters } from './format-3/counters.js';
import { encryption, keysInUse } from './format-3/encryption.js';
import { eventColumns } from './format-3/event-columns.js';
import { erasure } from './format-3/erasure.js';
import { listeners } from './format-3/listeners.js';
import { lockOut } from './format-3/lock-out.js';
import { logFunctions } from './format-3/log-functions.js';
import { pausedTasks } from './format-3/paused-tasks.js';
import { postFunctions } from './format-3/post-functions.js';
import { primaryKeys } from './format-3/primary-keys.js';
import { queueFunctions } from './format-3/queue-functions.js';
import { queueHeads } from './format-3/queue-heads.js';
import { reportedEnds } from './format-3/reported-ends.js';
import { tables } from './format-3/tables.js';
import { taskFunctions } from './format-3/task-functions.js';
import { SqlMigration } from './sql-migration.js';

/** Stored format 3: one shape for every task's row, blocked tasks, and replays of part of a log. */
export class AddBlockedTasks1798157100000 extends SqlMigration {
  statements(s: string): string[] {
    return [
      lockOut,
      pausedTasks,
      tables,
      primaryKeys,
      counters,
      queueHeads,
      erasure,
      eventColumns,
      encryption,
      listeners,
      reportedEnds,
      taskFunctions,
      logFunctions,
      postFunctions,
      queueFunctions,
      claimFunctions,
      backendFunctions,
      keysInUse,
    ].flatMap((part) => part(s));
  }
}
