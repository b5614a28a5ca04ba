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

/** Where in the skill a call was made, and what it asked. A replay is compared with both. */
export interface CallOrigin {
  scope?: ScopePath;
  asks?: Asks;
}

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
  /** The topic of the posts that may resolve the wait. */
  topic?: string;
  /** When the wait comes due, as an ISO time. */
  until?: string;
  /** What operators are shown of the wait, such as a signal's topic or a child's id. */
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

/** The first entry of every log: the request that started the task. */
export interface OpenedEntry {
  kind: 'opened';
  status: TaskStatus;
  message: Message;
  caller: Caller;
  /**
   * The scopes that the skill demands. They are stored so that a replica which does not have the
   * skill can still check the sender of an answer.
   */
  scopes?: string[];
  /** The skill has `messages: true`. It is stored for the same reason as `scopes`. */
  takesMessages?: true;
  extensions?: string[];
  metadata?: JsonObject;
  acceptedOutputModes?: string[];
  /** The labels that the task has from its start. */
  labels?: Label[];
  trace?: TraceCarrier;
  parent?: ParentLink;
}

/** An answer to a question, as it is posted and logged. */
export interface Answer {
  /** Absent for credentials, which are kept out of the log. */
  message?: Message;
  by: Caller;
  /** A model gave the answer, in the name of `by`. */
  byModel?: true;
  dedupKey?: string;
  /** If the answer came through the inbox: an id by which its sender can find it in the log. */
  postedAs?: string;
}

/** A message that was sent to a working task. */
export interface LoggedMessage {
  message: Message;
  /**
   * An id that the message has both in the inbox and in the log. Its `messageId` would not do,
   * since that may repeat if `deduplicate` is off.
   */
  postedAs: string;
}

/**
 * A message to a working task, as it lies in the inbox. It has all the fields of its request,
 * because it starts a task of its own if this task completes without reading it.
 */
export interface PostedMessage
  extends LoggedMessage, Pick<OpenedEntry, 'extensions' | 'metadata' | 'acceptedOutputModes'> {
  by: Caller;
  /** The message was sent to an earlier task, which ended without reading it. */
  wasForwarded?: true;
}

/** A message that its task never read, and what was done with it when the task ended. */
export type UnreadMessage = LoggedMessage &
  Pick<MessageReceipt, 'state' | 'taskId' | 'code' | 'reason'>;

export interface AnsweredEntry extends Answer {
  kind: 'answered';
  status: TaskStatus;
  /** The name of the question. */
  name: string;
}

/**
 * A question is shown to the caller. This entry also opens the question's wait, since nobody can
 * answer a question before it is shown.
 */
