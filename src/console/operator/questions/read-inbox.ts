import type { Page, TaskSummary } from '../../../admin/replies.js';
import type { OperatorApprovalView } from '../../../admin/approval-replies.js';
import type { Api } from '../../shared/api.js';
import { PAUSED } from '../parts/states.js';
import { cardKeyOf } from './card-key.js';

const MAX_LIMIT = 500;

/** A child's question is asked, and answered, on its root. */
const ASKING = { state: PAUSED.join(), root: 'true' };

export interface InboxItems {
  /** All that were shown since the screen opened, by key. */
  shown: Map<string, TaskSummary | OperatorApprovalView>;
  /** The keys of those that are known to be waiting still. */
  waiting: Set<string>;
  /** The keys of those that another task's card stands for. */
  covered: Set<string>;
  hasOlder: boolean;
}

/** Shows the latest `size` questions and approvals, and reads past them to see that those shown still wait. */
export async function readInbox(api: Api, size: number, known?: InboxItems): Promise<InboxItems> {
  const shown = new Map(known?.shown);
  // Each card may stand for two tasks.
  const wanted = 2 * (size + shown.size);
  const [paused, approvals] = await Promise.all([
    readAtLeast<TaskSummary>(api, '/tasks', ASKING, wanted),
    readAtLeast<OperatorApprovalView>(api, '/approvals', {}, size + shown.size),
  ]);
  const asking = paused.items.filter(asksCaller);
  const distinct = oncePerQuestion(asking, (task) => shown.has(cardKeyOf(task)));
  const covered = new Set(asking.filter((task) => !distinct.includes(task)).map(cardKeyOf));
  // A task that another's card stood for a moment ago gets no card of its own: the answer given on
  // that card is on its way to it.
  const tasks = distinct.filter((task) => !known?.covered.has(cardKeyOf(task)));
  tasks.forEach((task, index) => {
    const key = cardKeyOf(task);
    const before = shown.get(key) as TaskSummary | undefined;
    const isAskedAgain = before?.question?.suspensionId !== task.question?.suspensionId;
    if (before ? isAskedAgain : index < size) shown.set(key, task);
  });
  approvals.items.forEach((approval, index) => {
    if (index < size || shown.has(approval.id)) shown.set(approval.id, approval);
  });
  const waiting = new Set([...tasks.map(cardKeyOf), ...approvals.items.map(({ id }) => id)]);
  const hasMore = paused.nextCursor !== null || approvals.nextCursor !== null;
  return {
    shown,
    waiting,
    covered,
    hasOlder: hasMore || [...waiting].some((key) => !shown.has(key)),
  };
}

/** Reads pages of a list until it has `wanted` items. */
async function readAtLeast<Item>(
  api: Api,
  path: string,
  query: Record<string, string>,
  wanted: number,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let cursor: string | null = '';
  while (cursor !== null && items.length < wanted) {
    const limit = String(Math.min(MAX_LIMIT, wanted - items.length));
    const page: Page<Item> = await api.get(path, { ...query, limit, cursor });
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return { items, nextCursor: cursor };
}

/** A task that awaits a vote has its approval's card, and the tasks above it have none. */
function asksCaller({ state, question, waits }: TaskSummary): boolean {
  const isTooLarge =
    state === 'TASK_STATE_INPUT_REQUIRED' || waits.some(({ kind }) => kind === 'question');
  return question !== undefined || isTooLarge;
}

/**
 * Where an agent calls its own app as a remote one, a chain of tasks asks the same question. This
 * keeps one of each chain: the one that already has a card, or else the outermost.
 */
function oncePerQuestion(
  tasks: TaskSummary[],
  hasCard: (task: TaskSummary) => boolean,
): TaskSummary[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const innerOf = ({ waits, question }: TaskSummary): TaskSummary | undefined =>
    waits
      .map(({ kind, taskId = '' }) => (kind === 'remote' ? byId.get(taskId) : undefined))
      .find((other) => other && other.question?.prompt === question?.prompt);
  const inner = new Set(tasks.map(innerOf));
  const kept = new Set(tasks.filter(hasCard));
  for (const outermost of tasks.filter((task) => !inner.has(task))) {
    const chain = new Set([outermost]);
    // A set's loop also visits what is added during it.
    for (const task of chain) chain.add(innerOf(task) ?? task);
    if (![...chain].some(hasCard)) kept.add(outermost);
  }
  return tasks.filter((task) => kept.has(task));
}
