import { Get, Req, Res, UseFilters } from '@nestjs/common';
import { WAIT_KINDS } from '../../engine/waits/kinds.js';
import type { HttpRequest, HttpResponse } from '../../lib/http-request.js';
import { AdminErrorFilter } from '../admin-error.filter.js';
import { PageServer, type WebPage } from './page-server.js';

const WAIT_TITLES = Object.fromEntries(
  Object.entries(WAIT_KINDS).map(([kind, { title }]) => [kind, title]),
);

const CONSOLE: WebPage = {
  name: 'console',
  title: 'A2A console',
  settings: { 'wait-kinds': WAIT_TITLES },
};

/** The console's page and its files. */
@UseFilters(AdminErrorFilter)
export class A2AConsoleController {
  constructor(private readonly pages: PageServer) {}

  @Get(['console', 'console/:file'])
  page(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    return this.pages.serve(CONSOLE, request, response);
  }
}
