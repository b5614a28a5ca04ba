import type { ApprovalRules, Approvers } from '../api/approvals.js';
import type { Caller } from '../api/caller.js';
import type { A2AConfig } from './config.js';
import { derivedId } from './ids.js';
import type { Issuers } from './issuers.js';

/** A caller, in the one spelling by which people are compared. */
interface PersonId {
  id: string;
  issuer?: string;
  tenant?: string;
}

/**
 * Someone who asks for an approval or votes on one. `issuers` is needed to tell them from people
 * with the same id at another issuer.
 */
export interface Person extends PersonId {
  issuers: Issuers;
}

export interface Voter extends Person {
  scopes: string[];
  /**
   * The app's own code gave the vote. If it named no issuer, the voter counts as being of the
   * issuer that the approval asks for.
   */
  isNamedByApp?: boolean;
}

/** People who may vote, from `afterMs` after the approval opened. */
interface Audience {
  scopes: string[];
  ids: string[];
  tenant?: string;
  /** Set only if the approval names an issuer. */
  issuer?: string;
  afterMs: number;
}

/**
 * Who may decide an approval. The policy is stored with the approval, so a deploy changes none that
 * is open. An issuer in it may have become an alias since, so issuers are normalized each time that
 * they are compared.
 */
export interface ApprovalPolicy {
  requester: PersonId;
  allowRequester: boolean;
  count: number;
  audiences: Audience[];
}

export function personOf(caller: Caller, config: A2AConfig): Person {
  const { issuers } = config;
  const issuer = issuers.plain(caller.claims.iss);
  return { id: plainId(caller.id), issuer, tenant: config.tenantOf(caller), issuers };
}

export function voterOf(caller: Caller, config: A2AConfig): Voter {
  return { ...personOf(caller, config), scopes: caller.scopes };
}

/**
 * Whether two are the same person. A missing issuer matches any. Otherwise someone could vote once
 * with a token, and again through code that names no issuer.
 */
export function isSamePerson(person: Person, other: PersonId): boolean {
  const issuersAgree = mayBeSame(person.issuer, person.issuers.plain(other.issuer));
  return person.id === other.id && person.tenant === other.tenant && issuersAgree;
}

export function policyOf({ issuers, ...requester }: Person, rules: ApprovalRules): ApprovalPolicy {
  const { approvers, escalate, count = 1, allowRequester = false } = rules;
  const audience = (given: Approvers, afterMs: number): Audience => ({
    scopes: given.scopes ?? [],
    ids: [...new Set(given.ids?.map(plainId))],
    tenant: given.tenant === undefined ? requester.tenant : String(given.tenant).trim(),
    issuer: issuers.plain(given.issuer),
    afterMs,
  });
  const later = escalate ? [audience(escalate.approvers, escalate.afterMs)] : [];
  return { requester, allowRequester, count, audiences: [audience(approvers, 0), ...later] };
}

export function isBarredRequester(policy: ApprovalPolicy, person: Person): boolean {
  return !policy.allowRequester && isSamePerson(person, policy.requester);
}

/** Whether this person may vote on an approval that has been open for `ageMs`. */
export function mayVote(policy: ApprovalPolicy, voter: Voter, ageMs: number): boolean {
  const includes = ({ scopes, ids, tenant, issuer, afterMs }: Audience): boolean => {
    if (tenant !== voter.tenant || afterMs > Math.max(ageMs, 0)) return false;
    if (issuer && !isOfIssuer(voter, issuer)) return false;
    if (scopes.length > 0 && scopes.every((one) => voter.scopes.includes(one))) return true;
    return ids.includes(voter.id) && (Boolean(issuer) || sharesIds(voter, policy.requester));
  };
  return !isBarredRequester(policy, voter) && policy.audiences.some(includes);
}

/** Whether an id means the same person to the voter's issuer as to the requester's. */
function sharesIds(voter: Voter, requester: PersonId): boolean {
  const { issuers } = voter;
  if (issuers.listed.length > 1) return isOfIssuer(voter, requester.issuer);
  // The app's own `verify` or guard lists no issuers, and may still give several.
  return issuers.listed.length === 1 || mayBeSame(voter.issuer, issuers.plain(requester.issuer));
}

function isOfIssuer({ issuer, issuers, isNamedByApp }: Voter, wanted?: string): boolean {
  return issuer === issuers.plain(wanted) || (!issuer && Boolean(isNamedByApp));
}

function mayBeSame(issuer: string | undefined, other: string | undefined): boolean {
  return !issuer || !other || issuer === other;
}

/**
 * Whether the policy lists an id that could belong to any of several issuers. That is so if neither
 * the policy nor the requester names one.
 */
export function hasAmbiguousId(
  { requester, audiences }: ApprovalPolicy,
  issuers: Issuers,
): boolean {
  if (requester.issuer || issuers.listed.length < 2) return false;
  const keyIds = issuers.keyIds.map(plainId);
  return audiences.some(({ ids, issuer }) => !issuer && ids.some((id) => !keyIds.includes(id)));
}

/** How many people could ever vote. If the policy names scopes, there is no limit. */
export function mostVoters(policy: ApprovalPolicy, issuers: Issuers): number {
  if (policy.audiences.some(({ scopes }) => scopes.length > 0)) return Infinity;
  const named = policy.audiences.flatMap(({ ids, tenant, issuer = policy.requester.issuer }) =>
    ids.map((id) => ({ id, tenant, issuer })),
  );
  const voters = named.filter((one) => !isBarredRequester(policy, { ...one, issuers }));
  return new Set(voters.map((one) => JSON.stringify(one))).size;
}

/** What an approval is indexed under. Everyone who may vote has one of these among `keysOfVoter`. */
export function keysOfPolicy({ audiences }: ApprovalPolicy): string[] {
  return audiences.flatMap(({ tenant, ids, scopes }) => keysOf(tenant, ids, scopes.slice(0, 1)));
}

export function keysOfVoter({ id, tenant, scopes }: Voter): string[] {
  return keysOf(tenant, [id], scopes);
}

function keysOf(tenant: string | undefined, ids: string[], scopes: string[]): string[] {
  return [
    ...ids.map((id) => derivedId(tenant, 'id', id)),
    ...scopes.map((scope) => derivedId(tenant, 'scope', scope)),
  ];
}

/** Going through upper case folds the letters that have two lower-case forms, such as "ß" and "ss". */
function plainId(id: string | number): string {
  const folded = String(id).normalize('NFKC').toLowerCase().toUpperCase().toLowerCase();
  return folded.normalize('NFKC').trim();
}
