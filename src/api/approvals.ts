import type { Caller } from './caller.js';
import type { StepContext } from './run-options.js';
import type { Schema } from './skill-run.js';

/** Who may vote: those who have all the `scopes`, and those named in `ids`. Give at least one. */
export interface Approvers {
  scopes?: string[];
  ids?: string[];
  /**
   * The tenant that they must belong to. Default: the requester's, or none if the requester has
   * none.
   */
  tenant?: string;
  /**
   * The issuer of their tokens, where the app takes several. Default: the requester's for `ids`,
   * and any for `scopes`.
   */
  issuer?: string;
}

/** What `notify` is told. */
export interface ApprovalNotice extends Pick<StepContext, 'idempotencyKey' | 'signal'> {
  id: string;
  /** The approval on the approver's page. It is no credential: whoever follows it signs in. */
  url: string;
  reason: 'opened' | 'reminder' | 'escalated';
  /**
   * Whom to tell: the approvers of `escalate` for `'escalated'`, and otherwise the approval's own.
   */
  approvers: Approvers;
}

/** Who decides an approval, and how they hear of it. Times count from when it opens. */
export interface ApprovalRules {
  approvers: Approvers;
  /** How many different people must say yes. Default 1. */
  count?: number;
  /** Whether the requester may be one of them. Default false. */
  allowRequester?: boolean;
  /** `notify` is called again at each of these times. */
  remindAfterMs?: number[];
  /** From then on these people may vote too. */
  escalate?: { afterMs: number; approvers: Approvers };
  /** Tells the approvers. Each call is a step, whose failure does not fail the task. */
  notify?(notice: ApprovalNotice): unknown;
}

/** The options of `run.approval`. */
export interface RunApprovalOptions<Data = unknown> extends ApprovalRules {
  prompt: string;
  /** JSON for the approvers, who see nothing else of the task but who asked and when. */
  payload?: unknown;
  /**
   * A yes must carry `data` that fits this, such as a changed amount. The page shows it as a form
   * that is filled from the payload. `count` people must agree on the same data.
   */
  schema?: Schema<Data>;
  /** After this long with no decision, the call throws a `SuspensionExpiredError`. */
  expiresInMs?: number;
  /**
   * A vote counts only for the prompt, the payload and the form that were shown, and a replay
   * that has others blocks the task. With `'payload'` the prompt may be reworded.
   */
  compare?: 'payload';
}

/** One person's vote. */
export interface Vote {
  by: Caller;
  approved: boolean;
  reason?: string;
  /** An ISO time. */
  at: string;
  /** An operator decided it alone, through the admin API. */
  override?: boolean;
}

/** How an approval was decided. */
export interface ApprovalResult {
  approved: boolean;
  /**
   * The votes that count, oldest first. A yes to data that was later replaced is not among them.
   */
  votes: Vote[];
  /** What was agreed on, if it has a schema and was approved. */
  data?: unknown;
}

/** How an approval with a schema was decided. Check `approved`, and `data` is there. */
export type ApprovalResultWithData<Data> = ApprovalResult &
  ({ approved: true; data: Data } | { approved: false; data?: undefined });

/** An approval is `withdrawn` when it loses a race, or its task ends first. */
export type ApprovalState = 'open' | 'approved' | 'declined' | 'expired' | 'withdrawn';

/** How an approval stands after a vote. */
export interface ApprovalStatus {
  id: string;
  taskId: string;
  state: ApprovalState;
  /** How many different people must say yes. */
  count: number;
  /** The votes that count towards `count`. */
  votes: Vote[];
  /** For one with a schema: the data that those votes were given to, as JSON. */
  data?: unknown;
}
