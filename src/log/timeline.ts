import type { TokenUsage } from '../api/run-options.js';
import type { Artifact, JsonObject, Message } from '../protocol/model.js';
import { backOffOf } from './stored-calls.js';
import type { LogEntry, StoredError, WaitRecord } from './entries.js';

// What operators are shown of an entry. Each field is picked by name, so that callers' claims, and
// any field that entries gain later, are not exposed by accident.

/** Something that a task waits for. */
export interface WaitView {
  name: string;
  kind: string;
  until?: string;
  /** For a signal: its topic. */
  topic?: string;
  /** The JSON Schema of a signal's data. Only a task's detail has it. */
  schema?: JsonObject;
  /** For a delegation: the id of the child or of the remote task. */
  taskId?: string;
  /** The name of that remote task's agent, if it is declared. */
  remote?: string;
  /** For a question: its id. */
  suspensionId?: string;
  approvalId?: string;
  /** For an approval: when it was opened. */
  openedAt?: string;
  /** For the timer before a step's next try: how many have failed. */
  tries?: number;
}

export interface StepView {
  name: string;
  tries: number;
  value?: unknown;
  error?: StoredError;
}

export interface EntryDetails extends Partial<StepView> {
  message?: Message;
  /** The caller or operator who sent the message, or the operator who canceled, retried or undid. */
  by?: string;
  artifact?: Artifact;
  append?: boolean;
  remote?: string;
  remoteTaskId?: string;
  replica?: string;
  cause?: 'crash' | 'handover';
  wait?: WaitView;
  /** Why a signal was passed over, or an answer had no effect. */
  reason?: string;
  /** The signal that was passed over. */
  signalId?: string;
  /** A model gave the answer, in the name of `by`. */
  byModel?: boolean;
  /** The agent that asked refused the answer, and so asks again. */
  refused?: boolean;
  round?: number;
  usage?: TokenUsage;
  labels?: Record<string, string>;
}

export function entryDetailsOf(entry: LogEntry): EntryDetails {
  switch (entry.kind) {
    case 'opened':
      return { by: entry.caller.id, message: entry.message };
    case 'answered':
      return { name: entry.name, by: entry.by.id, byModel: entry.byModel, message: entry.message };
    case 'suspended':
      return { name: entry.suspension.name };
    case 'accepted':
    case 'expired':
    case 'withdrawn':
    case 'paused':
    case 'owed':
    case 'began':
    case 'late':
      return { name: entry.name };
    case 'waiting':
      return { name: entry.wait.name, wait: waitOf(entry.wait) };
    case 'resolved':
      return { name: entry.name, value: entry.summary ?? entry.value, error: entry.error };
    case 'passed':
      return { name: entry.name, reason: entry.reason, signalId: entry.post };
    case 'judged':
      return {
        name: entry.name,
        reason: 'problem' in entry.judgement ? entry.judgement.problem : undefined,
      };
    case 'unused':
      return { name: entry.name, reason: entry.reason, refused: entry.refused };
    case 'conversed':
      return { name: entry.name, value: entry.contextId };
    case 'labeled':
      return { labels: Object.fromEntries(entry.labels) };
    case 'raced':
      return { name: entry.name, value: entry.key };
    case 'patched':
      return { name: entry.name, value: entry.value };
    case 'used':
      return { name: entry.name, usage: entry.usage };
    case 'step':
    case 'undone':
      return stepOf(entry);
    case 'tried':
      return { ...stepOf(entry), wait: waitOf(backOffOf(entry)) };
    case 'looped':
      return { name: entry.name, value: entry.value, round: entry.round };
    case 'stumbled':
      return { tries: entry.tries, error: entry.error };
    case 'delegated':
      return { name: entry.name, remote: entry.remote, remoteTaskId: entry.handle.taskId };
    case 'artifact':
      return { artifact: entry.artifact, append: entry.append };
    case 'claimed':
      return { replica: entry.replica };
    case 'interrupted':
      return { cause: entry.cause };
    case 'ended':
    case 'blocked':
      return { error: entry.error };
    case 'retried':
      return { name: entry.from };
    default:
      return {};
  }
}

export function waitOf({ name, kind, until, details }: WaitRecord): WaitView {
  const { schema: _schema, ...shown } = details ?? {};
  return { ...shown, name, kind, until };
}

export function waitWithSchemaOf(wait: WaitRecord): WaitView {
  const text = wait.details?.schema;
  const schema = typeof text === 'string' ? (JSON.parse(text) as JsonObject) : undefined;
  return { ...waitOf(wait), schema };
}

export function stepOf({ name, tries, value, error }: StepView): StepView {
  return { name, tries, value, error };
}
