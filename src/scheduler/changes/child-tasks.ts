import { Injectable } from '@nestjs/common';
import type { Effect } from '../../engine/run-store.js';
import { encode } from '../../log/entries.js';
import { retryEntry } from '../../log/retry.js';
import { isTerminal } from '../../protocol/task-state.js';
import { ApprovalRepository } from '../../store/approval.repository.js';
import type { Transaction } from '../../store/connection/database.js';
import type { BlockRow } from '../../store/task/block.repository.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { mayBeRetried, type TaskRow } from '../../store/task/task-row.js';
import { TaskBlocks } from './task-blocks.js';

type ChildEffect = Extract<Effect, { type: 'suspendChild' | 'resumeChild' | 'retryChild' }>;

const REASON =
  'A task above this one has failed, or the try that delegated to it has. It goes on when that ' +
  'is retried, and is canceled when that ends for good.';

/**
 * Suspends, resumes and retries child tasks, in the transaction of the parent's own write. A child
 * that is locked is waited for. None of this is left to a job, since a job that suspends a child
 * could run after the write that resumes it.
 */
@Injectable()
export class ChildTasks {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly blocks: TaskBlocks,
    private readonly approvals: ApprovalRepository,
  ) {}

  /** Carries out a write's effects on its children in their order, many children to a statement. */
  async apply(tx: Transaction, effects: Effect[]): Promise<void> {
    for (const group of groupsOf(effects.filter(isChildEffect))) {
      const ids = group.map(({ id }) => id);
      if (group[0]?.type === 'suspendChild') await this.suspend(tx, ids, ids);
      else await this.setGoing(tx, group);
    }
  }

  /** Blocks every open task below these. */
  async suspendBelow(tx: Transaction, parents: TaskRow[]): Promise<void> {
    const parentIds = parents.map(({ id }) => id);
    if (parentIds.length > 0) await this.suspend(tx, [], parentIds);
  }

  private async suspend(tx: Transaction, ids: string[], below: string[]): Promise<void> {
    const seen = new Set<string>();
    // While we waited for a task's lock it may have made more children, so look again until none is
    // new.
    for (;;) {
      const family = [...ids, ...(await this.tasks.blocks.openBelow(tx, below))];
      const fresh = family.filter((id) => !seen.has(id));
      if (fresh.length === 0) return;
      for (const id of fresh) seen.add(id);
      const open = (await this.tasks.blocks.lock(tx, fresh)).filter(
        ({ state }) => !isTerminal(state),
      );
      await this.blocks.block(tx, open, 'PARENT_FAILED', REASON);
      await this.approvals.suspendAll(tx, open);
    }
  }

  private async setGoing(tx: Transaction, effects: ChildEffect[]): Promise<void> {
    const resumed = new Set<string>();
    const retried = new Map<string, boolean>();
    for (const effect of effects) {
      if (effect.type === 'retryChild') retried.set(effect.id, effect.byOperator);
      else resumed.add(effect.id);
    }
    const children = await this.tasks.blocks.lock(tx, [...resumed, ...retried.keys()]);
    const suspended = children.filter(
      ({ id, hasBlockedRunState, blockCode }) =>
        resumed.has(id) && hasBlockedRunState && blockCode === 'PARENT_FAILED',
    );
    await this.blocks.unblock(tx, suspended);
    for (const child of children) {
      const byOperator = retried.get(child.id);
      if (byOperator !== undefined && mayBeRetried(child)) await this.retry(tx, child, byOperator);
    }
  }

  private async retry(tx: Transaction, task: BlockRow, byOperator: boolean): Promise<void> {
    const { log = [] } = (await this.tasks.reader.find('all', task.id, 'whole', tx)) ?? {};
    // The child's skill has `onCrash: 'fail'`, so only a person may decide that the interrupted
    // work runs again.
    const wasCutOff =
      log.findLast((entry) => entry.kind === 'ended')?.error?.code === 'INTERRUPTED';
    if (wasCutOff && !byOperator) return;
    const entries = [encode({ ...retryEntry(log), byStep: byOperator ? undefined : true })];
    await this.tasks.writer.writeIn(tx, [{ task, entries, next: { to: 'queue' } }]);
  }
}

function isChildEffect(effect: Effect): effect is ChildEffect {
  return ['suspendChild', 'resumeChild', 'retryChild'].includes(effect.type);
}

/**
 * Splits the effects into consecutive groups, each of which only suspends or only resumes and
 * retries.
 */
function groupsOf(effects: ChildEffect[]): ChildEffect[][] {
  const groups: ChildEffect[][] = [];
  let wasSuspending: boolean | undefined;
  for (const effect of effects) {
    const isSuspending = effect.type === 'suspendChild';
    if (isSuspending !== wasSuspending) groups.push([]);
    wasSuspending = isSuspending;
    groups.at(-1)?.push(effect);
  }
  return groups;
}
