import { Injectable } from '@nestjs/common';
import { Database } from '../connection/database.js';
import type { LoggedEvent } from '../../log/entries.js';

export interface TimedEvent extends LoggedEvent {
  at: Date;
}

/** When events were stored. Only operators see this, so the common read of a log leaves it out. */
@Injectable()
export class EventTimes {
  constructor(private readonly database: Database) {}

  /**
   * Adds their times to consecutive events. It gives none if the task has been deleted meanwhile.
   */
  async add(taskId: string, events: LoggedEvent[]): Promise<TimedEvent[]> {
    if (events.length === 0) return [];
    const times = await this.database.query<{ at: Date }>(
      `SELECT at FROM ${this.database.schema}.event
       WHERE task_id = $1 AND seq BETWEEN $2 AND $3 ORDER BY seq`,
      [taskId, events[0]?.seq, events.at(-1)?.seq],
    );
    return times.map(({ at }, index) => ({ ...(events[index] as LoggedEvent), at }));
  }
}
