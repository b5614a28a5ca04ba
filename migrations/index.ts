import { CreateTables1798156800000 } from './1798156800000-create-tables.js';
import { CreateFunctions1798156900000 } from './1798156900000-create-functions.js';
import { AddWaits1798157000000 } from './1798157000000-add-waits.js';
import { AddBlockedTasks1798157100000 } from './1798157100000-add-blocked-tasks.js';
import type { SqlMigration } from './sql-migration.js';

/** Oldest first. A released migration is never edited. */
const BY_NAME = {
  CreateTables1798156800000,
  CreateFunctions1798156900000,
  AddWaits1798157000000,
  AddBlockedTasks1798157100000,
};

/** The database knows a migration by the name of its class, which a minifier would change. */
export const MIGRATIONS: (new () => SqlMigration)[] = Object.entries(BY_NAME).map(([name, type]) =>
  Object.defineProperty(type, 'name', { value: name }),
);
