import {
  All,
  Catch,
  Get,
  Optional,
  Req,
  Res,
  UseFilters,
  UseGuards,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import { CallerGuard } from '../auth/caller.guard.js';
import { CardSigningGuard } from '../auth/card-signing.guard.js';
import type { HttpRequest, HttpResponse } from '../lib/http-request.js';
import { cameAfterReply } from './errors.js';

/**
 * What `A2AMcpModule` provides, if the app imports it. Its routes are declared here with the others,
 * so that `routeDecorators` guard them too, and are left out of an app that does not.
 */
export abstract class McpRoutes {
  abstract serve(request: HttpRequest, response: HttpResponse): Promise<void>;
  abstract describe(request: HttpRequest, response: HttpResponse): void;
  abstract refuse(request: HttpRequest, response: HttpResponse, error: unknown): void;
}

@Catch()
class McpErrorFilter implements ExceptionFilter {
  constructor(@Optional() private readonly routes: McpRoutes) {}

  catch(error: unknown, host: ArgumentsHost): void {
    if (cameAfterReply(error)) return;
    const [request, response] = host.getArgs<[HttpRequest, HttpResponse]>();
    this.routes.refuse(request, response, error);
  }
}

@UseGuards(CallerGuard, CardSigningGuard)
@UseFilters(McpErrorFilter)
export class A2AMcpController {
  constructor(@Optional() private readonly routes: McpRoutes) {}

  @All()
  serve(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    return this.routes.serve(request, response);
  }
}

/** Tells a client with no token where to get one (RFC 9728). */
@UseFilters(McpErrorFilter)
export class A2AMcpMetadataController {
  constructor(@Optional() private readonly routes: McpRoutes) {}

  @Get()
  describe(@Req() request: HttpRequest, @Res() response: HttpResponse): void {
    this.routes.describe(request, response);
  }
}
