import { isDeepStrictEqual } from 'node:util';
import type { ApprovalResult, Vote } from '../api/approvals.js';

// An approval stores its votes in one list, oldest first. A yes that brings new data has that data,
// and begins a round. The votes after it were given to that data, and only the last round counts.

/** How many rounds before the last are kept for people to look at. The audit has every vote. */
const EARLIER_ROUNDS = 10;

export interface StoredVote extends Vote {
  /** On the first vote of a round. */
  data?: unknown;
  /**
   * The data as the voter sent it, if the schema changed it. A repeated vote is recognised by this.
   */
  sent?: unknown;
}

/** The votes for one value of the data. An approval with no schema has one round, with no data. */
interface Round {
  data?: unknown;
  votes: StoredVote[];
}

/** The rounds, oldest first. */
export function roundsOf(votes: StoredVote[]): Round[] {
  const rounds: Round[] = [];
  for (const vote of votes) {
    const round = vote.data === undefined && rounds.at(-1);
    if (round) round.votes.push(vote);
    else rounds.push({ data: vote.data, votes: [vote] });
  }
  return rounds;
}

/** The votes that count, and the data that they were given to. */
export function lastRound(votes: StoredVote[]): Round {
  return roundsOf(votes).at(-1) ?? { votes: [] };
}

/** The list with one more vote, which joins the last round unless its `data` is other than that round's. */
export function withVote(votes: StoredVote[], vote: StoredVote): StoredVote[] {
  const { data, ...joining } = vote;
  if (data === undefined || isSameJson(data, lastRound(votes).data)) return [...votes, joining];
  const kept = roundsOf(votes).slice(-EARLIER_ROUNDS);
  return [...kept.flatMap((round) => round.votes), vote];
}

/** The votes that count, as a skill and the app are given them. */
export function countedVotes(votes: StoredVote[]): Vote[] {
  return lastRound(votes).votes.map(({ data: _data, sent: _sent, ...vote }) => vote);
}

/** A decision as it is posted and logged. Its data is JSON, which the schema has yet to read. */
export function resultOf(approved: boolean, votes: StoredVote[]): ApprovalResult {
  const { data } = lastRound(votes);
  return { approved, votes: countedVotes(votes), ...(approved && data !== undefined && { data }) };
}

/** Whether two parsed JSON values are the same, in any order of keys. */
export function isSameJson(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(one, other);
}
