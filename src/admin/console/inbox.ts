import type { Page, TaskSummary } from '../replies.js';
import type { ViewContext } from './api.js';
import { button, fill, h, repeat } from './dom.js';
import { questionCard } from './question.js';
import { statsStrip, WAITING } from './stats.js';
import { empty, failure, heading, loading, stateBadge, taskLink } from './widgets.js';

const PATH = `tasks?limit=25&state=${WAITING.join()}`;

/**
 * The waiting questions. New ones join at the end and answered ones stay, so that no card moves
 * under a pointer that is about to approve another.
 */
export function inbox(context: ViewContext): HTMLElement {
  const shown = new Set<string>();
  const cards = h('div', { class: 'stack', hidden: true });
  const status = h('div', {}, loading());
  const more = button('Show older questions', '', () => load(older));
  let older: string | undefined;
  more.hidden = true;

  async function load(cursor?: string): Promise<void> {
    try {
      const page = await context.api.get<Page<TaskSummary>>(`${PATH}&cursor=${cursor ?? ''}`);
      const fresh = page.items.filter((task) => !shown.has(keyOf(task)));
      for (const task of fresh) shown.add(keyOf(task));
      cards.append(...fresh.map((task) => questionCard(context, task, headerOf(task))));
      // A page that is all new may have more behind it.
      if (cursor || fresh.length === page.items.length) older = page.nextCursor ?? undefined;
      more.hidden = !older;
      cards.hidden = shown.size === 0;
      const hint = 'When a task asks for an approval or an answer, it appears here.';
      fill(status, cards.hidden && empty('Nothing is waiting', hint));
    } catch (error) {
      fill(
        status,
        failure(error, () => load(cursor)),
      );
    }
  }

  void repeat(2000, context.signal, load);
  const title = h('div', {}, heading('Inbox'), h('p', 'muted', 'Tasks that wait for an answer.'));
  return h('div', 'stack', title, statsStrip(context), cards, status, h('div', 'row', more));
}

function headerOf({ id, agent, skill, state }: TaskSummary): HTMLElement {
  return h('div', 'row', stateBadge(state), h('strong', {}, `${agent} / ${skill}`), taskLink(id));
}

/** A question that is asked again, after an answer that was refused, keeps its id. */
function keyOf({ id, question, updatedAt }: TaskSummary): string {
  return question?.suspensionId ?? `${id} ${updatedAt}`;
}
