import { STATUS_CODES } from 'node:http';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { HttpResponse } from '../lib/http-request.js';
import { publicError } from '../http/errors.js';
import { replyJson } from '../http/reply.js';
import { isJsonObject } from '../protocol/json.js';
import { SchemaRefusal } from '../protocol/refusals.js';
import { httpStatusOf } from '../tasks/http-errors.js';
import type { ErrorReply } from './replies.js';

interface ErrorBody extends Pick<ErrorReply, 'statusCode' | 'refused'> {
  message: unknown;
  error: string | undefined;
}

/** Gives every error Nest's usual body, whatever filters the host has. */
@Catch()
export class AdminErrorFilter implements ExceptionFilter {
  catch(thrown: unknown, host: ArgumentsHost): void {
    const { body, headers } = describeError(thrown);
    replyJson(host.getArgByIndex<HttpResponse>(1), body.statusCode, body, headers);
  }
}

export function describeError(thrown: unknown): {
  body: ErrorBody;
  headers?: Record<string, string>;
} {
  const error = publicError(thrown);
  const { status, message, headers } = error;
  const statusCode = httpStatusOf(error);
  // A failed validation has a list of messages.
  const response = thrown instanceof HttpException && status < 500 && thrown.getResponse();
  const given = isJsonObject(response) ? response.message : undefined;
  const refused =
    error instanceof SchemaRefusal
      ? { subject: error.subject, problems: error.problems }
      : undefined;
  return {
    body: { statusCode, message: given ?? message, error: STATUS_CODES[statusCode], refused },
    headers,
  };
}
