import { Get, Post, Req, Res, UseFilters, UseGuards } from '@nestjs/common';
import { CallerGuard } from '../auth/caller.guard.js';
import { A2AConfig } from '../lib/config.js';
import { callerOf, type HttpRequest, type HttpResponse } from '../lib/http-request.js';
import { BodyReader } from '../http/body-reader.js';
import { AuditRepository } from '../store/audit.repository.js';
import { AdminErrorFilter } from './admin-error.filter.js';
import { replyOk } from './admin-reply.js';
import { AdminGuard } from './admin.guard.js';
import { Deliveries } from './deliveries.js';
import { ListenerAdmin } from './listener-admin.js';
import { openApiDocument } from './openapi/document.js';
import { Overview } from './overview.js';
import { personViewOf } from './person.js';
import { pageOf } from './requests/paging.js';
import { idOf, readBody, readFields, readQuery, refuseFields } from './requests/read-request.js';
import type { Operator } from './replies.js';
import { AuditQuery, DeliveriesQuery, ResendBody } from './requests/requests.dto.js';

/** The admin routes that are not about tasks. */
@UseGuards(CallerGuard, AdminGuard)
@UseFilters(AdminErrorFilter)
export class A2AAdminController {
  constructor(
    private readonly overview: Overview,
    private readonly deliveries: Deliveries,
    private readonly listeners: ListenerAdmin,
    private readonly records: AuditRepository,
    private readonly bodies: BodyReader,
    private readonly config: A2AConfig,
  ) {}

  @Get('me')
  me(@Req() request: HttpRequest, @Res() response: HttpResponse): void {
    const caller = callerOf(request);
    const { isReadOnly, options } = this.config;
    const canAct = !isReadOnly && caller.scopes.some((scope) => scope === options.admin?.scope);
    const readOnly = isReadOnly || undefined;
    replyOk(response, { ...personViewOf(caller), canAct, readOnly } satisfies Operator);
  }

  @Get('agents')
  async agents(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    replyOk(response, { items: await this.overview.agents(request), nextCursor: null });
  }

  @Get('remotes')
  async remotes(@Res() response: HttpResponse): Promise<void> {
    replyOk(response, { items: await this.overview.remotes(), nextCursor: null });
  }

  @Get('stats')
  async stats(@Res() response: HttpResponse): Promise<void> {
    replyOk(response, await this.overview.stats());
  }

  @Get('deliveries')
  async listDeliveries(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    replyOk(response, await this.deliveries.list(readQuery(DeliveriesQuery, request)));
  }

  @Post('deliveries/retry')
  async redeliverMany(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(ResendBody, await readBody(this.bodies, request));
    replyOk(response, await this.deliveries.retryMany(callerOf(request), body));
  }

  @Post('deliveries/:id/retry')
  async redeliver(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    await refuseFields(this.bodies, request);
    replyOk(response, await this.deliveries.retry(callerOf(request), idOf(request, 'Delivery')));
  }

  @Get('listeners')
  async listListeners(@Res() response: HttpResponse): Promise<void> {
    replyOk(response, { items: await this.listeners.list(), nextCursor: null });
  }

  @Post('listeners/:listener/forget')
  async forgetListener(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    await refuseFields(this.bodies, request);
    const id = request.params.listener?.trim() ?? '';
    replyOk(response, await this.listeners.forget(callerOf(request), id));
  }

  @Get('audit')
  async audit(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const { limit, cursor, ...filter } = readQuery(AuditQuery, request);
    replyOk(response, await pageOf(limit, (most) => this.records.list(filter, most, cursor)));
  }

  @Get('openapi.json')
  openApi(@Res() response: HttpResponse): void {
    replyOk(response, openApiDocument(this.config.options.approvals === true));
  }
}
