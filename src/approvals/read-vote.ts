import { readBody, readFields } from '../admin/requests/read-request.js';
import type { BodyReader } from '../http/body-reader.js';
import { callerOf, type HttpRequest } from '../lib/http-request.js';
import { isJsonObject } from '../protocol/json.js';
import type { Ballot } from '../tasks/approval-votes.js';
import { VoteDto } from '../admin/requests/approval-requests.dto.js';

/** Reads a vote from the request's body. The voter is always the authenticated caller. */
export async function readVote(bodies: BodyReader, request: HttpRequest): Promise<Ballot> {
  const body = await readBody(bodies, request);
  // Many clients write null for a field that they leave out.
  if (isJsonObject(body) && body.reason === null) delete body.reason;
  const { approved, reason, data } = readFields(VoteDto, body);
  return { by: callerOf(request), approved, reason, data };
}
