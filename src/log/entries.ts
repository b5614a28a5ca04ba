import type { Caller } from '../api/caller.js';
import type { TokenUsage } from '../api/run-options.js';
import type { Label } from '../lib/labels.js';
import type { StoredError } from '../lib/stored-error.js';
import type { Packed } from '../lib/stored-value.js';
import type { TraceCarrier } from '../lib/telemetry.js';
import type { Artifact, JsonObject, Message, TaskStatus } from '../protocol/model.js';
import type { MessageReceipt } from '../protocol/receipts.js';

// The stored format of a task's log. Later releases must read all of it: add, never change.

export type { StoredError };

export interface TaskRef {
  id: string;
  contextId: string;
}

/**
 * The scopes around a call, outermost first: a step, a branch of a race, or a round of a loop.
 * `[['pay-or-late', 'pay'], ['charge']]` is inside the step "charge", in the branch "pay" of a race.
 */
export type ScopePath = [call: string, part?: string | number][];

/** What a call asks of a person or an agent, such as a prompt and a payload. See `asks.ts`. */
export type Asks = Record<string, string>;

/** Where a call was made and what it asked, which a replay is checked against. */
export interface Origin {
  scope?: ScopePath;
  asks?: Asks;
}

/** Where a piece of output was given. */
export interface OutputOrigin {
  /** The innermost loop around it. */
  loop?: string;
  /** A replay gave it before it had caught up, so it takes no turn among the stored outcomes. */
  isKept?: true;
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

/** Something that a task waits for. */
export interface WaitRecord {
  name: string;
  /** The name of one of the kinds in `engine/waits/kinds.ts`. */
  kind: string;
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
  /** The skill's `messages`, for the same replica. */
  takesMessages?: true;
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
  /** A model gave it in that caller's name. */
  byModel?: true;
  dedupKey?: string;
  /** Set where the answer came as a post, so that its sender can find it in the log. */
  postedAs?: string;
}

/** A message that was sent to a working task. */
export interface LoggedMessage {
  message: Message;
  /** The same in the inbox and in the log. Its `messageId` may repeat if `deduplicate` is off. */
  postedAs: string;
}

/** Such a message in the inbox, with all of its request that a task of its own would need. */
export interface PostedMessage
  extends LoggedMessage, Pick<OpenedEntry, 'extensions' | 'metadata' | 'acceptedOutputModes'> {
  by: Caller;
  /** An earlier task has left it unread. */
  wasForwarded?: true;
}

/** Such a message, and what became of it when its task ended without reading it. */
export type UnreadMessage = LoggedMessage &
  Pick<MessageReceipt, 'state' | 'taskId' | 'code' | 'reason'>;

export interface AnsweredEntry extends Answer {
  kind: 'answered';
  status: TaskStatus;
  /** The question's. */
  name: string;
}

/** A question is shown. That opens its wait, since nobody could answer it before. */
export interface SuspendedEntry extends Origin {
  kind: 'suspended';
  status: TaskStatus;
  suspension: Suspension;
}

export interface ArtifactEntry extends OutputOrigin {
  kind: 'artifact';
  /** How a replay knows that it has already emitted this. */
  key: string;
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  /** Never stored. On chunks that were read as one: how many more bytes they take in the database. */
  mergedBytes?: number;
}

export interface StepEntry extends Origin, Packed {
  kind: 'step';
  name: string;
  error?: StoredError;
  /** With an error: the inner failures that a retry forgets along with this one. */
  causes?: string[];
  /** For `run.stream`, whose value is the text of the artifact with this key. */
  streamed?: string;
  tries: number;
}

export interface DelegatedEntry extends Origin {
  kind: 'delegated';
  name: string;
  /** The step that sent the message, if it has another name. */
  step?: string;
  /** The remote agent's name, if `forRemote` declared it. */
  remote?: string;
  handle: { taskId: string; contextId: string };
}

/** A delegation to a remote agent has begun, or has ended, as part of a kept conversation. */
export interface ConversedEntry {
  kind: 'conversed';
  /** The agent, and the name that the skill gave the conversation. */
  conversation: string;
  /** The delegation's. */
  name: string;
  /** The agent's context: the one that was sent, and at the end the one to go on in. */
  contextId?: string;
  isOver?: true;
}

export interface EndedEntry {
  kind: 'ended';
  status: TaskStatus;
  error?: StoredError;
  /** With an error: the failures that a retry would forget. */
  forget?: string[];
  unread?: UnreadMessage[];
  /** Where a chat page stopped it: the length that each unfinished artifact's text had there. */
  shown?: Record<string, number>;
}

/** Why a task is blocked. */
export type BlockCode =
  'DIVERGED' | 'SKILL_REMOVED' | 'REPLAY_FAILED' | 'PARENT_FAILED' | 'DECRYPTION_FAILED' | 'ERROR';

/** What an operator's `accept` does about the differences that blocked a task, by the calls' names. */
export interface Remedies {
  /** They need not be reached. */
  excuses?: string[];
  /** They stand, though the code now asks for something else under their names. */
  keeps?: string[];
  /** They give way to what the code asks for now. */
  replaces?: string[];
}

/** The task has stopped until a deploy or an operator mends it. Callers see only the status. */
export interface BlockedEntry extends Remedies {
  kind: 'blocked';
  status: TaskStatus;
  code: BlockCode;
  message: string;
  /** The first of the calls that differ or were not reached, as they are stored and as the code made them. */
  calls?: { stored: NamedCall[]; asked: NamedCall[] };
  /** For `ERROR` and `REPLAY_FAILED`. */
  error?: StoredError;
  /** For `ERROR`: the failures that no longer count, so that the next try makes those calls again. */
  forget?: string[];
}

export type BlockCause = Omit<BlockedEntry, 'kind' | 'status' | 'code'>;

export interface NamedCall {
  name: string;
  kind?: string;
  asks?: Asks;
}

export interface RetriedEntry extends Remedies {
  kind: 'retried';
  status: TaskStatus;
  /** The outcomes that no longer count. */
  forget?: string[];
  /** The step that an operator went back to. It and what followed are among `replaces`. */
  from?: string;
  /** A step of the parent asked for it, with its `retries`, and no operator did. */
  byStep?: true;
}

/** A round of a loop has ended. Its value is the next round's state, or the loop's result. */
export interface LoopedEntry extends Origin, Packed {
  kind: 'looped';
  name: string;
  round: number;
  isDone?: true;
  /** The round's last answer, which later rounds see as `run.lastMessage`. */
  said?: Said;
  /** Its own number in the log, and that of the `looped` entry before it. See `live-spans.ts`. */
  seq: number;
  after: number;
  /** How much of `limits.outputBytes` the entries before it have used. */
  bytes: number;
}

/** A message, and who sent it. */
export interface Said {
  message: Message;
  by: Caller;
}

/** What a skill did after its run had been unloaded. The next run stays for it. */
export interface LateEntry {
  kind: 'late';
  /** It made a call, a step or a branch of it came to an end, or the skill itself did. */
  what: 'call' | 'result' | 'end';
  name?: string;
  afterMs: number;
}

/** What a schema made of a vote's data: that data as its voters are to see it, or what is wrong. */
export type Judgement = { data: unknown } | { problem: string };

/** The task as callers see it, and the comings and goings of its runs. */
type TaskEntry =
  | OpenedEntry
  | EndedEntry
  | RetriedEntry
  | BlockedEntry
  | LateEntry
  /** A blocked task goes on. */
  | { kind: 'unblocked'; status: TaskStatus }
  /** A replica took the run from the queue. */
  | { kind: 'claimed'; status?: TaskStatus; replica: string }
  /** The run went back to the queue: its lease ran out, or its replica gave it up, perhaps unread. */
  | { kind: 'interrupted'; cause: 'crash' | 'handover'; neverRan?: true }
  /** An error left a replay short of its log. `since` is when the first of a row of them came. */
  | { kind: 'stumbled'; error: StoredError; tries: number; since: string }
  /** An operator asked for the undos that have not succeeded. */
  | { kind: 'undoing' };

type StepsEntry =
  | StepEntry
  | DelegatedEntry
  | LoopedEntry
  /** A step with an undo is about to start. */
  | ({ kind: 'owed'; name: string } & Origin)
  /** A step was unfinished when its run left. With `until`, its try times out then. */
  | ({ kind: 'began'; name: string; until?: string } & Origin)
  /** A try has failed, and the step waits for the next until then. */
  | ({
      kind: 'tried';
      name: string;
      tries: number;
      error: StoredError;
      forget?: string[];
      until: string;
    } & Origin)
  | { kind: 'undone'; name: string; tries: number; error?: StoredError }
  /** `unseen` are the outcomes and the output that the losers had logged, and not yet been given. */
  | ({ kind: 'raced'; name: string; key: string; unseen?: string[] } & Origin)
  | { kind: 'patched'; name: string; value: boolean }
  /** A replay came to calls that it need not have, or in other scopes. Later ones must too. */
  | { kind: 'reached'; calls: [name: string, scope: ScopePath][] };

/** `resolved` and `withdrawn` have a status if the wait was being shown to the caller. */
type WaitsEntry =
  | ({ kind: 'waiting'; wait: WaitRecord } & Origin)
  /** A wait that ended as it began has its origin here, and its kind in `of`. */
  | ({
      kind: 'resolved';
      name: string;
      of?: string;
      value?: unknown;
      /** What operators are shown in place of a value that holds callers' claims. */
      summary?: JsonObject;
      /** The caller's messages that it has read, which callers are told with a status. */
      messages?: LoggedMessage[];
      error?: StoredError;
      status?: TaskStatus;
      /** In place of that status: the question or the approval that goes on being shown. */
      standing?: TaskStatus;
    } & Origin)
  /** A wait that is only `suspended` goes on where it was if a later try comes to it. */
  | { kind: 'withdrawn'; name: string; suspended?: true; status?: TaskStatus }
  /** A wait passed over a post, which stays in the inbox. */
  | { kind: 'passed'; name: string; post: string; reason: string }
  /** The answer to the post that asked whether a vote's data fits its approval's schema. */
  | { kind: 'judged'; name: string; postedAs: string; judgement: Judgement }
  /** A wait that is no question is shown to the caller. */
  | { kind: 'paused'; name: string; status: TaskStatus }
  | SuspendedEntry
  | AnsweredEntry
  /**
   * The skill reached the answered question, and the answer passed its schema. An `unconfirmed`
   * answer has only reached the remote agent that asked, which has not said what it made of it.
   */
  | { kind: 'accepted'; name: string; unconfirmed?: true }
  /** An answer had no effect: the agent that asked refused it, or no longer needed it. */
  | { kind: 'unused'; name: string; reason: string; refused?: boolean; status?: TaskStatus }
  /** A question's deadline passed. */
  | { kind: 'expired'; status?: TaskStatus; name: string };

/** `key` is how a replay knows the call. */
type OutputEntry =
  | ArtifactEntry
  /** It has no status while a question or an approval is shown, which it must not replace. */
  | ({ kind: 'progress'; status?: TaskStatus; key: string } & OutputOrigin)
  | ({ kind: 'labeled'; key: string; labels: Label[] } & OutputOrigin)
  | ConversedEntry
  | { kind: 'used'; name: string; usage: TokenUsage };

/** One event of a task. Callers see the statuses and the artifacts; the rest is for replay. */
export type LogEntry = TaskEntry | StepsEntry | WaitsEntry | OutputEntry;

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
