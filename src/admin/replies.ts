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
  /** A list where several things are wrong with the request. */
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
  /** In a list, only while the task sleeps: the first ten, and the first of each other kind. */
  waits: WaitView[];
  queued?: QueueView;
  /** It stays while the task is tried again, until a run has got past the cause. */
  blocked?: BlockView;
  /** Its undos are `owed` if it should fail or be canceled, `due` while they run, or over. */
  undo?: 'owed' | 'due' | 'done' | 'failed';
  question?: QuestionView;
  refusal?: RefusalView;
  error?: StoredError;
  /** Why its question or its error cannot be shown, if its key is missing. */
  decryptionError?: string;
}

export interface TaskDetail extends TaskSummary, Work, Task {
  /** `name` is the delegation's. The questions of a child are answered on its root. */
  parent?: { id: string; name: string; rootId: string };
  childCount: number;
  usage?: TaskUsage;
  /** It has not ended, or has failed and keeps them for a retry. */
  takesSignals: boolean;
  /** Its skill had `messages` when it began. */
  takesMessages?: true;
  /** What became of each message that its caller sent while it worked, oldest first. */
  metadata?: { messages: MessageReceipt[] };
  /** For a failed or a blocked task that an operator cannot retry. */
  whyNotRetried?: string;
  /** In the order in which they run, which is the newest step's first. */
  undos: Undo[];
  /** The question whose answer, the latest one, is only known to have reached a remote agent. */
  unconfirmedAnswer?: string;
}

export interface EventView extends EntryDetails {
  seq: number;
  at: string;
  /** `delivered` is an answer that a remote agent has, and whose verdict is not known. */
  kind: LogEntry['kind'] | 'delivered';
  state?: TaskState;
  /** Of a `blocked` event, whose message for operators is its `reason`. */
  code?: BlockCode;
  /** The caller's messages that a `resolved` event read, or that an `ended` one left unread. */
  messages?: MessageReceipt[];
  /** Of a `suspended` event that asks again. */
  refusal?: RefusalView;
}

/** What became of an operator's signal. The reply has it as `signal`, beside the task. */
export interface SentSignal {
  /** `corrected` took the place of one with its id that was passed over. `repeated` was dropped. */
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
  /** Those that are dead, or pending after a try that failed or for a listener that no replica calls. */
  failingDeliveries: number;
  /** How many of those are events for listeners, and not webhooks. */
  failingEvents: number;
  /** Tasks whose undos are running, and tasks with an undo that failed. */
  undos: { due: number; failed: number };
  /** The paused tasks that are children, whose roots show the same pause. */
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
  /** Of a webhook. */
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
