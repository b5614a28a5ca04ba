import type { SilenceLimits } from './model/read-reply.js';

export const STOPPED = 'The model was stopped by its "timeout" or "abortSignal".';

/** The time limits of version 7's `streamText`, which `streamAgent` keeps in version 6 too. */
export interface AgentTimeout {
  /** For the loop, from each resume. The task then fails. */
  totalMs?: number;
  /** For one model call with its tries and its tools, from each resume. The task then fails. */
  stepMs?: number;
  /** From a request until its first output. The call is then tried again. */
  firstChunkMs?: number;
  /** Between two pieces of output. The call is then tried again. */
  chunkMs?: number;
  /** For a tool, from when it starts. Its `abortSignal` then aborts. */
  toolMs?: number;
  /** The same for single tools, as in `{ searchMs: 5000 }`. */
  tools?: Partial<Record<`${string}Ms`, number>>;
}

/** A loop's `timeout`, by who keeps each part of it. */
interface Timeouts {
  /** These end the loop. */
  forSdk: { totalMs?: number; stepMs?: number };
  silence: SilenceLimits;
  toolMs: (toolName: string) => number | undefined;
}

/**
 * The SDK's own timers would measure the wrong things. It gets a reply only once that is whole, and
 * takes the time that a person needs to approve a tool for the tool's, or for the provider's silence.
 */
export function splitTimeout(timeout: number | AgentTimeout | undefined): Timeouts {
  const given: AgentTimeout = typeof timeout === 'number' ? { totalMs: timeout } : (timeout ?? {});
  const { firstChunkMs, chunkMs, toolMs, tools, ...forSdk } = given;
  return {
    forSdk,
    silence: { firstChunkMs, chunkMs },
    toolMs: (toolName) => tools?.[`${toolName}Ms`] ?? toolMs,
  };
}
