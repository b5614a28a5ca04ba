import type { Eraser } from '../callers/eraser.js';
import {
  changesSinceCheck,
  logLengths,
  owedDeliveries,
  remainsOf,
  unbalancedAccounts,
} from './census.js';
import type { Evidence } from './evidence.js';
import { LimitChecks } from './limits.js';
import { Piles } from './piles.js';
import type { Recorder } from './recorder.js';
import { familyOf, ofKind } from './records.js';

const BATCH = 200;

/** For each check, how many of its violations have their task's record kept. */
const KEPT = 20;

const entries = (kind) => (record) =>
  familyOf(record).flatMap(({ log }) => ofKind(log, kind)).length;
const notes = (test) => (record) =>
  familyOf(record).flatMap((task) => task.notes.filter(test)).length;

/** What a storm reports that it did, from each record. */
const COUNTS = {
  tasks: () => 1,
  children: ({ children }) => children.length,
  'remote or transactional starts': ({ started }) => started.length,
  'interrupted runs': entries('interrupted'),
  'step tries': notes(({ mark }) => mark),
  'back-offs': entries('tried'),
  retries: entries('retried'),
  rounds: entries('looped'),
  undos: entries('undone'),
  blocks: entries('blocked'),
  messages: ({ caller }) => caller.acknowledged.length,
  'forwarded messages': ({ forwarded }) => forwarded.length,
  'model calls': notes(({ what }) => what === 'model'),
  chats: ({ caller }) => Number(caller.skill === 'chats'),
  'MCP tasks': ({ caller }) => Number(caller.skill === 'serves'),
  streams: ({ caller }) => Number(Boolean(caller.events)),
  'webhook requests': ({ hits }) => hits.length,
  'calls of a listener': (record) => familyOf(record).flatMap(({ heard }) => heard).length,
};

/** Checks the records of tasks that are over and forgets them, so that a long run fits in memory. */
export class Checker {
  readonly counts = Object.fromEntries(Object.keys(COUNTS).map((name) => [name, 0]));
  private readonly violations = new Piles();
  private readonly limits = new LimitChecks();
  /** By each task's id, the length that its log had when it was checked. */
  private readonly checked = new Map<string, number>();

  /** With no `evidence`, violations are expected, and only counted. */
  constructor(
    private readonly checks: Record<string, (record) => Iterable<string>>,
    private readonly recorder: Recorder,
    private readonly eraser: Eraser,
    private readonly sql,
    private readonly evidence?: Evidence,
  ) {}

  get violationCount() {
    return [...this.violations.values()].reduce((sum, { length }) => sum + length, 0);
  }

  async check(callers) {
    for (let at = 0; at < callers.length; at += BATCH) {
      for (const record of await this.recorder.recordsOf(callers.slice(at, at + BATCH))) {
        for (const { id, log } of familyOf(record)) if (id) this.checked.set(id, log.length);
        for (const [name, count] of Object.entries(COUNTS)) this.counts[name] += count(record);
        this.limits.add(record);
        if (await this.judge(record)) this.eraser.consider(record);
      }
    }
  }

  /** Each check's name with its violations, once all the tasks have been through `check`. */
  async verdicts() {
    const { sql, eraser, recorder, limits } = this;
    recorder.readNotes();
    const late = [
      ...changesSinceCheck(await logLengths(sql), this.checked, eraser.ids),
      ...[...recorder.piles.notes.values()].map(([note]) => `It did more: ${JSON.stringify(note)}`),
    ];
    const remains = await remainsOf(sql, [...eraser.ids]);
    return {
      ...Object.fromEntries(
        Object.keys(this.checks).map((name) => [name, this.violations.get(name) ?? []]),
      ),
      'the ledger balances': await unbalancedAccounts(sql),
      [`no limit is exceeded (${limits.summary()})`]: limits.violations(),
      'an erased task leaves nothing but one record of that': [...eraser.violations, ...remains],
      'nothing else happens to a task that is over': late,
      'no delivery is left owed': await owedDeliveries(sql),
    };
  }

  /** Resolves to whether the record passes every check. */
  private async judge(record) {
    const { skill, id, name: callerName } = record.caller;
    const found = [];
    let isWorthKeeping = false;
    for (const [name, check] of Object.entries(this.checks)) {
      for (const what of violationsOf(check, record)) {
        this.violations.add(name, `${skill} ${id ?? callerName}: ${what}`);
        found.push(`${name}: ${what}`);
        isWorthKeeping ||= this.violations.get(name).length <= KEPT;
      }
    }
    if (isWorthKeeping && this.evidence) {
      console.log(`  ${skill} ${id ?? callerName} fails "${found[0].slice(0, 300)}"`);
      await this.evidence.keep(
        found,
        record,
        familyOf(record).map((task) => task.id),
      );
    }
    return found.length === 0;
  }
}

/** A record that a check cannot read is a violation too, and must not end the storm. */
function violationsOf(check, record): string[] {
  try {
    return [...check(record)];
  } catch (error) {
    return [`The check threw ${error.stack}`];
  }
}
