import { BadRequestException, Injectable } from '@nestjs/common';
import type { SseSource } from '../../http/sse.js';
import type { LoggedEvent } from '../../log/entries.js';
import { isTerminal } from '../../protocol/task-state.js';
import { AuditRepository, type AuditAction } from '../../store/audit.repository.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { TaskRow } from '../../store/task/task-row.js';
import { found } from '../../tasks/call.js';
import { EventFeed } from '../../tasks/events/event-feed.js';
import { describeError } from '../admin-error.filter.js';
import type { EventView, Page } from '../replies.js';
import { eventOf } from './task-views.js';

/** A task's whole log, steps and errors included, in pages or live. */
@Injectable()
export class Timeline {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly feed: EventFeed,
    private readonly audit: AuditRepository,
  ) {}

  /** The events after the one numbered `after`. If they are large, there are fewer than `limit`. */
  async page(id: string, after: number, limit = 500): Promise<Page<EventView>> {
    const task = await this.taskAt(id, after);
    const events = (await this.tasks.reader.eventsAfter(id, after)).slice(0, limit);
    const items = await this.viewsOf(id, events);
    const last = items.at(-1)?.seq;
    return { items, nextCursor: last && last < task.seq ? String(last) : null };
  }

  /** A live timeline, which stays open across pauses and closes when the task ends. */
  async stream(id: string, after: number): Promise<SseSource> {
    const task = await this.taskAt(id, after);
    const follower = this.feed.follow(task, after);
    const hasEnded = isTerminal(task.state);
    if (after === task.seq && hasEnded) follower.close();
    return {
      next: async () => {
        const events = await follower.next();
        if (!events) return undefined;
        // A task that failed and was retried has an earlier end in its log, which must not close
        // the stream.
        const isLast = ({ seq, entry }: LoggedEvent): boolean =>
          seq >= task.seq && (hasEnded || entry.kind === 'ended');
        if (events.some(isLast)) follower.close();
        const views = await this.viewsOf(id, events);
        return [views.map((view) => `id: ${view.seq}\ndata: ${JSON.stringify(view)}\n\n`).join('')];
      },
      failure: (error) => describeError(error).body,
      close: () => follower.close(),
    };
  }

  /**
   * Makes the events' views, and adds from the audit which operator canceled, retried or undid,
   * since the log does not say.
   */
  private async viewsOf(id: string, events: LoggedEvent[]): Promise<EventView[]> {
    const views = (await this.tasks.times.add(id, events)).map(eventOf);
    for (const view of views) {
      const action = actionOf(view);
      if (action) view.by ??= await this.audit.actorAt(id, action, new Date(view.at));
    }
    return views;
  }

  private async taskAt(id: string, after: number): Promise<TaskRow> {
    const task = found(await this.tasks.reader.findRow('all', id));
    if (after <= task.seq) return task;
    throw new BadRequestException([`the cursor is past the task's latest event, ${task.seq}`]);
  }
}

function actionOf({ kind, state }: EventView): AuditAction | undefined {
  if (kind === 'retried') return 'task.retry';
  if (kind === 'undoing') return 'task.undo';
  return state === 'TASK_STATE_CANCELED' ? 'task.cancel' : undefined;
}
