import type { TokenUsage } from '../../api/run-options.js';
import type { Label } from '../../lib/labels.js';
import type { Artifact, TaskStatus } from '../../protocol/model.js';

/** Where and when the skill gave a piece of output, such as an artifact or a progress message. */
export interface OutputOrigin {
  /** The name of the innermost loop around the call that gave the output. */
  loop?: string;
  /**
   * The output was given during a replay that had not caught up, and was logged afterwards. Its
   * position in the log therefore says nothing of its order among the skill's calls.
   */
  isKept?: true;
}

export interface ArtifactEntry extends OutputOrigin {
  kind: 'artifact';
  /** The key by which a replay recognises that this artifact has already been emitted. */
  key: string;
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  /**
   * Not stored. When the database merges an artifact's chunks into one entry, this says how many
   * more bytes the separate chunks take, so that `limits.outputBytes` still counts them.
   */
  mergedBytes?: number;
}

/** A delegation to a remote agent has begun, or has ended, as part of a kept conversation. */
export interface ConversedEntry {
  kind: 'conversed';
  /** The agent, and the name that the skill gave the conversation. */
  conversation: string;
  /** The name of the delegation. */
  name: string;
  /**
   * The remote agent's `contextId`. At the start it is the one that was sent, and at the end it is
   * the one in which the next delegation should go on.
   */
  contextId?: string;
  isOver?: true;
}

/** Entries of output. Output has no name, so a replay recognises it by `key`. */
export type AnyOutputEntry =
  | ArtifactEntry
  /**
   * A progress message. It has no status while a question or an approval is shown, since it must
   * not replace that.
   */
  | ({ kind: 'progress'; status?: TaskStatus; key: string } & OutputOrigin)
  | ({ kind: 'labeled'; key: string; labels: Label[] } & OutputOrigin)
  | ConversedEntry
  | { kind: 'used'; name: string; usage: TokenUsage };
