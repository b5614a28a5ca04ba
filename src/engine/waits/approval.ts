import { APPROVAL_RULES, NO_WAY_TO_VOTE, unknownIssuer } from '../../agents/approval-rules.js';
import { isSchema, jsonSchemaOf } from '../../agents/schema.js';
import type { ApprovalResult, RunApprovalOptions } from '../../api/approvals.js';
import type { Caller } from '../../api/caller.js';
import { TaskFailedError } from '../../api/skill-errors.js';
import {
  hasAmbiguousId,
  mostVoters,
  policyOf,
  type ApprovalPolicy,
} from '../../lib/approval-policy.js';
import { timeOrderedId } from '../../lib/ids.js';
import { MisuseError } from '../../lib/misuse-error.js';
import * as is from '../../lib/option-rules.js';
import { asJson } from '../../lib/stored-value.js';
import { asksOf, differenceIn } from '../../log/asks.js';
import { statusSaying } from '../../log/status.js';
import { expiryOf } from '../../log/stored-calls.js';
import { A2A_EXTENSIONS } from '../../protocol/extensions.js';
import { approvalTopic } from '../../store/approval.repository.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Driver } from '../driver.js';
import { outputTooLarge } from '../machine/journal.js';
import type { WaitKind } from '../machine/state.js';
import type { RunHost } from '../run-host.js';
import type { Change } from '../run-store.js';
import { judge, outlineOf, readDecision } from './approval-data.js';
import { checkDuration, timeAfter } from './deadline.js';
import { sendNotices, type ApprovalWaitDetails } from './approval-notices.js';
import { resolved, waiting, type Wait } from './wait.js';

export const APPROVAL: WaitKind = {
  noun: 'approval',
  title: 'Approval',
  onWithdrawn: ({ name, details }, how) => [
    how === 'abandoned'
      ? { type: 'withdrawApproval', name }
      : { type: 'suspendApproval', id: (details as ApprovalWaitDetails).approvalId },
  ],
};

/** A post that asks whether a vote's data fits, which the run answers with a `judged` entry. */
export interface DataToJudge {
  postedAs: string;
  data: unknown;
}

const OPTIONS = is.shape(
  { prompt: is.text },
  {
    payload: is.anything,
    schema: is.rule('a class-validator DTO or a Standard Schema', isSchema),
    expiresInMs: is.anything,
    compare: is.oneOf('payload'),
    ...APPROVAL_RULES,
  },
);

