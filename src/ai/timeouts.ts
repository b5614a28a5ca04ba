import type { TimeoutConfiguration, ToolSet } from 'ai';
import type { SilenceLimits } from './model/read-reply.js';

export const STOPPED = 'The model was stopped by its "timeout" or "abortSignal".';

/** A loop's `timeout`, by who keeps each part of it. */
export interface Timeouts {
  /** These end the loop. */
  forSdk: { totalMs?: number; stepMs?: number };
  silence: SilenceLimits;
  toolMs: (toolName: string) => number | undefined;
}

/**
 * The SDK's own timers would measure the wrong things. It gets a reply only once that is whole, and
 * takes the time that a person needs to approve a tool for the tool's, or for the provider's silence.
 */
export function splitTimeout(timeout: TimeoutConfiguration<ToolSet> | undefined): Timeouts {
  const given = typeof timeout === 'number' ? { totalMs: timeout } : (timeout ?? {});
  const { firstChunkMs, chunkMs, toolMs, tools, ...forSdk } = given;
  return {
    forSdk,
    silence: { firstChunkMs, chunkMs },
    toolMs: (toolName) => tools?.[`${toolName}Ms`] ?? toolMs,
  };
}
