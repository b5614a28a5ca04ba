import { Get, Post, Req, Res, UseFilters, UseGuards } from '@nestjs/common';
import { CallerGuard } from '../auth/caller.guard.js';
import { BodyReader } from '../http/body-reader.js';
import { onClose, SseStreams } from '../http/sse.js';
import { A2AConfig } from '../lib/config.js';
import { callerOf, headerOf, type HttpRequest, type HttpResponse } from '../lib/http-request.js';
import { compact } from '../protocol/json.js';
import { DeployCheck } from '../tasks/repair/deploy-check.js';
import { FailureGroups } from '../tasks/repair/failure-groups.js';
import { SkillPauses } from '../tasks/repair/skill-pauses.js';
import { TaskExport } from '../tasks/repair/task-export.js';
import { TaskRetries } from '../tasks/repair/task-retries.js';
import { AdminErrorFilter } from './admin-error.filter.js';
import { replyOk } from './admin-reply.js';
import { AdminGuard, NeedsScope } from './admin.guard.js';
import { checkStream } from './check-stream.js';
import type { PauseReply } from './replies.js';
import { DEFAULT_PAGE_SIZE } from './requests/paging.js';
import { idOf, readBody, readFields, readQuery, refuseFields } from './requests/read-request.js';
import { BulkRetryBody, CheckBody, FailuresQuery } from './requests/requests.dto.js';
import { filterOf } from './tasks/task-filter.js';

/** What an operator does before a deploy, and in an incident. */
@UseGuards(CallerGuard, AdminGuard)
@UseFilters(AdminErrorFilter)
export class A2ARepairController {
  constructor(
    private readonly checks: DeployCheck,
    private readonly retries: TaskRetries,
    private readonly groups: FailureGroups,
    private readonly pauses: SkillPauses,
    private readonly exports: TaskExport,
    private readonly bodies: BodyReader,
    private readonly streams: SseStreams,
    private readonly config: A2AConfig,
  ) {}

  @Post('tasks/check')
  @NeedsScope('readScope')
  async check(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const { replayGraceMs, ...given } = readFields(CheckBody, await readBody(this.bodies, request));
    const filter = filterOf(given);
    const aborter = new AbortController();
    onClose(response, () => aborter.abort());
    await this.checks.assertUseful(filter);
    const options = { replayGraceMs, signal: aborter.signal };
    if (/text\/event-stream/i.test(headerOf(request, 'accept'))) {
      this.streams.admit(this.config.ownerOf('', callerOf(request)).owner, response);
      return this.streams.send(
        response,
        checkStream((onProgress) => this.checks.run(filter, { ...options, onProgress })),
      );
    }
    try {
      replyOk(response, await this.checks.run(filter, options));
    } catch (error) {
      if (!aborter.signal.aborted) throw error;
    }
  }

  @Post('tasks/retry')
  async retryMany(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const body = readFields(BulkRetryBody, await readBody(this.bodies, request));
    const { accept, from, dryRun, limit, ...given } = compact(body);
    const options = { accept, from, dryRun, limit };
    replyOk(response, await this.retries.many(callerOf(request), given, filterOf(given), options));
  }

  @Get('failures')
  async failures(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const {
      limit: size = DEFAULT_PAGE_SIZE,
      cursor,
      ...given
    } = compact(readQuery(FailuresQuery, request));
    replyOk(response, await this.groups.list(given, filterOf(given), { size, cursor }));
  }

  @Get('tasks/:id/export')
  @NeedsScope('scope')
  async export(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    replyOk(response, await this.exports.of(callerOf(request), idOf(request)));
  }

  @Post('agents/:agent/skills/:skill/pause')
  pause(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    return this.setPaused('pause', request, response);
  }

  @Post('agents/:agent/skills/:skill/resume')
  resume(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    return this.setPaused('resume', request, response);
  }

  private async setPaused(
    action: 'pause' | 'resume',
    request: HttpRequest,
    response: HttpResponse,
  ): Promise<void> {
    await refuseFields(this.bodies, request);
    const ref = {
      agent: request.params.agent?.trim() ?? '',
      skill: request.params.skill?.trim() ?? '',
    };
    await this.pauses[action](callerOf(request), ref);
    const pause = await this.pauses.find(ref);
    replyOk(response, { ...ref, paused: pause !== undefined, ...pause } satisfies PauseReply);
  }
}
