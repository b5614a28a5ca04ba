import { Get, Post, Req, Res, UseFilters, UseGuards } from '@nestjs/common';
import { AdminErrorFilter } from '../admin/admin-error.filter.js';
import { replyOk } from '../admin/admin-reply.js';
import { readQuery } from '../admin/requests/read-request.js';
import { CallerGuard } from '../auth/caller.guard.js';
import { BodyReader } from '../http/body-reader.js';
import { callerOf, type HttpRequest, type HttpResponse } from '../lib/http-request.js';
import { ApprovalVotes } from '../tasks/approval-votes.js';
import { ApprovalViews } from './approval-views.js';
import { readVote } from './read-vote.js';
import { OwnApprovalsQuery } from '../admin/requests/approval-requests.dto.js';

/** The approvers' routes. Any caller may use them, and finds only what they may vote on. */
@UseGuards(CallerGuard)
@UseFilters(AdminErrorFilter)
export class A2AApprovalsController {
  constructor(
    private readonly votes: ApprovalVotes,
    private readonly views: ApprovalViews,
    private readonly bodies: BodyReader,
  ) {}

  @Get()
  async list(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const query = readQuery(OwnApprovalsQuery, request);
    replyOk(response, await this.views.listForVoter(callerOf(request), query));
  }

  @Get('me')
  async me(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    replyOk(response, await this.views.approver(callerOf(request)));
  }

  @Get(':id')
  async get(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const { id } = request.params;
    // Fastify takes a trailing slash for an empty id.
    if (!id) return this.list(request, response);
    const voter = callerOf(request);
    replyOk(response, this.views.forVoter(await this.votes.read(id, voter), voter));
  }

  @Post(':id')
  async vote(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const ballot = await readVote(this.bodies, request);
    const approval = await this.votes.cast(request.params.id ?? '', ballot);
    replyOk(response, this.views.forVoter(approval, ballot.by));
  }
}
