import { Injectable } from '@nestjs/common';
import type { ApprovalState, Vote } from '../api/approvals.js';
import type { Caller } from '../api/caller.js';
import {
  isBarredRequester,
  isSamePerson,
  mayVote,
  personOf,
  voterOf,
  type Voter,
} from '../lib/approval-policy.js';
import { Clock } from '../lib/clock.js';
import { A2AConfig } from '../lib/config.js';
import { isUuid } from '../lib/ids.js';
import { meter } from '../lib/telemetry.js';
import { unavailable } from '../lib/unavailable.js';
import { isSameJson, lastRound, resultOf, withVote, type StoredVote } from '../lib/vote-rounds.js';
import { statusOf } from '../log/entries.js';
import { snapshotOf } from '../log/snapshot.js';
import { A2AError } from '../protocol/errors.js';
import { approvalIdOf } from '../protocol/extensions.js';
import { compact } from '../protocol/json.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import {
  ApprovalRepository,
  approvalTopic,
  type StoredApproval,
} from '../store/approval.repository.js';
import { AuditRepository } from '../store/audit.repository.js';
import { Database, type Transaction } from '../store/connection/database.js';
import { InboxRepository } from '../store/inbox.repository.js';
import type { StoredTask } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { TaskWatcher } from './events/task-watcher.js';
import { VoteData } from './vote-data.js';

const MAX_REASON_LENGTH = 2000;

/**
 * How long a vote waits for the task to take the decision. It is short, since a chat app wants its
 * reply within a few seconds.
 */
const TAKE_MS = 1500;

/** A vote as it is given. */
export type Ballot = Omit<Vote, 'at'> & { data?: unknown };

/** The rules of voting, for every way in. */
@Injectable()
export class ApprovalVotes {
  private readonly counter = meter().createCounter('a2a.approvals.votes', {
    unit: '{vote}',
    description: 'Votes and overrides, by how they left their approval.',
  });

  constructor(
    private readonly database: Database,
    private readonly approvals: ApprovalRepository,
    private readonly inbox: InboxRepository,
    private readonly audit: AuditRepository,
    private readonly tasks: TaskRepository,
    private readonly watcher: TaskWatcher,
    private readonly data: VoteData,
    private readonly clock: Clock,
    private readonly config: A2AConfig,
  ) {}

  /**
   * Reads an approval. It is not found for a voter who may not vote on it. For an operator, give no
   * voter.
   */
  async read(id: string, voter?: Caller): Promise<StoredApproval> {
    const [approval] = await this.approvals.find([approvalId(id)]);
    return seenBy(voter && voterOf(voter, this.config), approval);
  }

  /** Resolves to the approval as the vote left it. The same vote again changes nothing. */
  async cast(
    id: string,
    given: Ballot,
    source?: Pick<Voter, 'isNamedByApp'>,
  ): Promise<StoredApproval> {
    const ballot = checked(given);
    const voter = { ...voterOf(ballot.by, this.config), ...source };
    const sent = given.data === undefined ? undefined : this.data.read(given.data);
    const first = await this.count(id, voter, ballot, { sent });
    if (first.isDone) return first.approval;
    // The data is checked with no lock held, since that runs the skill's code. The rules are then
    // applied again.
    const judged = await this.data.judge(first.approval, sent);
    const second = await this.count(id, voter, ballot, { sent, ...judged });
    if (second.isDone) return second.approval;
    throw unavailable('The vote was not counted, since the task was busy. Vote again.');
  }

  /** Waits briefly until the task no longer shows an approval that has been decided. */
  async taken({ id, taskId, state }: StoredApproval): Promise<void> {
    const task = state !== 'open' && (await this.tasks.reader.find('all', taskId, 'messages'));
    if (!task || approvalIdOf(snapshotOf(task).status) !== id) return;
    await this.watcher.until(task, statusOf, TAKE_MS);
  }

  /** Whether the task's status names an approval whose decision its run has yet to take. */
  async isShowingDecided(task: StoredTask): Promise<boolean> {
    if (task.state !== 'TASK_STATE_AUTH_REQUIRED') return false;
    const id = approvalIdOf(snapshotOf(task, 0).status);
    // A remote agent's approval may have any id.
    const [approval] = id && isUuid(id) ? await this.approvals.find([id]) : [];
    return approval?.state === 'approved' || approval?.state === 'declined';
  }

  /**
   * This person's vote in the present round, under any spelling of their id. With `override`, only
   * an override.
   */
  voteOf(caller: Caller, { votes }: StoredApproval, override?: boolean): Vote | undefined {
    const person = personOf(caller, this.config);
    return lastRound(votes).votes.findLast(
      (vote) =>
        (!override || vote.override) && isSamePerson(personOf(vote.by, this.config), person),
    );
  }

