import { Logger } from '@nestjs/common';
import type { ApprovalNotice, RunApprovalOptions } from '../../api/approvals.js';
import { backoffDelay, type Backoff } from '../../client/backoff.js';
import { step } from '../calls/step.js';
import type { Driver } from '../driver.js';
import { timer } from './timer.js';
import { waitFor } from './wait.js';

/** What the log has of an open approval. The rest is in its row. */
export type ApprovalWaitDetails = { approvalId: string; openedAt: string };

interface Due extends Pick<ApprovalNotice, 'reason' | 'approvers'> {
  afterMs: number;
}

/**
 * The back-off for a `notify` that threw. It has no upper limit, so a year of failures adds only
 * some forty tries to the task's log.
 */
const BACKOFF: Backoff = { firstMs: 1000, factor: 1.5 };

const logger = new Logger('A2AApprovals');

/** Calls an approval's `notify` at each of its times. The names of the calls are part of the stored format. */
export async function sendNotices(
  driver: Driver,
  name: string,
  options: RunApprovalOptions,
  { approvalId: id, openedAt }: ApprovalWaitDetails,
): Promise<void> {
  // One at a time, so that notices which are due together are sent in their order.
  let lastCheck: Promise<unknown> = Promise.resolve();
  const checkInTurn = (): Promise<boolean> => {
    const check = lastCheck.then(() => isOpen(driver, id));
    lastCheck = check.catch(() => {});
    return check;
  };
  for (const { reason, approvers, afterMs } of scheduleOf(options)) {
    // The key includes the end of the approval's id, since a retry may open a new approval under
    // the same name.
    const key = `${reason}${reason === 'reminder' ? `:${afterMs}` : ''}:${id.slice(-8)}`;
    const at = new Date(Math.ceil(Date.parse(openedAt) + afterMs));
    if (afterMs > 0)
      await waitFor(driver, { ...timer(driver, `${name}:@until:${key}`, at), isInternal: true });
    // Not awaited, so that a notice which keeps failing delays no later one.
    step(driver, {
      name: `${name}:notify:${key}`,
      isInternal: true,
      isDispensable: true,
      retryInMs: (_error, tries) => Math.round(backoffDelay(BACKOFF, tries - 1)),
      async work({ idempotencyKey, signal }) {
        if (!(await checkInTurn())) return {};
        const url = driver.host.approvals.urlOf(id);
        try {
          await options.notify?.({ id, url, reason, approvers, idempotencyKey, signal });
        } catch (error) {
          logger.warn(`notify ('${reason}') of the approval ${id} failed: ${String(error)}`);
          throw error;
        }
        return {};
      },
    }).catch(() => {});
  }
}

async function isOpen(driver: Driver, approvalId: string): Promise<boolean> {
  // The link works only once the approval's row is committed.
  if (!(await driver.flushed())) throw new Error('The run was stopped before the notice was sent.');
  return (await driver.store.approval(approvalId))?.state === 'open';
}

function scheduleOf(options: RunApprovalOptions): Due[] {
  const { approvers, remindAfterMs = [], escalate, expiresInMs = Infinity } = options;
  const all: Due[] = [
    { reason: 'opened', approvers, afterMs: 0 },
    ...[...new Set(remindAfterMs)].map((afterMs): Due => ({
      reason: 'reminder',
      approvers,
      afterMs,
    })),
    ...(escalate ? [{ reason: 'escalated' as const, ...escalate }] : []),
  ];
  return all.filter(({ afterMs }) => afterMs < expiresInMs).sort((a, b) => a.afterMs - b.afterMs);
}
