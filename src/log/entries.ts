import type { Caller } from '../api/caller.js';
import type { TokenUsage } from '../api/run-options.js';
import type { Label } from '../lib/labels.js';
import type { TraceCarrier } from '../lib/telemetry.js';
import type { Artifact, JsonObject, Message, TaskStatus } from '../protocol/model.js';

// The stored format of a task's log. Later releases must read all of it: add, never change.

export interface TaskRef {
  id: string;
  contextId: string;
}

/** An error as operators see it, and as a replay throws it again. */
export interface StoredError {
  name: string;
  message: string;
  /** Which of our own classes, or Nest's `HttpException`, it was an instance of. */
  kind?: 'rejected' | 'failed' | 'http';
  status?: number;
  code?: string | number;
  stack?: string;
}

/** A question. Its prompt, payload and schema are in the status message. */
export interface Suspension {
  id: string;
  name: string;
  approverScopes?: string[];
  expiresAt?: string;
  /** Why the previous answer was not taken. */
  refusal?: string;
}

export type WaitKind = 'question' | 'timer' | 'signal' | 'child' | 'remote' | 'approval';

/** Something that a task waits for. */
export interface WaitRecord {
  name: string;
  kind: WaitKind;
  /** The topic of the posts that may resolve it. */
  topic?: string;
  /** When it comes due, as an ISO time. */
  until?: string;
  /** What operators are shown of it, such as a signal's topic or a child's id. */
  details?: JsonObject;
}

/** The delegation that made a child task. */
export interface ParentLink {
  id: string;
  name: string;
  rootId: string;
  /** 1 for a child of the root. */
  depth: number;
  /** The parent copies the child's text as it comes. */
  streams?: boolean;
}

export interface OpenedEntry {
  kind: 'opened';
  status: TaskStatus;
  message: Message;
  caller: Caller;
  /** The skill's, for a replica that takes an answer and lacks the skill. */
  scopes?: string[];
  extensions?: string[];
  metadata?: JsonObject;
  acceptedOutputModes?: string[];
  trace?: TraceCarrier;
  parent?: ParentLink;
}

/** An answer to a question, as it is posted and logged. */
export interface Answer {
  /** Absent for credentials, which are kept out of the log. */
  message?: Message;
  by: Caller;
  dedupKey?: string;
  /** Set where the answer came as a post, so that its sender can find it in the log. */
  postedAs?: string;
}

export interface AnsweredEntry extends Answer {
  kind: 'answered';
  status: TaskStatus;
  /** The question's. */
  name: string;
}

export interface SuspendedEntry {
  kind: 'suspended';
  status: TaskStatus;
  suspension: Suspension;
}

export interface ArtifactEntry {
  kind: 'artifact';
  /** How a replay knows that it has already emitted this. */
  key: string;
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  /** Never stored. On chunks that were read as one: how many more bytes they take in the database. */
  mergedBytes?: number;
}

export interface StepEntry {
  kind: 'step';
  name: string;
  value?: unknown;
  error?: StoredError;
  /** With an error: the inner failures that a retry forgets along with this one. */
  causes?: string[];
  /** For `run.stream`, whose value is the text of the artifact with this key. */
  streamed?: string;
  tries: number;
}

export interface DelegatedEntry {
  kind: 'delegated';
  name: string;
  /** The remote agent's name, if `forRemote` declared it. */
  remote?: string;
  handle: { taskId: string; contextId: string };
}

export interface EndedEntry {
  kind: 'ended';
  status: TaskStatus;
  error?: StoredError;
  /** With an error: the failures that a retry would forget. Format 1 has no such list. */
  forget?: string[];
}

/** Why a task is blocked. */
export type BlockCode = 'DIVERGED' | 'SKILL_REMOVED' | 'REPLAY_FAILED' | 'PARENT_FAILED';

