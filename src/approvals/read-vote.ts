import { readBody, readFields } from '../admin/requests/read-request.js';
import type { BodyReader } from '../http/body-reader.js';
import { callerOf, type HttpRequest } from '../lib/http-request.js';
import { isJsonObject } from '../protocol/json.js';
import type { Ballot } from '../tasks/approval-votes.js';
import { VoteDto } from '../admin/requests/approval-requests.dto.js';

/** The vote in a request's body, which is always its caller's. */
export async function readVote(bodies: BodyReader, request: HttpRequest): Promise<Ballot> {
  const body = await readBody(bodies, request);
  // As many clients write a field that is left out.
  if (isJsonObject(body) && body.reason === null) delete body.reason;
  const { approved, reason, data } = readFields(VoteDto, body);
  return { by: callerOf(request), approved, reason, data };
}
