import { fill, h, onSubmit } from './dom.js';
import { brand, failure, labeled } from './widgets.js';

/** `enter` rejects, saying why, if the token is of no use. */
export function showSignIn(enter: (token: string) => Promise<void>, problem?: unknown): void {
  const input = h('input', { type: 'password', required: true, autocomplete: 'off' });
  const messages = h('div', { hidden: !problem }, !!problem && failure(problem));
  const form = h(
    'form',
    'card stack sign-in',
    h('h1', {}, brand()),
    h('p', 'muted', 'Paste a token with the admin scope. It stays in this tab until you sign out.'),
    labeled('Token', input),
    messages,
    h('button', 'primary', 'Sign in'),
  );
  onSubmit(form, async () => {
    try {
      await enter(tokenIn(input.value));
    } catch (error) {
      fill(messages, failure(error)).hidden = false;
      input.select();
    }
  });
  document.title = 'A2A console';
  fill(document.body, h('main', {}, form));
  input.focus();
}

/** A token is often copied with its header, its quotes, or a terminal's line breaks. */
function tokenIn(pasted: string): string {
  const token = pasted.replace(/^[\s"']*(authorization:\s*)?(bearer\s+)?|["'\s]/gi, '');
  if (/^[!-~]+$/.test(token)) return token;
  throw new Error('That is not a token: it is empty, or has characters that no token has.');
}
