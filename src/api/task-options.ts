import type { CallerInput } from './caller.js';
import type { InTransaction } from './transactions.js';
import type { JsonObject, Part } from '../protocol/model.js';

// The options with which the app sends messages, signals, answers and votes to tasks.

/** What a message says: text, JSON for a data part, or the parts themselves. All that is given is sent. */
export type MessageContent = { text: string } | { data: unknown } | { parts: Part[] };

/** A task that the app starts itself. Only `start` takes a `transaction`. */
export type StartTaskOptions<Tx = never> = MessageContent &
  InTransaction<Tx> & {
    /** Default: the default agent. */
    agent?: string;
    /** Default: as for any message. */
    skill?: string;
    /** Who owns the task. Default: `app`, with every scope that the agent and its skills ask for. */
    caller?: CallerInput;
    contextId?: string;
    /** The same id and content give the same task. Default: a new one. */
    messageId?: string;
    metadata?: JsonObject;
  };

/** A message that the app sends to a working task, as that task's `caller`. */
export type SteerTaskOptions = MessageContent &
  Pick<StartTaskOptions, 'caller' | 'messageId' | 'metadata'>;

/** How a signal is sent. */
export interface SignalTaskOptions<Tx = never> extends InTransaction<Tx> {
  /** A second signal with the same topic and id is the same signal, even after the task's end. */
  id?: string;
}

/** An answer that the app gives for a person. */
export type AnswerTaskOptions = MessageContent & {
  /** The question that the person saw. If the task has moved on, the answer is refused. */
  suspensionId?: string;
  /** What the skill gets as `run.answeredBy`. Default: `app`. */
  by?: CallerInput;
};

/** A vote that the app gives for a person. */
export interface VoteOptions {
  approved: boolean;
  reason?: string;
  /** What a yes agrees to, where the approval has a schema. */
  data?: unknown;
  /** The person, with the scopes, and the claims for tenant and issuer, that their token would have. */
  by: CallerInput;
}
