import { DecryptionError, orUndecrypted } from '../../lib/decryption-error.js';
import type { BlockCode, LogEntry, WaitRecord } from '../../log/entries.js';
import { hasPausedSkill } from '../pause.repository.js';
import type { EntryCodec } from './entry-codec.js';
import { TASK_COLUMNS, type TaskRow } from './task-row.js';

export interface DatedTask extends TaskRow {
  createdAt: Date;
  updatedAt: Date;
}

/** What can be said of a task at a cost that does not depend on the size of its log. */
export interface BriefTask extends DatedTask {
  tenant?: string;
  labels: Record<string, string>;
  queuedAt: Date | null;
  /** The key of the limit that holds it back in the queue, or `task:` and the id of a task. */
  heldBy: string | null;
  isSkillPaused: boolean;
  /** The first of its open waits, while it sleeps. */
  waits: WaitRecord[];
  blockCode: BlockCode | null;
  /** The event that paused, blocked or ended the task, unless it is large. */
  last?: LogEntry;
  /** Why that event cannot be read, if it cannot. */
  decryptionError?: string;
}

type TextColumn = 'tenant' | 'labels' | 'waits' | 'last';
export type BriefRow = Omit<BriefTask, TextColumn> & Record<TextColumn, string | null>;

const BRIEF_BYTES = 32 * 1024;

export const DATED_COLUMNS = `${TASK_COLUMNS}, t.created_at AS "createdAt", t.updated_at AS "updatedAt"`;

/** The columns that a {@link BriefRow} adds to `DATED_COLUMNS`. */
export function briefColumns(s: string): string {
  return `, t.tenant, t.queued_at AS "queuedAt", t.held_by AS "heldBy", t.waits,
    t.block_code AS "blockCode", ${hasPausedSkill(s)} AS "isSkillPaused",
    (SELECT json_object_agg(key, value ORDER BY key)::text FROM ${s}.label WHERE task_id = t.id) AS labels,
    (SELECT body FROM ${s}.event
      WHERE task_id = t.id AND seq = t.status_seq
        AND kind IN ('suspended', 'paused', 'blocked', 'ended') AND ${s}.content_bytes(body) <= ${BRIEF_BYTES}) AS last`;
}

export function parseBrief<Row extends BriefRow>(
  codec: EntryCodec,
  row: Row,
): Omit<Row, TextColumn> & BriefTask {
  const last = orUndecrypted(() => (row.last ? codec.entryOf(row.id, row.last) : undefined));
  return {
    ...row,
    tenant: row.tenant ?? undefined,
    labels: JSON.parse(row.labels ?? '{}') as BriefTask['labels'],
    waits: JSON.parse(row.waits ?? '[]') as WaitRecord[],
    ...(last instanceof DecryptionError
      ? { last: undefined, decryptionError: last.message }
      : { last }),
  };
}
