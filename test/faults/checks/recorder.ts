import { openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { keyIdIn } from '../../../src/store/encryption/data-key.js';
import { entryOf, STORED_ENTRY } from '../../support/stored-log.js';
import { helperOf, tokenOf } from '../workload.js';
import { Piles } from './piles.js';

/** How long after a thaw the steps that were under way at the freeze may take to reach a note. */
const THAWING_MS = 1000;

const inMs = (time) => `extract(epoch FROM ${time})::float8 * 1000`;

/** A query's rows for the tasks of these callers and of their helpers, as `t`. */
export function queryTasksOf(sql, callers, columns, condition = 'true') {
  const users = callers.flatMap(({ user }) => [user, helperOf(user)]);
  const tenants = callers.flatMap(({ tenant }) => [tenant, tenant]);
  return sql(
    `SELECT t.* FROM unnest($1::text[], $2::text[]) o(id, tenant), LATERAL (
       SELECT ${columns} FROM (SELECT * FROM $schema.task WHERE caller = o.id OFFSET 0) t
       WHERE t.tenant = o.tenant AND (${condition}) OFFSET 0) t`,
    [users, tenants],
  );
}

/** Makes tasks' records, from what the database, the skills and the webhooks' receiver know of them. */
export class Recorder {
  /** What the replicas have noted and no record has taken yet, by task. */
  readonly piles = { notes: new Piles(), runs: new Piles(), heard: new Piles() };
  private readonly hits = new Piles();
  private readonly notesFile;
  private unfinishedLine = '';
  /** By replica, the latest of its thaws that a note has followed. */
  private readonly thawedAt = new Map<string, number>();

  /** `sql` waits out a database that is away. `thaws` has their times, by replica. */
  constructor(
    folder,
    private readonly sql,
    private readonly receiver,
    private readonly thaws: Map<string, number[]>,
  ) {
    this.notesFile = openSync(join(folder, 'notes'), 'r');
  }

  async recordsOf(callers) {
    const { piles } = this;
    const rows = await queryTasksOf(
      this.sql,
      callers,
      'id, state, agent, parent_id, caller, tenant',
    );
    const ids = rows.map(({ id }) => id);
    // `at` is when the entry's transaction began.
    const events = await this.sql(
      `SELECT task_id, ${STORED_ENTRY}, ${keyIdIn('body')} AS "keyId", ${inMs('at')} AS "storedAt",
         ${inMs('pg_xact_commit_timestamp(xmin)')} AS "committedAt"
       FROM $schema.event WHERE task_id = ANY($1) ORDER BY task_id, seq`,
      [ids],
    );
    const entries = await this.sql('SELECT * FROM $schema.ledger WHERE task = ANY($1)', [ids]);
    const logs = Piles.of(events, (row) => row.task_id);
    const ledger = Piles.of(entries, (row) => row.task);
    this.readNotes();
    for (const hit of this.receiver.hits.splice(0)) this.hits.add(hit.task.id, hit);

    const factsOf = ({ id, state, agent, parent_id: parentId, caller, tenant }: any) => ({
      id,
      agent,
      parentId,
      owner: tokenOf(tenant, caller),
      state: state?.replace('TASK_STATE_', ''),
      log: logs.take(id).map(({ body, ...columns }) => ({ ...entryOf(id, body), ...columns })),
      notes: piles.notes.take(id),
      runs: piles.runs.take(id),
      heard: piles.heard.take(id),
      hits: this.hits.take(id),
      ledger: ledger.take(id),
    });
    const tasks = rows
      .map(factsOf)
      .sort((a, b) => a.log[0].storedAt - b.log[0].storedAt || (a.id < b.id ? -1 : 1));
    const byOwner = Piles.of(tasks, ({ owner }) => owner);
    return Promise.all(
      callers.map(async (caller) => {
        const own = byOwner.take(caller.token);
        const main = own.find(({ id }) => id === caller.id);
        const others = own.filter((task) => task !== main && !task.parentId);
        const isForwarded = ({ log }) => Boolean(log[0].message.referenceTaskIds);
        const isRead = main && (caller.events || caller.acknowledged.length > 0);
        return {
          caller,
          ...(main ?? factsOf({})),
          children: own.filter(({ parentId }) => parentId),
          forwarded: others.filter(isForwarded),
          repeats: others.filter((task) => !isForwarded(task)),
          started: byOwner.take(helperOf(caller.token)),
          task: isRead ? await caller.guarded(() => caller.read()) : undefined,
        };
      }),
    );
  }

  /** Reads on from where it left off. */
  readNotes() {
    const buffer = Buffer.allocUnsafe(2 ** 20);
    for (let size; (size = readSync(this.notesFile, buffer)) > 0;) {
      const lines = (this.unfinishedLine + buffer.toString('latin1', 0, size)).split('\n');
      this.unfinishedLine = lines.pop();
      for (const note of lines.map((line) => JSON.parse(line))) {
        if (!note.pile) this.markIfThawing(note);
        this.piles[note.pile ?? 'notes'].add(note.task, note);
      }
    }
  }

  /** See `beganAfter`. */
  private markIfThawing(note) {
    const last = this.thawedAt.get(note.replica) ?? 0;
    const latest = this.thaws.get(note.replica)?.findLast((time) => time <= note.at) ?? 0;
    if (latest > last || (note.isIndirect && note.at < latest + THAWING_MS))
      note.followsThaw = true;
    this.thawedAt.set(note.replica, latest);
  }
}
