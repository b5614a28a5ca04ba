import type { Person } from '../admin/replies.js';
import type { ApprovalState } from '../api/approvals.js';

// The requests and replies of the approvals routes. The approver's page is written against these.

export type { ApprovalState };

/** The person who is signed in, with the counts of the open approvals that they may vote on. */
export interface Approver extends Person {
  toVote: number;
  /** These have their vote, and wait for others. */
  voted: number;
}

/** The body of `POST /:id`. */
export interface VoteBody {
  approved: boolean;
  reason?: string;
}

export interface VoteView extends VoteBody {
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
  /** The id of the caller who asked. */
  requester: string;
  createdAt: string;
  expiresAt?: string;
  /** How many different people must say yes. */
  count: number;
  state: ApprovalState;
  votes: VoteView[];
  /** The vote of the person who made this request. */
  myVote?: Omit<VoteView, 'by'>;
}

export interface OperatorApprovalView extends ApprovalView {
  agent: string;
  skill: string;
}
