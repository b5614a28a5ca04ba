import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { HttpRequest, HttpResponse } from '../common/http-request.js';
import { bindingOf, replyError } from './protocol-handler.js';

/** Gives the errors of guards, the host's too, the protocol's shape. */
@Catch()
export class ProtocolErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const [request, response] = host.getArgs<[HttpRequest, HttpResponse]>();
    replyError(response, bindingOf(request), error);
  }
}
