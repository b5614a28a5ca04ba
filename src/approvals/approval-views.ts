import { Injectable } from '@nestjs/common';
import { personViewOf } from '../admin/person.js';
import type { Page } from '../admin/replies.js';
import { DEFAULT_PAGE_SIZE } from '../admin/requests/paging.js';
import type { Vote } from '../api/approvals.js';
import type { Caller } from '../api/caller.js';
import {
  isSamePerson,
  keysOfVoter,
  mayVote,
  personOf,
  voterOf,
  type Voter,
} from '../lib/approval-policy.js';
import { A2AConfig } from '../lib/config.js';
import { lastRound, roundsOf } from '../lib/vote-rounds.js';
import {
  ApprovalRepository,
  type ApprovalBrief,
  type ApprovalFilter,
  type StoredApproval,
} from '../store/approval.repository.js';
import { ApprovalVotes } from '../tasks/approval-votes.js';
import type {
  ApprovalView,
  Approver,
  OperatorApprovalView,
  VoteView,
} from '../admin/approval-replies.js';
import type {
  AdminApprovalsQuery,
  ApprovalsQuery,
  OwnApprovalsQuery,
} from '../admin/requests/approval-requests.dto.js';

const BATCH = 501;

/** A page ends early once it is this large. */
const PAGE_BYTES = 8 * 1024 * 1024;

/** Approvals as approvers and operators see them. */
@Injectable()
export class ApprovalViews {
  constructor(
    private readonly approvals: ApprovalRepository,
    private readonly votes: ApprovalVotes,
    private readonly config: A2AConfig,
  ) {}

  /**
   * An approval as a voter sees it. Each field is picked by name, so that nobody's claims or scopes
   * reach the reply.
   */
  forVoter(approval: StoredApproval, viewer: Caller): ApprovalView {
    const { id, taskId, prompt, payload, schema, requester, createdAt, expiresAt } = approval;
    const mine = this.votes.voteOf(viewer, approval);
    const earlier = roundsOf(approval.votes).map(({ data, votes }) => ({
      data,
      votes: votes.map(voteOf),
    }));
    const last = earlier.pop();
    return {
      id,
      taskId,
      prompt,
      payload,
      schema,
      data: last?.data,
      requester,
      createdAt,
      expiresAt,
      count: approval.policy.count,
      state: approval.state,
      votes: last?.votes ?? [],
      earlier: earlier.length > 0 ? earlier : undefined,
      myVote: mine && { approved: mine.approved, reason: mine.reason, at: mine.at },
    };
  }

  forOperator(approval: StoredApproval, operator: Caller): OperatorApprovalView {
    return { ...this.forVoter(approval, operator), agent: approval.agent, skill: approval.skill };
  }

  /** The open approvals that this person may vote on. */
  async listForVoter(voter: Caller, query: OwnApprovalsQuery): Promise<Page<ApprovalView>> {
    const person = voterOf(voter, this.config);
    const keys = keysOfVoter(person);
    const page = await this.page(
      query,
      { keys },
      (brief) =>
        mayVote(brief.policy, person, brief.ageMs) &&
        (query.voted === undefined || query.voted === this.hasVoted(person, brief)),
    );
    return { ...page, items: page.items.map((approval) => this.forVoter(approval, voter)) };
  }

  async approver(voter: Caller): Promise<Approver> {
    const person = voterOf(voter, this.config);
    const counts = { toVote: 0, voted: 0 };
    for await (const brief of this.briefs({ keys: keysOfVoter(person) })) {
      if (!mayVote(brief.policy, person, brief.ageMs)) continue;
      counts[this.hasVoted(person, brief) ? 'voted' : 'toVote']++;
    }
    return { ...personViewOf(voter), ...counts };
  }

  /** Every open approval, or all that one task has had. */
  async listForOperator(
    operator: Caller,
    query: AdminApprovalsQuery,
  ): Promise<Page<OperatorApprovalView>> {
    const page = await this.page(query, { taskId: query.taskId }, () => true);
    return { ...page, items: page.items.map((approval) => this.forOperator(approval, operator)) };
  }

  private hasVoted(voter: Voter, { votes }: ApprovalBrief): boolean {
    return lastRound(votes).votes.some(({ by }) => isSamePerson(personOf(by, this.config), voter));
  }

  private async page(
    { limit = DEFAULT_PAGE_SIZE, cursor }: ApprovalsQuery,
    filter: ApprovalFilter,
    isShown: (brief: ApprovalBrief) => boolean,
  ): Promise<Page<StoredApproval>> {
    const ids: string[] = [];
    let bytes = 0;
    let nextCursor: string | null = null;
    for await (const brief of this.briefs(filter, cursor)) {
      if (!isShown(brief)) continue;
      if (ids.length === limit || bytes > PAGE_BYTES) {
        nextCursor = ids.at(-1) as string;
        break;
      }
      ids.push(brief.id);
      bytes += brief.bytes;
    }
    return { items: await this.approvals.find(ids), nextCursor };
  }

  private async *briefs(filter: ApprovalFilter, cursor?: string): AsyncGenerator<ApprovalBrief> {
    for (let before = cursor; ;) {
      const batch = await this.approvals.briefs(filter, BATCH, before);
      yield* batch;
      if (batch.length < BATCH) return;
      before = batch.at(-1)?.id;
    }
  }
}

function voteOf({ by, approved, reason, at, override }: Vote): VoteView {
  return { by: by.id, approved, reason, at, override };
}
