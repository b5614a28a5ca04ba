import type { BulkResult, FailureGroup, PausedSkill } from '../api/repair.js';
import type { TaskUsage } from '../api/task-list.js';
import type { AgentCard } from '../protocol/card.js';
import type { Task, TaskState } from '../protocol/model.js';
import type { MessageReceipt } from '../protocol/receipts.js';
import type { BlockCode, BlockedEntry, LogEntry, StoredError } from '../log/entries.js';
import type { Undo } from '../log/replay.js';
import type { QuestionView, Work } from '../log/task-summary.js';
import type { EntryDetails, WaitView } from '../log/timeline.js';
import type { AuditAction } from '../store/audit.repository.js';
import type { KeyUse } from '../store/encryption/keys-in-use.js';

// The replies of the admin routes. The console is written against these, and the build makes the
// schemas of the OpenAPI document from them: see `openapi/reply-types.ts`.

export type { BulkResult, FailureGroup, KeyUse, PausedSkill, QuestionView, WaitView };

export interface Page<Item> {
  items: Item[];
  /** `null` on the last page. */
  nextCursor: string | null;
}

export interface ErrorReply {
  statusCode: number;
  /** It is a list if several things are wrong with the request. */
  message: string | string[];
  error: string;
  /** For an answer or a vote's data that did not fit its schema: which, and what the schema found wrong. */
  refused?: { subject: 'answer' | 'data'; problems: string };
}

/** Who is signed in. */
export interface Person {
  id: string;
  /** From the token, if it has a name or an address. */
  name?: string;
}

export interface Operator extends Person {
  /** False with only the read-only scope, and on a read-only replica. */
  canAct: boolean;
  /** The replica has `readOnly`. */
  readOnly?: true;
}

export interface AgentView {
  id: string;
  name: string;
  skills: {
    id: string;
    name: string;
    description: string;
    scopes: string[];
    paused?: PausedSkill;
  }[];
  signing: { signed: boolean; keyIds: string[] };
  /** Its A2A 1.0 AgentCard. */
  card: object;
}

export interface RemoteView {
  name: string;
  /** Whether the card could be fetched, and passes every check that the remote is set up with. */
  usable: boolean;
  /** Whether a signature of the card was checked, and is good. */
  verified: boolean;
  signed?: boolean;
  card?: AgentCard;
  error?: string;
}

/** Why a task is in the queue. */
export interface QueueView {
  since: string;
  /** It waits for a replica with a free slot, for its skill's limit, for an earlier task, or for its skill to be resumed. */
  reason: 'replica' | 'concurrency' | 'rate' | 'order' | 'paused';
  /** The id of that earlier task. */
  behind?: string;
}

/** Why a task is blocked. */
export interface BlockView {
  code: BlockCode;
  message: string;
  since: string;
  calls?: BlockedEntry['calls'];
}

/** Why a question is asked again. */
export interface RefusalView {
  /** What was wrong with the last answer. */
  reason: string;
  /** The question's prompt, without that reason before it. */
  prompt: string;
}

export interface TaskSummary {
  id: string;
  contextId: string;
  agent: string;
  skill: string;
  callerId: string;
  tenant?: string;
  labels: Record<string, string>;
  parentId?: string;
  state: TaskState;
  createdAt: string;
  updatedAt: string;
  /**
   * What the task waits for. A list has this only for a sleeping task, and has its first ten waits
   * and the first of each other kind.
   */
  waits: WaitView[];
  queued?: QueueView;
  /**
   * Why the task is blocked. This stays while the task is tried again, until a run has got past the
   * cause.
   */
  blocked?: BlockView;
  /** `owed` undos will run if the task fails or is canceled, and `due` ones are running. */
  undo?: 'owed' | 'due' | 'done' | 'failed';
  question?: QuestionView;
  refusal?: RefusalView;
  error?: StoredError;
  /** Why its question or its error cannot be shown, if its key is missing. */
  decryptionError?: string;
}

