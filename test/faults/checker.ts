import { openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { entryOf, STORED_ENTRY } from '../support/stored-log.js';
import { BASIC_CHECKS } from './checks.js';
import { DEPLOY_CHECKS } from './deploy-checks.js';
import { EVENT_CHECKS } from './event-checks.js';
import { LimitChecks } from './limit-checks.js';
import { MESSAGE_CHECKS } from './message-checks.js';
import { RETRY_CHECKS } from './retry-checks.js';

const CHECKS = { ...BASIC_CHECKS, ...RETRY_CHECKS, ...DEPLOY_CHECKS, ...MESSAGE_CHECKS };
const BATCH = 200;

/** The entries that are counted, by what they are reported as. */
const COUNTED = {
  interrupted: 'interrupted runs',
  undone: 'undos',
  tried: 'back-offs',
  retried: 'retries',
  looped: 'rounds',
  blocked: 'blocks',
};

/** Lists by key, from which each is taken once. */
class Piles extends Map<string, any[]> {
  static of(items, keyOf) {
    const piles = new Piles();
    for (const item of items) piles.add(keyOf(item), item);
    return piles;
  }

  add(key, item) {
    if (!this.get(key)?.push(item)) this.set(key, [item]);
  }

  take(key) {
    const pile = this.get(key) ?? [];
    this.delete(key);
    return pile;
  }
}

/**
 * Gathers all that the caller, the skill, the receiver and the database know of tasks that are
 * over, checks it and forgets it, so that a run of any length fits in memory.
 */
export class Checker {
  readonly counts = {
    tasks: 0,
    children: 0,
    'interrupted runs': 0,
    'step tries': 0,
    'back-offs': 0,
    retries: 0,
    rounds: 0,
    undos: 0,
    blocks: 0,
    messages: 0,
    'forwarded messages': 0,
    streams: 0,
    'webhook requests': 0,
    'calls of a listener': 0,
  };
  private readonly checks;
  private readonly violations = new Piles();
  private readonly limits = new LimitChecks();
  private readonly notes = new Piles();
  private readonly heard = new Piles();
  private readonly hits = new Piles();
  private readonly notesFile;
  private unfinishedLine = '';
  private events = 0;

  /** `sql` waits out a database that is away. */
  constructor(
    folder,
    private readonly sql,
    private readonly receiver,
    private readonly thaws: Map<string, number[]>,
    hasListener,
  ) {
    this.checks = { ...CHECKS, ...(hasListener && EVENT_CHECKS) };
    this.notesFile = openSync(join(folder, 'notes'), 'r');
  }

  async check(callers) {
    for (let at = 0; at < callers.length; at += BATCH) {
      for (const record of await this.recordsOf(callers.slice(at, at + BATCH))) {
        const { skill, id } = record.caller;
        for (const [name, find] of Object.entries<any>(this.checks)) {
          for (const what of find(record)) this.violations.add(name, `${skill} ${id}: ${what}`);
        }
        this.limits.add(record);
      }
    }
  }

  /** Each check's name with its violations, once all the tasks have been through `check`. */
  async verdicts() {
    this.readNotes();
    const [{ events }] = await this.sql('SELECT count(*)::int AS events FROM $schema.event');
    const late = [...this.notes.keys()].map((id) => `${id} did more.`);
    if (events !== this.events) late.push(`${events - this.events} entries were written late.`);
    const unbalanced = await this.sql(`
      SELECT id, balance FROM $schema.account
      WHERE balance <> (SELECT coalesce(sum(amount), 0) FROM $schema.ledger WHERE account = id)
      UNION ALL SELECT NULL, sum(balance) FROM $schema.account HAVING sum(balance) <> 0`);
    const { mostAtOnce, mostInWindow } = this.limits;
    return [
      ...Object.keys(this.checks).map((name) => ({
        name,
        violations: this.violations.get(name) ?? [],
      })),
      { name: 'the ledger balances', violations: unbalanced.map((row) => JSON.stringify(row)) },
      {
        name: `no limit is exceeded (at most ${mostAtOnce} at once, ${mostInWindow} in a window)`,
        violations: this.limits.violations(),
      },
      { name: 'nothing happens to a task that is over', violations: late },
    ];
  }

  private async recordsOf(callers) {
    const { counts } = this;
    const roots = await this.sql(
      `SELECT id, state, context_id FROM $schema.task WHERE context_id = ANY($1) AND parent_id IS NULL
       ORDER BY created_at, id`,
      [callers.map(({ name }) => name)],
    );
    const idsOf = (rows) => rows.map(({ id }) => id);
    const childRows = await this.sql(
      'SELECT id, state, parent_id FROM $schema.task WHERE parent_id = ANY($1)',
      [idsOf(roots)],
    );
    const ids = idsOf([...roots, ...childRows]);
    const events = await this.sql(
      `SELECT task_id, ${STORED_ENTRY}, extract(epoch FROM at)::float8 * 1000 AS at
       FROM $schema.event WHERE task_id = ANY($1) ORDER BY task_id, seq`,
      [ids],
    );
    const entries = await this.sql('SELECT * FROM $schema.ledger WHERE task = ANY($1)', [ids]);
    const copies = Piles.of(roots, (row) => row.context_id);
    const children = Piles.of(childRows, (row) => row.parent_id);
    const logs = Piles.of(events, (row) => row.task_id);
    const ledger = Piles.of(entries, (row) => row.task);
    this.readNotes();
    for (const hit of this.receiver.hits.splice(0)) this.hits.add(hit.task.id, hit);
    this.events += events.length;

    const factsOf = ({ id, state }: any) => {
      const log = logs
        .take(id)
        .map(({ body, at }) => Object.assign(entryOf(id, body), { storedAt: at }));
      for (const { kind } of log) if (kind in COUNTED) counts[COUNTED[kind]]++;
      return {
        id,
        state: state?.replace('TASK_STATE_', ''),
        log,
        notes: this.notes.take(id),
        heard: this.heard.take(id),
      };
    };
    counts.tasks += roots.length;
    counts.children += childRows.length;
    return Promise.all(
      callers.map(async (caller) => {
        const rows = copies.take(caller.name);
        const row = rows.find(({ id }) => id === caller.id);
        const hits = this.hits.take(caller.id);
        counts['webhook requests'] += hits.length;
        if (caller.events) counts.streams++;
        const others = rows.filter((other) => other !== row).map(factsOf);
        const forwarded = others.filter(({ log }) => log[0].message.messageId !== caller.name);
        counts.messages += caller.acknowledged.length;
        counts['forwarded messages'] += forwarded.length;
        for (const { id } of forwarded) this.hits.take(id);
        return {
          caller,
          ...factsOf(row ?? {}),
          copies: rows.length - forwarded.length,
          forwarded,
          children: children.take(caller.id).map(factsOf),
          ledger: ledger.take(caller.id),
          hits,
          task: row && caller.events && (await caller.read()),
        };
      }),
    );
  }

  /** Reads on from where it left off. */
  private readNotes() {
    const buffer = Buffer.allocUnsafe(2 ** 20);
    for (let size; (size = readSync(this.notesFile, buffer)) > 0;) {
      const lines = (this.unfinishedLine + buffer.toString('latin1', 0, size)).split('\n');
      this.unfinishedLine = lines.pop();
      for (const note of lines.map((line) => JSON.parse(line))) {
        if (note.event) {
          this.heard.add(note.task, note);
          this.counts['calls of a listener']++;
          continue;
        }
        const thaws = this.thaws.get(note.replica);
        for (; note.at >= thaws[0]; thaws.shift()) note.isFirstAfterThaw = true;
        this.notes.add(note.task, note);
        if (note.mark) this.counts['step tries']++;
      }
    }
  }
}
