import { CreateTables1798156800000 } from './1798156800000-create-tables.js';
import { CreateFunctions1798156900000 } from './1798156900000-create-functions.js';
import { AddWaits1798157000000 } from './1798157000000-add-waits.js';
import { AddBlockedTasks1798157100000 } from './1798157100000-add-blocked-tasks.js';
import type { SqlMigration } from './sql-migration.js';

/** Oldest first. A released migration is never edited. */
export const MIGRATIONS: (new () => SqlMigration)[] = [
  CreateTables1798156800000,
  CreateFunctions1798156900000,
  AddWaits1798157000000,
  AddBlockedTasks1798157100000,
];
