import type { Person } from './replies.js';
import type { ApprovalState } from '../api/approvals.js';
import type { JsonObject } from '../protocol/model.js';

// The requests and replies of the approvals routes. The approver's page is written against these.

export type { ApprovalState };

/** The person who is signed in, with the counts of the open approvals that they may vote on. */
export interface Approver extends Person {
  toVote: number;
  /** The open approvals on which they have voted, and which wait for others. */
  voted: number;
}

/** The body of `POST /:id`. */
export interface VoteBody {
  approved: boolean;
  reason?: string;
  /** For a yes on an approval with a schema. */
  data?: unknown;
}

export interface VoteView extends Omit<VoteBody, 'data'> {
  /** The voter's id. */
  by: string;
  at: string;
  /** An operator decided it alone. */
  override?: boolean;
}

/** All that an approver sees of a task. */
export interface ApprovalView {
  id: string;
  taskId: string;
  prompt: string;
  payload: unknown;
  /** The JSON Schema of the data that a yes must carry. */
  schema?: JsonObject;
  /** The data that the votes were given to, from the first yes on. */
  data?: unknown;
  /** The id of the caller who asked. */
  requester: string;
  createdAt: string;
  expiresAt?: string;
  /** How many different people must say yes. */
  count: number;
  state: ApprovalState;
  /** The votes that count towards `count`. */
  votes: VoteView[];
  /** The votes for other data, which no longer count: the last ten rounds, oldest first. */
  earlier?: { data: unknown; votes: VoteView[] }[];
  /** The vote of the person who made this request, if it counts. */
  myVote?: Omit<VoteView, 'by'>;
}

export interface OperatorApprovalView extends ApprovalView {
  agent: string;
  skill: string;
}
