import type { Caller } from '../api/caller.js';
import type { A2AError } from '../protocol/errors.js';
import type { JsonObject } from '../protocol/model.js';

/** One HTTP request, and what its client has said in it that it can do. */
export interface McpExchange {
  caller: Caller;
  body: JsonObject;
  /** What may continue a trace. */
  traceCarrier: object;
  /** The URIs of the A2A extensions that it asks for. */
  extensions: string[];
  /** It speaks 2026-07-28, and shows forms. */
  canElicit: boolean;
  /** It declares the Tasks extension. */
  hasTasks: boolean;
  onHangUp: (listener: () => void) => void;
  /** Set to an error that HTTP itself must report, such as a 403, which the SDK would send as a 200. */
  refusal?: A2AError;
}
