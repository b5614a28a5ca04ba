import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { HttpRequest, HttpResponse } from '../common/http-request.js';
import { publicError } from './errors.js';
import { bindingOf } from './protocol-handler.js';
import { replyJson } from './reply.js';

/** Gives the errors of guards, the host's too, the protocol's shape. They keep their HTTP status. */
@Catch()
export class ProtocolErrorFilter implements ExceptionFilter {
  catch(thrown: unknown, host: ArgumentsHost): void {
    const [request, response] = host.getArgs<[HttpRequest, HttpResponse]>();
    // A host's interceptor that sets a header after the handler finds our reply already sent.
    if ((thrown as { code?: string } | undefined)?.code === 'ERR_HTTP_HEADERS_SENT') return;
    const binding = bindingOf(request);
    const error = publicError(thrown);
    const headers = { 'Content-Type': binding.contentType, ...error.headers };
    replyJson(response, error.status, binding.errorBody(error), headers);
  }
}
