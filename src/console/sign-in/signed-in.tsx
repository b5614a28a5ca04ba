import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Person } from '../../admin/replies.js';
import { PAGE_URL } from '../shared/addresses.js';
import { Api, ApiError } from '../shared/api.js';
import { keepFor } from '../shared/kept.js';
import { Loading } from '../shared/notices.js';
import { leaveForProvider, tokenFromProvider } from './oidc.js';
import { mustAskWho, setMustAskWho } from './remembered.js';
import { SessionContext } from './session.js';
import { SignInForm, tokenIn } from './sign-in-form.js';

/** By page, since two apps may share an origin. */
const TOKEN_KEY = `token ${PAGE_URL}`;

interface Props {
  purpose: string;
  children: ComponentChildren;
}

type State =
  | { phase: 'starting' }
  | { phase: 'out'; problem?: string }
  | { phase: 'in'; api: Api; account: Person };

/** Shows its children to a person who is signed in, and the sign-in form to anyone else. */
export function SignedIn({ purpose, children }: Props): JSX.Element {
  const [state, setState] = useState<State>({ phase: 'starting' });
  const [outage, setOutage] = useState<string>();

  function leave(problem?: string): void {
    sessionStorage.removeItem(TOKEN_KEY);
    setState({ phase: 'out', problem });
  }

  function signOut(): void {
    setMustAskWho(true);
    keepFor(undefined);
    leave();
  }

  function fail(error: Error): void {
    const { message: problem } = error;
    // The account that the provider remembers is not the one that is wanted.
    if (error instanceof ApiError && error.status === 403) setMustAskWho(true);
    if (error instanceof ApiError && error.isRefusal) leave(problem);
    // Any token is kept, so that a reload is enough once the server is back.
    else setState({ phase: 'out', problem });
  }

  async function enter(token: string | null): Promise<void> {
    if (!token) return setState({ phase: 'out' });
    const account = await new Api(token).get<Person>('/me');
    keepFor(account.id);
    sessionStorage.setItem(TOKEN_KEY, token);
    const api = new Api(token, {
      // A request that was sent before the person signed in again must not sign them out.
      onUnauthenticated(error) {
        if (sessionStorage.getItem(TOKEN_KEY) === token) fail(error);
      },
      onRead: (error) => setOutage(error?.message),
    });
    setState({ phase: 'in', api, account });
  }

  useEffect(() => {
    tokenFromProvider()
      .then((token) => {
        if (token) setMustAskWho(false);
        return enter(token ?? sessionStorage.getItem(TOKEN_KEY));
      })
      .catch(fail);
  }, []);

  if (state.phase === 'starting') return <Loading />;
  if (state.phase === 'out') {
    return (
      <SignInForm
        purpose={purpose}
        problem={state.problem}
        onProvider={() => leaveForProvider(mustAskWho()).catch(fail)}
        onPaste={(pasted) => Promise.resolve(pasted).then(tokenIn).then(enter).catch(fail)}
      />
    );
  }
  const session = { ...state, outage, signOut };
  return <SessionContext.Provider value={session}>{children}</SessionContext.Provider>;
}