  /**
   * Applies the rules of voting under the approval's lock. `isDone` is false if the vote's data
   * must first be checked against the schema.
   */
  private count(
    id: string,
    voter: Voter,
    ballot: Omit<Ballot, 'data'>,
    { sent, data }: Pick<StoredVote, 'sent' | 'data'>,
  ): Promise<{ approval: StoredApproval; isDone: boolean }> {
    const { by, approved, override } = ballot;
    return this.database.transaction(async (tx) => {
      const locked = await this.approvals.lock(tx, approvalId(id));
      const approval = seenBy(override ? undefined : voter, locked);
      if (isBarredRequester(approval.policy, voter)) {
        throw new A2AError('PERMISSION_DENIED', 'The requester cannot decide their own approval.');
      }
      const hasData = takesData(approval, approved, sent);
      const earlier: StoredVote | undefined = this.voteOf(by, approval, override);
      const isAgreed =
        !hasData ||
        isSameJson(data === undefined ? sent : data, lastRound(approval.votes).data) ||
        isSameJson(sent, earlier?.sent);
      if (earlier?.approved === approved && isAgreed) return { approval, isDone: true };
      if (approval.state !== 'open' || (earlier && !hasData)) {
        throw new A2AError('UNSUPPORTED_OPERATION', whyRefused(approval, earlier));
      }
      if (hasData && data === undefined) return { approval, isDone: false };
      const at = new Date(this.clock.now()).toISOString();
      const vote = { ...ballot, at, ...(hasData && { data }) };
      const stored = hasData && !isSameJson(sent, data) ? { ...vote, sent } : vote;
      return { approval: await this.add(tx, approval, stored), isDone: true };
    });
  }

  private async add(
    tx: Transaction,
    before: StoredApproval,
    vote: StoredVote,
  ): Promise<StoredApproval> {
    const { id, taskId, name, agent, skill, policy } = before;
    const { by, approved, override = false } = vote;
    const votes = withVote(before.votes, vote);
    const counted = lastRound(votes).votes.length;
    const restarted = counted === 1 && before.votes.length > 0;
    const isEnough = override || counted >= policy.count;
    const state: ApprovalState = approved ? (isEnough ? 'approved' : 'open') : 'declined';
    const approval = { ...before, votes, state };
    await this.approvals.saveVotes(tx, approval);
    if (state !== 'open') {
      const body = JSON.stringify(resultOf(approved, votes));
      await this.inbox.post(tx, { taskId, topic: approvalTopic(id), body });
    }

    const { issuer, tenant } = personOf(by, this.config);
    const details = compact({
      approvalId: id,
      name,
      approved,
      votedAt: vote.at,
      state,
      restarted: restarted || undefined,
      issuer,
      tenant,
    });
    const action = override ? 'approval.override' : 'approval.vote';
    await this.audit.record(tx, [{ actor: by.id, action, taskId, details }]);
    tx.afterCommit(() =>
      this.counter.add(1, {
        'a2a.agent': agent,
        'a2a.skill': skill,
        'a2a.approval.state': state,
        'a2a.approval.override': override,
        'a2a.approval.restarted': restarted,
      }),
    );
    return approval;
  }
}

function seenBy(voter: Voter | undefined, approval: StoredApproval | undefined): StoredApproval {
  if (approval && (!voter || mayVote(approval.policy, voter, approval.ageMs))) return approval;
  throw notFound();
}

function approvalId(given: string): string {
  const id = String(given).trim().toLowerCase();
  if (isUuid(id)) return id;
  throw notFound();
}

function notFound(): A2AError {
  return new A2AError('TASK_NOT_FOUND', 'Approval not found.');
}

function checked({ by: { id, scopes, claims }, approved, reason, override }: Ballot): Ballot {
  if (typeof approved !== 'boolean') throw invalidParams('approved', 'must be true or false');
  const text: unknown = reason ?? '';
  if (typeof text !== 'string' || text.length > MAX_REASON_LENGTH) {
    throw invalidParams('reason', `must be text of up to ${MAX_REASON_LENGTH} characters`);
  }
  const by = { id, scopes, claims };
  return compact({ by, approved, reason: text.trim() ? text : undefined, override });
}

/**
 * Whether the vote is a yes that carries data. Throws if data is missing or not allowed. A no needs
 * none, and any that a form sends with it is ignored.
 */
function takesData({ schema }: StoredApproval, approved: boolean, sent: unknown): boolean {
  if (!schema && sent != null)
    throw invalidParams('data', 'is not taken: this approval has no schema');
  if (!schema || !approved) return false;
  if (sent !== undefined) return true;
  throw invalidParams('data', "is required with a yes, as this approval's schema describes it");
}

function whyRefused(approval: StoredApproval, earlier: Vote | undefined): string {
  const { state } = approval;
  const { votes } = lastRound(approval.votes);
  if (state === 'expired') return 'The approval expired before it was decided.';
  if (state === 'withdrawn') return 'The approval was withdrawn, and needs no decision.';
  if (state === 'open')
    return `${earlier?.by.id} has already approved, and a vote cannot be changed.`;
  const last = votes.at(-1) as Vote;
  const deciders = state === 'declined' || last.override ? [last] : votes;
  const names = deciders.map(({ by }) => by.id).join(' and ');
  return `It was already ${state} by ${names}${last.override ? ", as an operator's override" : ''}.`;
}
