import { Get, Post, Req, Res, UseFilters, UseGuards } from '@nestjs/common';
import { AdminErrorFilter } from '../admin/admin-error.filter.js';
import { replyOk } from '../admin/admin-reply.js';
import { AdminGuard } from '../admin/admin.guard.js';
import { readQuery } from '../admin/requests/read-request.js';
import { CallerGuard } from '../auth/caller.guard.js';
import { BodyReader } from '../http/body-reader.js';
import { callerOf, type HttpRequest, type HttpResponse } from '../lib/http-request.js';
import { ApprovalVotes } from '../tasks/approval-votes.js';
import { ApprovalViews } from './approval-views.js';
import { readVote } from './read-vote.js';
import { AdminApprovalsQuery } from '../admin/requests/approval-requests.dto.js';

/** Everyone's approvals, for operators. */
@UseGuards(CallerGuard, AdminGuard)
@UseFilters(AdminErrorFilter)
export class A2AAdminApprovalsController {
  constructor(
    private readonly votes: ApprovalVotes,
    private readonly views: ApprovalViews,
    private readonly bodies: BodyReader,
  ) {}

  @Get('approvals')
  async list(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const query = readQuery(AdminApprovalsQuery, request);
    replyOk(response, await this.views.listForOperator(callerOf(request), query));
  }

  @Get('approvals/:id')
  async get(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const approval = await this.votes.read(request.params.id ?? '');
    replyOk(response, this.views.forOperator(approval, callerOf(request)));
  }

  @Post('approvals/:id/override')
  async override(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const ballot = await readVote(this.bodies, request);
    const approval = await this.votes.cast(request.params.id ?? '', { ...ballot, override: true });
    replyOk(response, this.views.forOperator(approval, ballot.by));
  }
}
