import type { Page, TaskSummary } from '../replies.js';
import type { ViewContext } from './api.js';
import { button, fill, h, onSubmit } from './dom.js';
import { statsStrip, WAITING } from './stats.js';
import {
  empty,
  failure,
  heading,
  labeled,
  loading,
  relativeTime,
  stateBadge,
  STATES,
  taskLink,
} from './widgets.js';

const COLUMNS = ['Task', 'State', 'Agent / skill', 'Caller', 'Question or error', 'Updated'];
const TEXT_FILTERS = { agent: 'Agent', skill: 'Skill', caller: 'Caller', contextId: 'Context' };

/** Every caller's tasks. The filter is in the address, so a view can be linked to. */
export function taskList(context: ViewContext, initial: URLSearchParams): HTMLElement {
  const rows = h('tbody');
  const head = h('tr', {}, ...COLUMNS.map((name) => h('th', { scope: 'col' }, name)));
  const table = h('div', 'card table', h('table', {}, h('thead', {}, head), rows));
  const footer = h('div');
  let latest = 0;

  async function load(filter: URLSearchParams, cursor = ''): Promise<void> {
    const turn = ++latest;
    if (!cursor) fill(rows);
    table.hidden = !cursor;
    fill(footer, loading());
    try {
      const page = await context.api.get<Page<TaskSummary>>(`tasks?${filter}&cursor=${cursor}`);
      if (turn !== latest) return;
      const added = page.items.map(rowOf);
      rows.append(...added);
      if (cursor) added[0]?.querySelector('a')?.focus();
      table.hidden = !rows.hasChildNodes();
      const hint =
        filter.size > 0 ? 'No task matches this filter.' : 'No agent has been called yet.';
      const next = page.nextCursor;
      const more = next && button('Show more', '', () => load(filter, next));
      fill(footer, table.hidden ? empty('No tasks', hint) : more);
    } catch (error) {
      const again = (): unknown => load(filter, cursor);
      if (turn === latest) fill(footer, failure(error, again));
    }
  }

  void load(initial);
  const form = filterForm(initial, (filter) => {
    history.replaceState(null, '', `#/tasks?${filter}`);
    void load(filter);
  });
  const title = h(
    'div',
    {},
    heading('Tasks'),
    h('p', 'muted', 'Of every caller, the latest first.'),
  );
  return h('div', 'stack', title, statsStrip(context), form, table, footer);
}

function filterForm(
  initial: URLSearchParams,
  apply: (filter: URLSearchParams) => void,
): HTMLElement {
  const choices = [
    ['', 'Any'],
    [WAITING.join(), 'Waiting'],
    ...Object.entries(STATES).map(([value, [label]]) => [value, label]),
  ];
  const options = choices.map(([value, label]) =>
    h('option', { value, selected: value === initial.get('state') }, label),
  );
  const state = h('select', { name: 'state' }, ...options);
  const input = (name: string, type: string): HTMLElement =>
    h('input', { name, type, value: initial.get(name) ?? '' });
  const form = h(
    'form',
    { class: 'filters', role: 'search' },
    labeled('State', state),
    ...Object.entries(TEXT_FILTERS).map(([name, label]) => labeled(label, input(name, 'text'))),
    labeled('Since (UTC)', input('since', 'date')),
    h('button', {}, 'Filter'),
  );
  state.addEventListener('change', () => form.requestSubmit());
  return onSubmit(form, () => {
    const given = [...new FormData(form)].filter(([, value]) => value !== '');
    apply(new URLSearchParams(given as [string, string][]));
  });
}

function rowOf(task: TaskSummary): HTMLElement {
  const note = task.question?.prompt ?? task.error?.message;
  const skill = `${task.agent} / ${task.skill}`;
  return h(
    'tr',
    {},
    h('td', {}, taskLink(task.id)),
    h('td', {}, stateBadge(task.state)),
    h('td', { title: skill }, skill),
    h('td', { title: task.callerId }, task.callerId),
    h('td', { class: 'muted', title: note }, note),
    h('td', 'muted', relativeTime(task.updatedAt)),
  );
}
