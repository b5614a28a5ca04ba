import { setTimeout as sleep } from 'node:timers/promises';
import type { Traffic } from '../traffic.js';
import { Deploys, type Deploy } from './deploys.js';
import type { Fault, Fleet } from './fleet.js';
import { pauseThroughKill, retryThroughKill } from './incidents.js';

export type Strike = Fault | Deploy | 'pause' | 'retry';

/** Deals a storm's faults and deploys, one after another. */
export class Strikes {
  readonly history: { strike: Strike; from: number; to?: number }[] = [];
  private readonly deploys: Deploys;
  private readonly actions: (() => Promise<unknown>)[];
  private readonly whilePaused = [];

  constructor(
    readonly plan: Strike[],
    fleet: Fleet,
    traffic: Traffic,
    private readonly patienceMs: number,
  ) {
    this.deploys = new Deploys(fleet, patienceMs, traffic);
    // The tasks that a deploy finds waiting are sent now, and so go through all the faults before it.
    this.actions = plan.map((strike) => {
      if (strike === 'change' || strike === 'patch') return this.deploys[strike]();
      if (strike === 'retry') return () => retryThroughKill(fleet, traffic.sendExtra);
      if (strike === 'pause')
        return async () => this.whilePaused.push(...(await pauseThroughKill(fleet)));
      return () => fleet[strike]();
    });
  }

  async next() {
    const entry: (typeof this.history)[0] = {
      strike: this.plan[this.history.length],
      from: Date.now(),
    };
    const action = this.actions[this.history.push(entry) - 1];
    const overdue = sleep(4 * this.patienceMs, undefined, { ref: false }).then(() => {
      throw new Error(`The ${entry.strike} did not end.`);
    });
    await Promise.race([action(), overdue]).finally(() => (entry.to = Date.now()));
  }

  /** Lets the tasks go on that wait for a deploy which has not come. */
  callOff() {
    this.deploys.callOff();
  }

  verdicts() {
    const wasDealt = (strike) => this.history.some((entry) => entry.strike === strike);
    return {
      ...(wasDealt('pause') && { 'no run of a paused skill starts': this.whilePaused }),
      ...(wasDealt('change') && {
        "a deploy's check names no other task": this.deploys.falseAlarms,
      }),
    };
  }
}
