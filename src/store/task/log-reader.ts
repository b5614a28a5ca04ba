import { Injectable } from '@nestjs/common';
import { Batcher, inPlaces, type Placed } from '../../lib/batcher.js';
import { isUnavailable } from '../../lib/unavailable.js';
import type { LogEntry } from '../../log/entries.js';
import { Database, type Sql } from '../connection/database.js';
import { EntryCodec, parseEntries } from './entry-codec.js';
import { CACHED_FROM_BYTES, LogCache, type Segment } from './log-cache.js';
import { HIDDEN_KINDS, historyLimit, type LogView } from './log-columns.js';
import { withSharedEntries } from './shared-entries.js';
import type { OwnerFilter, StoredTask, TaskRow } from './task-row.js';

const ANY_OWNER = { agent: '*', owner: '*' };
const BATCH_READS = 16;

/** The cache's name for a log that lacks its rounds. Only a task that has looped has one, and it stays so. */
const WITHOUT_ROUNDS = 'without rounds';

interface LogRequest {
  whose: OwnerFilter;
  id: string;
  view: LogView;
  /**
   * For a reply: how much history it shows. The entries of earlier messages come with only their
   * status.
   */
  historyLength?: number;
  /** The number of the last event to read. The row is the task's present one all the same. */
  upto?: number;
  /** With the view `whole`: see `StoredTask.lacksRounds`. */
  mayLackRounds?: boolean;
}

/** A task's `replaySpans` as its row has them: two numbers for each, and null for an open end. */
export type StoredSpans = (number | null)[];

/** Entries of a log, with the size of their JSON. */
export interface LogPart {
  log: LogEntry[];
  bytes?: number;
}

/** From what `EntryCodec.open` gave. */
export function parsePart(json: string): LogPart {
  return { log: parseEntries(json), bytes: json.length };
}

interface LogRead extends LogRequest {
  known: readonly Segment[];
}

/** `log` has the entries after the event `after`, or is null if they were too large to share a statement. */
type FoundRow = Omit<StoredTask, 'log' | 'unread'> &
  Placed & { after: number; stamp: string | null; log: string | null; unread: string[] | null };

/** Reads a task by its id, with one statement that gives its row and what is new in its log. */
@Injectable()
export class LogReader {
  private readonly reads = new Batcher<LogRead, FoundRow | undefined>(
    (wanted) => this.query(this.database, wanted),
    { weight: () => 1 / BATCH_READS, failsAll: isUnavailable, overlapping: true },
  );

  constructor(
    private readonly database: Database,
    private readonly cache: LogCache,
    private readonly codec: EntryCodec,
  ) {}

  /** Outside a transaction, reads that come together share a statement. */
  async read(request: LogRequest, tx?: Sql): Promise<StoredTask | undefined> {
    const { id, historyLength, upto = Infinity } = request;
    const view = `${request.view}${historyLength ?? ''}`;
    const sought = request.mayLackRounds ? WITHOUT_ROUNDS : view;
    const wanted = { known: this.cache.known(id, sought, upto), ...request };
    let found = tx ? undefined : await this.reads.add(wanted);
    if (tx || found?.log === null) [found] = await this.query(tx ?? this.database, [wanted]);
    if (!found) return this.readUnderAlias(request, tx);

    const { place: _place, after, stamp, log, unread, ...row } = found;
    const seq = Math.min(row.seq, upto);
    let segments = after > 0 ? [...wanted.known] : [];
    if (seq > after) segments.push({ seq, stamp, json: await this.codec.open(id, log ?? '') });
    // A conversation in a loop is answered again and again, and each reply shows all its turns.
    if (row.lacksRounds) segments = segments.map(withSharedEntries);
    // What a transaction sees may never be committed.
    if (!tx && after === 0 && wanted.known.length > 0) this.cache.forget(id, sought);
    if (!tx && stamp !== null && seq > after)
      this.cache.keep(id, row.lacksRounds ? WITHOUT_ROUNDS : view, segments);
    return Object.assign(
      row,
      row.lacksRounds ? sharedPart(segments) : ownPart(segments),
      unread && { unread: this.codec.unreadOf(id, unread) },
    );
  }

  /** The entries in a task's replay spans, up to the row's `seq`. They are few, and are not cached. */
  async readSpans({ id, seq }: TaskRow, spans: StoredSpans): Promise<LogPart | undefined> {
    const [row] = await this.database.query<{ json: string }>(
      `SELECT ${this.database.schema}.read_spans(id, $2, $3) AS json FROM ${this.database.schema}.task WHERE id = $1`,
      [id, spans, seq],
    );
    return row && parsePart(await this.codec.open(id, row.json));
  }

  /**
   * Looks for a task under the owner's next alias, since the statement compares only one owner key.
   */
  private async readUnderAlias(request: LogRequest, tx?: Sql): Promise<StoredTask | undefined> {
    const { whose } = request;
    if (whose === 'all') return undefined;
    const [owner, ...aliases] = whose.aliases ?? [];
    return owner ? this.read({ ...request, whose: { ...whose, owner, aliases } }, tx) : undefined;
  }

  private async query(sql: Sql, wanted: LogRead[]): Promise<(FoundRow | undefined)[]> {
    const owners = wanted.map(({ whose }) => (whose === 'all' ? ANY_OWNER : whose));
    const rows = await sql.query<FoundRow>(
      `SELECT * FROM ${this.database.schema}.find_tasks_v3($1, $2, $3, $4, $5, $6, $7, $8, ${CACHED_FROM_BYTES})`,
      [
        wanted.map(({ id }) => id),
        owners.map(({ agent }) => agent),
        owners.map(({ owner }) => owner),
        wanted.map(({ view, mayLackRounds }) =>
          mayLackRounds ? 'rounds' : HIDDEN_KINDS[view].join(),
        ),
        sparse(wanted.map(({ historyLength }) => historyLimit(historyLength))),
        sparse(wanted.map(({ known }) => known.at(-1)?.seq)),
        sparse(wanted.map(({ known }) => known.at(-1)?.stamp)),
        sparse(wanted.map(({ upto }) => upto)),
      ],
    );
    return inPlaces(wanted, rows);
  }
}

function ownPart(segments: Segment[]): LogPart {
  return parsePart(segments.flatMap((segment) => segment.json || []).join());
}

function sharedPart(segments: Segment[]): LogPart {
  const log: LogEntry[] = [];
  for (const { shared } of segments) for (const entry of shared?.entries ?? []) log.push(entry);
  return { log, bytes: segments.reduce((sum, { json }) => sum + json.length, 0) };
}

/** In SQL, each element of a null array is null. */
function sparse<T>(values: (T | undefined)[]): (T | null)[] | null {
  return values.some((value) => value != null) ? values.map((value) => value ?? null) : null;
}