export interface SuspendedEntry extends CallOrigin {
  kind: 'suspended';
  status: TaskStatus;
  suspension: Suspension;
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

export interface StepEntry extends CallOrigin, Packed {
  kind: 'step';
  name: string;
  error?: StoredError;
  /** If the step failed: the calls inside it that led to the failure. A retry forgets them too. */
  causes?: string[];
  /** For `run.stream`: the key of the artifact whose text is the step's value. */
  streamed?: string;
  tries: number;
}

export interface DelegatedEntry extends CallOrigin {
  kind: 'delegated';
  name: string;
  /** The name of the step that sent the message, if that is not the delegation's name. */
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
  /** The name of the delegation. */
  name: string;
  /**
   * The remote agent's `contextId`. At the start it is the one that was sent, and at the end it is
   * the one in which the next delegation should go on.
   */
  contextId?: string;
  isOver?: true;
}

export interface EndedEntry {
  kind: 'ended';
  status: TaskStatus;
  error?: StoredError;
  /** If the task failed: the names of the calls whose outcomes a retry would forget. */
  forget?: string[];
  unread?: UnreadMessage[];
  /**
   * If the user of a chat page stopped the task: how many characters of each unfinished artifact
   * the page had shown by then, by artifact id.
   */
  shown?: Record<string, number>;
}

/** Why a task is blocked. */
export type BlockCode =
  'DIVERGED' | 'SKILL_REMOVED' | 'REPLAY_FAILED' | 'PARENT_FAILED' | 'DECRYPTION_FAILED' | 'ERROR';

/**
 * What a retry with `accept: true` does about the calls that blocked the task. Each field lists
 * calls by name.
 */
export interface Remedies {
  /** Stored calls that the code no longer makes. A replay need not reach them. */
  excuses?: string[];
  /**
   * Stored calls that stay in force, though the code now asks for something else under their names.
   */
  keeps?: string[];
  /** Stored calls that are dropped, and made anew as the code now asks for them. */
  replaces?: string[];
}

/** The task has stopped until a deploy or an operator mends it. Callers see only the status. */
export interface BlockedEntry extends Remedies {
  kind: 'blocked';
  status: TaskStatus;
  code: BlockCode;
  message: string;
  /** The first few calls that differ: as the log has them, and as the code now makes them. */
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
  /**
   * The step from which an operator retried. That step and the calls after it are in `replaces`.
   */
  from?: string;
  /** The retry came from the `retries` of a step in the parent task, and not from an operator. */
  byStep?: true;
}

/** A round of a loop has ended. Its value is the next round's state, or the loop's result. */
export interface LoopedEntry extends CallOrigin, Packed {
  kind: 'looped';
  name: string;
  round: number;
  isDone?: true;
  /** The round's last answer, which later rounds see as `run.lastMessage`. */
  said?: SentMessage;
  /**
   * This entry's own number in the log, and that of the previous `looped` entry. See
   * `live-spans.ts`.
   */
  seq: number;
  after: number;
  /**
   * How much of `limits.outputBytes` all the earlier entries have used. It is stored because a
   * replay does not read finished rounds, and so cannot count them.
   */
  bytes: number;
}

/** A message, and who sent it. */
export interface SentMessage {
  message: Message;
  by: Caller;
}

/**
 * The skill did something after its run had been unloaded, as when a plain `setTimeout` ends beside
 * an open wait. This entry wakes the task, and the next run stays loaded until the skill has done
 * that thing again.
 */
export interface LateEntry {
  kind: 'late';
  /**
   * `call`: the skill made a call. `result`: a step, a branch or a round ended. `end`: the skill
   * returned or threw.
   */
  what: 'call' | 'result' | 'end';
  name?: string;
  afterMs: number;
}

/**
 * The result of checking a vote's data against its approval's schema: the data to show to voters,
 * or what is wrong with it.
 */
export type Judgement = { data: unknown } | { problem: string };

/** Entries about the task as a whole: its status, and the start and the end of its runs. */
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
  /**
   * The run went back to the queue, because its lease ran out (`crash`) or its replica gave it up
   * (`handover`). With `neverRan`, the replica had claimed the task and not yet called the skill.
   */
  | { kind: 'interrupted'; cause: 'crash' | 'handover'; neverRan?: true }
  /**
   * An error stopped a replay before it had caught up, and the run will be tried again. `tries`
   * counts such errors in a row, and `since` is the time of the first.
   */
  | { kind: 'stumbled'; error: StoredError; tries: number; since: string }
  /** An operator asked for the undos that have not succeeded. */
  | { kind: 'undoing' };

type StepsEntry =
  | StepEntry
  | DelegatedEntry
  | LoopedEntry
  /** A step with an undo is about to start. */
  | ({ kind: 'owed'; name: string } & CallOrigin)
  /** A step was unfinished when its run left. With `until`, its try times out then. */
  | ({ kind: 'began'; name: string; until?: string } & CallOrigin)
  /** A try of a step has failed. The next try begins at `until`. */
  | ({
      kind: 'tried';
      name: string;
      tries: number;
      error: StoredError;
      forget?: string[];
      until: string;
    } & CallOrigin)
  | { kind: 'undone'; name: string; tries: number; error?: StoredError }
  /**
   * The branch `key` has won a race. `unseen` names the outcomes and the output that the losers had
   * logged and not yet been given, which a replay must not give them either.
   */
  | ({ kind: 'raced'; name: string; key: string; unseen?: string[] } & CallOrigin)
  | { kind: 'patched'; name: string; value: boolean }
  /**
   * A replay reached calls that were optional, or reached them in other scopes than the log had.
   * Later replays must reach them too, in these scopes.
   */
  | { kind: 'reached'; calls: [name: string, scope: ScopePath][] };

/**
 * Entries about waits. `resolved` and `withdrawn` have a status if the wait was being shown to the
 * caller, since the task then goes back to `working`.
 */
type WaitsEntry =
  | ({ kind: 'waiting'; wait: WaitRecord } & CallOrigin)
  /**
   * A wait has its outcome. If the wait ended as soon as it was asked for, there is no `waiting`
   * entry before this one, so this one holds its origin, and its kind in `of`.
   */
  | ({
      kind: 'resolved';
      name: string;
      of?: string;
      value?: unknown;
      /** What operators are shown in place of `value`, where that holds callers' claims. */
      summary?: JsonObject;
      /** The caller's messages that the wait has read. A status update tells the caller so. */
      messages?: LoggedMessage[];
      error?: StoredError;
      status?: TaskStatus;
      /**
       * Replaces `status` if a question or an approval is being shown. It repeats that status, so
       * that telling the caller of the read messages does not hide the question.
       */
      standing?: TaskStatus;
    } & CallOrigin)
  /**
   * A wait has been called off. With `suspended`, a later try that asks for the same wait continues
   * it, with its deadline and its votes.
   */
  | { kind: 'withdrawn'; name: string; suspended?: true; status?: TaskStatus }
  /**
   * A wait skipped a post, such as a signal that does not fit its schema. The post stays in the
   * inbox.
   */
  | { kind: 'passed'; name: string; post: string; reason: string }
  /** The answer to the post that asked whether a vote's data fits its approval's schema. */
  | { kind: 'judged'; name: string; postedAs: string; judgement: Judgement }
  /** A wait other than a question, such as an approval, is shown in the task's status. */
  | { kind: 'paused'; name: string; status: TaskStatus }
  | SuspendedEntry
  | AnsweredEntry
  /**
   * The skill reached the answered question, and the answer passed its schema. With `unconfirmed`,
   * the question was a remote agent's, and we only know that the answer was delivered to it.
   */
  | { kind: 'accepted'; name: string; unconfirmed?: true }
  /** An answer had no effect: the agent that asked refused it, or no longer needed it. */
  | { kind: 'unused'; name: string; reason: string; refused?: boolean; status?: TaskStatus }
  /** A question's deadline passed. */
  | { kind: 'expired'; status?: TaskStatus; name: string };

/** Entries of output. Output has no name, so a replay recognises it by `key`. */
type OutputEntry =
  | ArtifactEntry
  /**
   * A progress message. It has no status while a question or an approval is shown, since it must
   * not replace that.
   */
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
