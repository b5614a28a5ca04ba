import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { HttpRequest, HttpResponse } from '../lib/http-request.js';
import { cameAfterReply, publicError } from './errors.js';
import { bindingOf, replyError } from './protocol-handler.js';

/**
 * Gives the errors of guards, including the host's, the shape of the protocol's errors. They keep
 * their HTTP status.
 */
@Catch()
export class ProtocolErrorFilter implements ExceptionFilter {
  catch(thrown: unknown, host: ArgumentsHost): void {
    const [request, response] = host.getArgs<[HttpRequest, HttpResponse]>();
    if (cameAfterReply(thrown)) return;
    const error = publicError(thrown);
    replyError(response, bindingOf(request), error, error.status);
  }
}
