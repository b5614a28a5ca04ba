import { Delete, Get, Post, Req, Res, UseFilters, UseGuards } from '@nestjs/common';
import { CallerGuard } from '../../auth/caller.guard.js';
import { A2AConfig } from '../../lib/config.js';
import { callerOf, headerOf, type HttpRequest, type HttpResponse } from '../../lib/http-request.js';
import { BodyReader } from '../../http/body-reader.js';
import { reply } from '../../http/reply.js';
import { SseStreams } from '../../http/sse.js';
import { SignalSearch } from '../../store/signal-search.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { found } from '../../tasks/call.js';
import { TaskPurge } from '../../tasks/repair/task-purge.js';
import { TaskRetries } from '../../tasks/repair/task-retries.js';
import { AdminErrorFilter } from '../admin-error.filter.js';
import { replyOk } from '../admin-reply.js';
import { AdminGuard } from '../admin.guard.js';
import type { TaskDetail } from '../replies.js';
import { BulkActions } from './bulk-actions.js';
import { DEFAULT_PAGE_SIZE, pageOf } from '../requests/paging.js';
import { idOf, readBody, readFields, readQuery, refuseFields } from '../requests/read-request.js';
import {
  AnswerBody,
  BulkBody,
  EventsQuery,
  RetryBody,
  SignalBody,
  SignalsQuery,
  TasksQuery,
} from '../requests/requests.dto.js';
import { TaskActions } from './task-actions.js';
import { filterOf } from './task-filter.js';
import { detailOf, summaryOf } from './task-views.js';
import { Timeline } from './timeline.js';

/** Every caller's tasks. With `@Req()` and `@Res()` the host's pipes and interceptors change nothing. */
@UseGuards(CallerGuard, AdminGuard)
@UseFilters(AdminErrorFilter)
export class A2AAdminTasksController {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly signals: SignalSearch,
    private readonly timeline: Timeline,
    private readonly actions: TaskActions,
    private readonly retries: TaskRetries,
    private readonly purges: TaskPurge,
    private readonly bulk: BulkActions,
    private readonly bodies: BodyReader,
    private readonly streams: SseStreams,
    private readonly config: A2AConfig,
  ) {}

  @Get('tasks')
  async list(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const query = readQuery(TasksQuery, request);
    const { limit: size = DEFAULT_PAGE_SIZE, cursor, search } = query;
    const filter = { ...filterOf(query), search };
    const { tasks, nextCursor = null } = await this.tasks.search.briefs(filter, { size, cursor });
    replyOk(response, { items: tasks.map(summaryOf), nextCursor });
  }

  @Post('tasks/cancel')
  async cancelMany(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(BulkBody, await readBody(this.bodies, request));
    replyOk(response, await this.bulk.cancel(callerOf(request), body));
  }

  @Post('tasks/purge')
  async purge(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(BulkBody, await readBody(this.bodies, request));
    replyOk(response, await this.bulk.purge(callerOf(request), body));
  }

  @Get('tasks/:id')
  async get(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    replyOk(response, await this.detail(request));
  }

  @Get('tasks/:id/events')
  async events(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const id = idOf(request);
    const { cursor = '0', limit } = readQuery(EventsQuery, request);
    if (!/text\/event-stream/i.test(headerOf(request, 'accept'))) {
      return replyOk(response, await this.timeline.page(id, Number(cursor), limit));
    }
    const after = readFields(EventsQuery, { cursor: headerOf(request, 'last-event-id') || cursor });
    this.streams.admit(this.config.ownerOf('', callerOf(request)).owner, response);
    this.streams.send(response, await this.timeline.stream(id, Number(after.cursor)));
  }

  @Get('tasks/:id/signals')
  async listSignals(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const { limit, cursor } = readQuery(SignalsQuery, request);
    const { id } = found(await this.tasks.reader.findRow('all', idOf(request)));
    replyOk(response, await pageOf(limit, (most) => this.signals.untaken(id, most, cursor)));
  }

  @Post('tasks/:id/answer')
  async answer(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(AnswerBody, await readBody(this.bodies, request));
    await this.actions.answer(callerOf(request), idOf(request), body);
    await this.get(request, response);
  }

  @Post('tasks/:id/signal')
  async signal(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(SignalBody, await readBody(this.bodies, request));
    const signal = await this.actions.signal(callerOf(request), idOf(request), body);
    replyOk(response, { ...(await this.detail(request)), signal });
  }

  @Post('tasks/:id/undo')
  async undo(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    await refuseFields(this.bodies, request);
    // A task whose key is missing is refused here, and not once its undos have been queued.
    await this.detail(request);
    await this.actions.undo(callerOf(request), idOf(request));
    await this.get(request, response);
  }

  @Post('tasks/:id/cancel')
  async cancel(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    await refuseFields(this.bodies, request);
    await this.actions.cancel(callerOf(request), idOf(request));
    await this.get(request, response);
  }

  @Post('tasks/:id/retry')
  async retry(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(RetryBody, await readBody(this.bodies, request));
    await this.retries.one(callerOf(request), idOf(request), body);
    await this.get(request, response);
  }

  @Delete('tasks/:id')
  async delete(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    await refuseFields(this.bodies, request);
    await this.purges.one(callerOf(request), idOf(request));
    reply(response, 204, {});
  }

  private async detail(request: HttpRequest): Promise<TaskDetail> {
    const task = found(await this.tasks.search.one(idOf(request)));
    return detailOf(task, await this.tasks.usage.below(task.id));
  }
}