/** `run.approval`. Votes go to its row, and the one that decides it posts the result. */
export function approval(
  driver: Driver,
  requester: Caller,
  name: string,
  options: RunApprovalOptions,
): Wait<ApprovalResult> {
  checkApproval(name, options);
  const { host, log, store } = driver;
  const { prompt, schema, expiresInMs, compare } = options;
  const payload = asJson(options.payload ?? {}, `The payload of the approval "${name}"`);
  const form = schema && jsonSchemaOf(schema);
  // The schema is compared only while the approval is open. After the decision it is enough that
  // the data still fits.
  const isDecided = log.calls.get(name)?.outcome !== undefined;
  const asks = asksOf({ payload, prompt, ...(!isDecided && { schema: outlineOf(form) }) });
  const opened = (): ApprovalWaitDetails =>
    log.calls.get(name)?.wait?.details as ApprovalWaitDetails;
  const expiry = (): Change => resolved(name, { error: expiryOf('approval', name) });
  if (schema && log.waits.get(name)?.kind === 'approval') {
    host.onApproval?.(opened().approvalId, (data) => judge(schema, data));
  }

  function openAnew(): Change {
    const policy = checkedPolicy(host, requester, name, options);
    if (expiresInMs !== undefined && expiresInMs <= 0) return expiry();
    const { outputBytes } = host.limits;
    if (Buffer.byteLength(JSON.stringify(payload)) > outputBytes) throw outputTooLarge(outputBytes);
    const id = timeOrderedId();
    const now = host.clock.now();
    const createdAt = timeAfter(now, 0);
    const expiresAt = expiresInMs === undefined ? undefined : timeAfter(now, expiresInMs);
    const details: ApprovalWaitDetails = { approvalId: id, openedAt: createdAt };
    const row = { id, name, createdAt, expiresAt, policy, prompt, payload, schema: form };
    return {
      ...waiting({ name, kind: 'approval', topic: approvalTopic(id), until: expiresAt, details }),
      effects: [{ type: 'openApproval', approval: row }],
    };
  }

  /** Compares the call with the approval's row, for an approval whose `asks` are not in the log. */
  async function differenceInRow(): Promise<string | undefined> {
    const row = log.calls.get(name)?.asks ? undefined : await store.approval(opened().approvalId);
    const shown = row && {
      payload: row.payload,
      prompt: row.prompt,
      schema: outlineOf(row.schema),
    };
    return shown && differenceIn(asksOf(shown), asks, compare);
  }

  return {
    name,
    kind: 'approval',
    pause: 'notice',
    asks,
    compare,
    async open(earlier) {
      if (!earlier?.wait || earlier.closedAs !== 'suspended') return openAnew();
      // The votes so far are kept only if the approval still asks for the same thing.
      const differs = earlier.asks
        ? differenceIn(earlier.asks, asks, compare)
        : await differenceInRow();
      if (differs) return openAnew();
      const effects = [{ type: 'resumeApproval', id: opened().approvalId } as const];
      return { ...waiting(earlier.wait), effects };
    },
    show() {
      const parts = [
        { text: `Waiting for approval: ${prompt}` },
        { data: { approvalId: opened().approvalId } },
      ];
      const status = statusSaying(driver.task, 'TASK_STATE_AUTH_REQUIRED', ...parts);
      Object.assign(status.message ?? {}, { extensions: [A2A_EXTENSIONS.approval] });
      return { kind: 'paused', name, status };
    },
    sideBranch: options.notify && (() => sendNotices(driver, name, options, opened())),
    async receive([first]) {
      const { id, body } = first as Post & { body: ApprovalResult | DataToJudge };
      if (!('postedAs' in body)) return { ...decision(name, body), taken: [id] };
      const judgement = schema ? await judge(schema, body.data) : { problem: 'it takes no data' };
      return {
        entries: [{ kind: 'judged', name, postedAs: body.postedAs, judgement }],
        taken: [id],
      };
    },
    /**
     * The approval's row decides, so that the deadline never overrules a vote that was accepted in
     * time.
     */
    async expire() {
      await driver.flushed();
      const value = await store.expireApproval(opened().approvalId);
      return value ? decision(name, value) : expiry();
    },
    async read({ value }) {
      const differs = await differenceInRow();
      return differs ? { differs } : readDecision(value as ApprovalResult, schema);
    },
  };
}

function decision(name: string, value: ApprovalResult): Change {
  const { approved, votes, data } = value;
  const by = votes.filter((vote) => vote.approved === approved).map((vote) => vote.by.id);
  const summary = { approved, by, ...(data !== undefined && { data }) };
  return { entries: [{ kind: 'resolved', name, value, summary }] };
}

function checkApproval(name: string, options: RunApprovalOptions): void {
  const problem =
    OPTIONS(options, '') ?? APPROVAL_RULES.approvers(options.approvers ?? {}, 'approvers');
  if (problem) throw new MisuseError(`The approval "${name}": ${problem}.`);
  if (options.expiresInMs !== undefined)
    checkDuration(`"expiresInMs" of the approval "${name}"`, options.expiresInMs);
}

/**
 * The approval's policy. Throws if the approval could never be decided, or not by the people who
 * are meant.
 */
function checkedPolicy(
  { approvals }: RunHost,
  caller: Caller,
  name: string,
  options: RunApprovalOptions,
): ApprovalPolicy {
  const cannotOpen = (reason: string): Error =>
    new TaskFailedError(`The approval "${name}" cannot be decided: ${reason}.`);
  if (!approvals.isEnabled) throw cannotOpen(NO_WAY_TO_VOTE);
  const requester = approvals.personOf(caller);
  const { issuers } = requester;
  const misspelled = unknownIssuer(options, issuers);
  if (misspelled) throw cannotOpen(misspelled);
  const policy = policyOf(requester, options);
  if (hasAmbiguousId(policy, issuers)) {
    throw cannotOpen(
      'the requester has no issuer, and the app has several. Set approvers.issuer, to say whose ids are meant',
    );
  }
  const voters = mostVoters(policy, issuers);
  if (voters >= policy.count) return policy;
  const others = policy.allowRequester ? '' : ' other than the requester';
  throw cannotOpen(`it needs ${policy.count} to say yes, and names ${voters}${others}`);
}
