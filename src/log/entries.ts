import type { TaskStatus } from '../protocol/model.js';
import type { AnyOutputEntry } from './entries/output-entries.js';
import type { StepsEntry } from './entries/step-entries.js';
import type { OpenedEntry, TaskEntry } from './entries/task-entries.js';
import type { WaitsEntry } from './entries/wait-entries.js';

// The stored format of a task's log, with a file in `entries/` for each family of entries. Stored
// logs must stay readable, so fields and kinds may be added, and none may be changed.

export type { StoredError } from '../lib/stored-error.js';
export type * from './entries/call-origin.js';
export type * from './entries/logged-messages.js';
export type * from './entries/task-entries.js';
export type * from './entries/step-entries.js';
export type * from './entries/wait-entries.js';
export type * from './entries/output-entries.js';

export interface TaskRef {
  id: string;
  contextId: string;
}

/** One event of a task. Callers see the statuses and the artifacts; the rest is for replay. */
export type LogEntry = TaskEntry | StepsEntry | WaitsEntry | AnyOutputEntry;

/** The entries whose numbers are in (`after`, `upto`]. With no `upto`, all that follow. */
export type LogSpan = [after: number, upto?: number];

/** An entry with the JSON that is stored for it. */
export interface Encoded {
  entry: LogEntry;
  body: string;
}

/** An entry at its place in the log. `size` is the length of its JSON. */
export interface LoggedEvent {
  seq: number;
  entry: LogEntry;
  size: number;
}

export function encode(entry: LogEntry): Encoded {
  return { entry, body: JSON.stringify(entry) };
}

export function statusOf(entry: LogEntry): TaskStatus | undefined {
  return 'status' in entry ? entry.status : undefined;
}

export function openingOf(log: readonly LogEntry[]): OpenedEntry {
  return log[0] as OpenedEntry;
}