/** The task has stopped until a deploy or an operator mends it. Callers see only the status. */
export interface BlockedEntry {
  kind: 'blocked';
  status: TaskStatus;
  code: BlockCode;
  message: string;
  /** The stored calls that an operator's `accept` excuses from being reached and compared. */
  excuses?: string[];
  /** The stored calls that an operator's `accept` replaces with what the code asks for now. */
  replaces?: string[];
}

/** The entries that release 1 wrote. A log of nothing else can be run by its replicas. */
type Format1Entry =
  | OpenedEntry
  | AnsweredEntry
  | SuspendedEntry
  | ArtifactEntry
  | StepEntry
  | DelegatedEntry
  | EndedEntry
  /** It has no status while a question or an approval is shown, which it must not replace. */
  | { kind: 'progress'; status?: TaskStatus; key: string }
  /**
   * The skill reached the answered question, and the answer passed its schema. An `unconfirmed`
   * answer has only reached the remote agent that asked, which has not said what it made of it.
   */
  | { kind: 'accepted'; name: string; unconfirmed?: true }
  /** A question's deadline passed. */
  | { kind: 'expired'; status: TaskStatus; name: string }
  /** A replica took the run from the queue. */
  | { kind: 'claimed'; status?: TaskStatus; replica: string }
  /** The run went back to the queue: its lease ran out, or its replica gave it up. */
  | { kind: 'interrupted'; cause: 'crash' | 'handover' }
  /** With no list, every failed step and the latest expiry are forgotten. */
  | { kind: 'retried'; status: TaskStatus; forget?: string[] };

/** `resolved` and `withdrawn` have a status if the wait was being shown to the caller. */
type Format2Entry =
  | BlockedEntry
  /** A blocked task goes on. */
  | { kind: 'unblocked'; status: TaskStatus }
  | { kind: 'waiting'; wait: WaitRecord }
  | {
      kind: 'resolved';
      name: string;
      value?: unknown;
      /** What operators are shown in place of a value that holds callers' claims. */
      summary?: JsonObject;
      error?: StoredError;
      status?: TaskStatus;
    }
  | { kind: 'withdrawn'; name: string; status?: TaskStatus }
  /** A wait passed over a post, which stays in the inbox. */
  | { kind: 'passed'; name: string; post: string; reason: string }
  /** A wait that is no question is shown to the caller. */
  | { kind: 'paused'; name: string; status: TaskStatus }
  /** An answer had no effect: the agent that asked refused it, or no longer needed it. */
  | { kind: 'unused'; name: string; reason: string; refused?: boolean; status?: TaskStatus }
  | { kind: 'raced'; name: string; key: string }
  | { kind: 'patched'; name: string; value: boolean }
  | { kind: 'used'; name: string; usage: TokenUsage }
  /** `key` is how a replay knows the call, as for `progress`. */
  | { kind: 'labeled'; key: string; labels: Label[] }
  /** A step with an undo is about to start. */
  | { kind: 'owed'; name: string }
  /** An operator asked for the undos that have not succeeded. */
  | { kind: 'undoing' }
  | { kind: 'undone'; name: string; tries: number; error?: StoredError };

/** One event of a task. Callers see the statuses and the artifacts; the rest is for replay. */
export type LogEntry = Format1Entry | Format2Entry;

/** The entries whose numbers are in (`after`, `upto`]. With no `upto`, all that follow. */
export type LogSpan = [after: number, upto?: number];

/** An entry with the JSON that is stored for it. */
export interface Encoded {
  entry: LogEntry;
  body: string;
}

/** An entry at its place in the log. `size` is the length of its JSON. */
export interface LoggedEvent {
  seq: number;
  entry: LogEntry;
  size: number;
}

export function encode(entry: LogEntry): Encoded {
  return { entry, body: JSON.stringify(entry) };
}

export function statusOf(entry: LogEntry): TaskStatus | undefined {
  return 'status' in entry ? entry.status : undefined;
}

export function openingOf(log: readonly LogEntry[]): OpenedEntry {
  return log[0] as OpenedEntry;
}