export interface TaskDetail extends TaskSummary, Work, Task {
  /**
   * The task that delegated to this one, and the delegation's name. A child's questions are
   * answered on `rootId`.
   */
  parent?: { id: string; name: string; rootId: string };
  childCount: number;
  usage?: TaskUsage;
  /**
   * Whether it can be sent a signal: it has not ended, or it has failed and would keep the signal
   * for a retry.
   */
  takesSignals: boolean;
  /** Its skill had `messages` when it began. */
  takesMessages?: true;
  /** What became of each message that its caller sent while it worked, oldest first. */
  metadata?: { messages: MessageReceipt[] };
  /** Why an operator cannot retry this failed or blocked task. */
  whyNotRetried?: string;
  /** In the order in which they run, which is the newest step's first. */
  undos: Undo[];
  /**
   * The name of the question whose answer reached a remote agent, which has not said whether it
   * accepts it.
   */
  unconfirmedAnswer?: string;
}

export interface EventView extends EntryDetails {
  seq: number;
  at: string;
  /** `delivered` is an answer that a remote agent has, and whose verdict is not known. */
  kind: LogEntry['kind'] | 'delivered';
  state?: TaskState;
  /** The block's code, on a `blocked` event. Its message for operators is in `reason`. */
  code?: BlockCode;
  /** The caller's messages that a `resolved` event read, or that an `ended` one left unread. */
  messages?: MessageReceipt[];
  /** Why the last answer was refused, on a `suspended` event that asks a question again. */
  refusal?: RefusalView;
}

/** What became of an operator's signal. The reply has it as `signal`, beside the task. */
export interface SentSignal {
  /**
   * `corrected` means that it replaced a signal with the same id which did not fit a schema.
   * `repeated` means that it was dropped as a duplicate.
   */
  outcome: 'stored' | 'corrected' | 'repeated';
  /** Its id among the task's signals, unless it was dropped. */
  id?: string;
}

/** A signal that no wait has taken. */
export interface SignalView {
  id: string;
  topic: string;
  at: string;
  /** It did not fit the schema of a wait. */
  passedOver: boolean;
  bytes: number;
  /** Left out if it is large. */
  data?: unknown;
}

export type PauseReply = Partial<PausedSkill> & { agent: string; skill: string; paused: boolean };

export interface Stats {
  tasks: Partial<Record<TaskState, number>>;
  agents: { agent: string; state: TaskState; count: number }[];
  backlog: {
    count: number;
    skills: { agent: string; skill: string; count: number; since: Date }[];
  };
  oldestQuestion: TaskSummary | null;
  deliveries: { pending: number; dead: number };
  /**
   * The deliveries that are dead, have had a try that failed, or are for a listener that no running
   * replica has.
   */
  failingDeliveries: number;
  /** How many of those are events for listeners, and not webhooks. */
  failingEvents: number;
  /** Tasks whose undos are running, and tasks with an undo that failed. */
  undos: { due: number; failed: number };
  /**
   * How many of the paused tasks are children. Their topmost parents show the same pause, and so
   * are counted too.
   */
  pausedChildren: number;
  blocked: {
    count: number;
    skills: { agent: string; skill: string; code: BlockCode; count: number }[];
  };
  pausedSkills: PausedSkill[];
  /** The option and the order of the keys are those of the replica that answers. */
  encryption: { encryptsContent: boolean; keys: KeyUse[] };
}

export interface DeliveryView {
  id: string;
  taskId: string;
  agent: string;
  skill: string;
  callerId: string;
  tenant: string | null;
  /** The id of the webhook's config, or `null` for a listener's event. */
  configId: string | null;
  /** The origin of a webhook's receiver. */
  url: string | null;
  /** The id of the listener, where it is an event and no webhook. */
  listener: string | null;
  /** The body is the task as it stood at this event. */
  seq: number;
  /** The state that it tells the receiver of. */
  taskState: TaskState;
  state: 'pending' | 'delivered' | 'dead';
  attempts: number;
  lastError: string | null;
  createdAt: string;
  attemptedAt: string | null;
}

/** A method with `@OnTaskEvent`, on any replica. Its filter is that of the replica that started last. */
export interface ListenerView {
  id: string;
  agent: string | null;
  skill: string | null;
  states: TaskState[] | null;
  /** The running replicas that call it. */
  replicas: number;
  /** The events that it is owed. */
  pending: number;
  /** The events that were given up. */
  dead: number;
}

export interface ForgottenListener {
  id: string;
  /** The events that it never got. */
  dropped: number;
}

export interface ResendResult extends Omit<BulkResult, 'taskIds'> {
  deliveryIds: string[];
}

export interface AuditView {
  id: string;
  at: string;
  actor: string;
  action: AuditAction;
  taskId: string | null;
  details: Record<string, unknown>;
}
