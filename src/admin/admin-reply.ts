import type { HttpResponse } from '../lib/http-request.js';
import { replyJson } from '../http/reply.js';

const HEADERS = { 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' };

/** Sends a 200 that no cache may keep, since admin replies hold callers' content. */
export function replyOk(response: HttpResponse, value: unknown): void {
  replyJson(response, 200, value, HEADERS);
}
