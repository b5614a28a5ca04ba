import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Person } from '../../admin/replies.js';
import type { Api } from '../shared/api.js';

/** A person who is signed in. `Account` is what the page learned of them when it let them in. */
export interface Session<Account = Person> {
  api: Api;
  account: Account;
  /** Why the server cannot be read just now. */
  outage?: string;
  signOut: () => void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

/** For any component below `SignedIn`. */
export function useSession<Account = Person>(): Session<Account> {
  return useContext(SessionContext) as Session<Account>;
}
