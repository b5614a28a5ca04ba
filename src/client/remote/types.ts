import type {
  Artifact,
  JsonObject,
  Message,
  Part,
  Task,
  TaskStatus,
} from '../../protocol/model.js';
import type { MessageReceipt } from '../../protocol/receipts.js';
import type { CallOptions } from '../options.js';

/** What to ask: text, a message's parts, or an object to send as a data part. */
export type RemoteInput = string | readonly Part[] | object;

/** Names a remote task and its open question. Plain JSON, with no URL or credentials. */
export interface RemoteHandle {
  taskId: string;
  contextId: string;
  /** The open question, where the agent names its questions. */
  suspensionId?: string;
  /** The id of the message that asked, where it does not. Empty if that has none. */
  questionId?: string;
  /** The approval that the task waits for. */
  approvalId?: string;
}

/** Options of one call to a remote agent. */
export interface RemoteCallOptions extends CallOptions {
  /** Your name for the run, by which this object can later resume or cancel it with the same `headers`. */
  runId?: string;
  /** The task to resume, steer, wait for or cancel. A new task takes only its `contextId`. */
  handle?: RemoteHandle;
  /** Random by default. A fixed one makes an answer safe to repeat after a crash. */
  messageId?: string;
  /** The conversation that a new task belongs to. */
  contextId?: string;
  /**
   * Keeps a busy task of that conversation from taking the message, under `whenBusy: 'steer'`.
   * @internal
   */
  needsOwnTask?: boolean;
  /** The message's metadata, such as `{ skillId }`. */
  metadata?: JsonObject;
  /**
   * Awaited as soon as the task's id is known and before anything more is read, and again if a busy
   * task forwards the message to a new one.
   */
  onTask?: (handle: RemoteHandle) => void | Promise<void>;
}

/** How a call ended. Only `'stop'` is a success. */
export type FinishReason = 'stop' | 'suspended' | 'failed' | 'canceled' | 'rejected';

/** A remote task at its pause or end, or a direct reply. */
export interface RemoteResult {
  finishReason: FinishReason;
  /** The artifacts' text, a newline between artifacts; else the direct or status message's. */
  text: string;
  /** The data of the last artifact that has any; else the direct or final status message's. */
  data?: unknown;
  artifacts: Artifact[];
  /** The status message's text, which says why a task failed or was rejected. */
  statusText?: string;
  /** Absent for a direct reply. Its `status.state` tells the two kinds of pause apart. */
  task?: Task;
  /** The direct reply. */
  message?: Message;
  /** What became of each message that was sent to the task while it worked, if any was. */
  receipts?: MessageReceipt[];
  runId: string;
  /** Resumes or cancels the task from any process. Absent for a direct reply. */
  handle?: RemoteHandle;
  /** When suspended: the question. */
  prompt?: string;
  /** When suspended: the remote skill's own payload. */
  suspendPayload?: unknown;
  /** When suspended: the JSON Schema of a valid answer. */
  resumeSchema?: JsonObject;
  /** When suspended for other people's approval, which takes no answer: `wait` for its outcome. */
  approvalId?: string;
}

/**
 * What a send that is not waited for gives: the task's handle, or a direct reply's result.
 * @internal
 */
export type RemoteReceipt =
  { handle: RemoteHandle; result?: undefined } | { handle?: undefined; result: RemoteResult };

/** One event of {@link RemoteStream.fullStream}. */
export type RemoteStreamEvent =
  /** More text. With no `artifactId` it is the closing message of a task that made no text. */
  | { type: 'text-delta'; text: string; artifactId?: string }
  /** The agent started this artifact again: discard its text so far. */
  | { type: 'reset'; artifactId: string }
  /** A data or file part of an artifact. */
  | { type: 'part'; part: Part; artifactId: string }
  | { type: 'status'; status: TaskStatus }
  | { type: 'finish'; result: RemoteResult };

/** A call in progress. Read any of the three; leaving the last open loop closes the connection. */
export interface RemoteStream {
  /** The text as it comes. Throws `ARTIFACT_RESTARTED` rather than repeat text. */
  textStream: AsyncIterable<string>;
  fullStream: AsyncIterable<RemoteStreamEvent>;
  result: Promise<RemoteResult>;
}
