import { setTimeout as sleep } from 'node:timers/promises';
import { Caller, type World } from './callers/caller.js';
import { act } from './callers/scripts.js';
import { queryTasksOf } from './checks/recorder.js';
import { helperOf, PLAIN, tokenOf } from './workload.js';

/** No further task is sent while so many callers are open. */
export const WINDOW = 600;

const COLLECT_MS = 300;

const IS_BUSY = `run_state <> 'none' OR state !~ 'COMPLETED|FAILED|CANCELED|REJECTED'
  OR EXISTS (SELECT FROM $schema.webhook_delivery WHERE task_id = t.id AND state || '' = 'pending')`;

interface TrafficOptions {
  seed: string;
  tasks: number;
  /** How many of them, evenly spread, are drawn from `skills`. The rest are plain. */
  mixed: number;
  skills: string[];
  /** The most that are sent in a second. */
  pace: number;
}

/** Sends a storm's tasks. A caller is open until its script is over and its tasks owe nothing more. */
export class Traffic {
  readonly open = new Set<Caller>();
  sent = 0;
  /** Whether every replica encrypts with the new key. */
  isRotated = false;
  private closed: Caller[] = [];
  private allowed = 0;
  private extras = 0;
  private progressAt = Date.now();

  constructor(
    private readonly world: World,
    private readonly options: TrafficOptions,
  ) {
    void this.keepSending();
    void this.keepCollecting();
  }

  /** Whether no caller has closed for so long that the open ones count as stranded. */
  get isStuck() {
    return Date.now() - this.progressAt > this.world.patienceMs;
  }

  /** Has tasks sent up to this number. The patience starts anew, since a fault may have held them up. */
  allow(count: number) {
    this.allowed = count;
    this.progressAt = Date.now();
  }

  /** The callers that have closed since the last call. */
  takeClosed() {
    return this.closed.splice(0);
  }

  /** Sends a task beyond the storm's number, and resolves once its script is over. */
  sendExtra = (skill: string, script: (caller: Caller) => Promise<unknown>) =>
    this.start(
      new Caller(`${this.options.seed}-extra`, this.extras++, [skill], this.world),
      script,
    );

  private start(caller: Caller, script) {
    caller.seen.followsRotation = this.isRotated;
    this.open.add(caller);
    return caller.run(script);
  }

  private async keepSending() {
    const { seed, tasks, mixed, skills, pace } = this.options;
    for (let due = 0, last = Date.now(); !this.world.signal.aborted; await sleep(20)) {
      due = Math.min(due + (pace * (Date.now() - last)) / 1000, 1 + pace / 10);
      last = Date.now();
      for (; due >= 1 && this.sent < this.allowed && this.open.size < WINDOW; due--) {
        const isMixed = (this.sent * mixed) % tasks < mixed;
        void this.start(new Caller(seed, this.sent++, isMixed ? skills : [PLAIN], this.world), act);
      }
    }
  }

  private async keepCollecting() {
    for (; !this.world.signal.aborted; await sleep(COLLECT_MS)) {
      const done = [...this.open].filter(({ isDone }) => isDone);
      const rows = await queryTasksOf(this.world.sql, done, 'o.id, o.tenant', IS_BUSY).catch(
        () => undefined,
      );
      if (!rows) continue;
      const busy = new Set(rows.map(({ tenant, id }) => tokenOf(tenant, id)));
      for (const caller of done) {
        if (busy.has(caller.token) || busy.has(helperOf(caller.token))) continue;
        this.open.delete(caller);
        this.closed.push(caller);
        this.progressAt = Date.now();
      }
    }
  }
}
