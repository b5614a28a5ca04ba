import type { Operator } from '../replies.js';
import { Api, type ViewContext } from './api.js';
import { button, fill, h } from './dom.js';
import { inbox } from './inbox.js';
import { showSignIn } from './sign-in.js';
import { taskList } from './task-list.js';
import { taskPage } from './task-page.js';
import { brand, loading, refreshTimes } from './widgets.js';

/** By path, since two apps may share an origin. */
const TOKEN_KEY = `token ${new URL('.', import.meta.url).pathname}`;

let leaving = new AbortController();

async function enter(token: string): Promise<void> {
  const operator = await new Api(token).get<Operator>('me');
  sessionStorage.setItem(TOKEN_KEY, token);
  const api = new Api(token, signOut);
  const main = h('main');
  const links = [h('a', { href: '#/' }, 'Inbox'), h('a', { href: '#/tasks' }, 'Tasks')];
  fill(document.body, topBar(operator, links), main);

  const show = (): void => {
    leaving.abort();
    leaving = new AbortController();
    const { title, view } = route({ api, canAct: operator.canAct, signal: leaving.signal });
    const section = location.hash.startsWith('#/tasks') ? 1 : 0;
    links.forEach((link, index) => (link.ariaCurrent = index === section ? 'page' : null));
    document.title = `${title} · A2A console`;
    fill(main, view).querySelector('h1')?.focus();
  };
  window.onhashchange = show;
  show();
}

function signOut(problem?: unknown): void {
  leaving.abort();
  window.onhashchange = null;
  sessionStorage.removeItem(TOKEN_KEY);
  showSignIn(enter, problem);
}

function route(context: ViewContext): { title: string; view: HTMLElement } {
  const [, list, id, query] = /^#\/(tasks)(?:\/([\w-]+))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  if (id) return { title: 'Task', view: taskPage(context, id) };
  if (list) return { title: 'Tasks', view: taskList(context, new URLSearchParams(query)) };
  return { title: 'Inbox', view: inbox(context) };
}

function topBar({ id, canAct }: Operator, links: HTMLElement[]): HTMLElement {
  const content = [
    brand(),
    h('nav', {}, ...links),
    !canAct && h('span', 'badge grey', 'Read-only'),
    h('span', {}, id),
    button('Sign out', 'quiet', () => signOut()),
  ];
  return h('header', 'bar', h('div', {}, ...content));
}

setInterval(refreshTimes, 20_000);

const kept = sessionStorage.getItem(TOKEN_KEY);
if (kept) {
  fill(document.body, loading());
  // The token is kept, so that a reload is enough once the server is back.
  enter(kept).catch((error: unknown) => showSignIn(enter, error));
} else {
  showSignIn(enter);
}
