import { SIGN_IN } from './oidc.js';

// After a sign-out the provider still remembers the person, and would sign them in again unasked.
// Its memory is the whole browser's, so this mark is too: it holds for other tabs and both pages.

const KEY = `signed out ${SIGN_IN?.clientId}`;

/** Whether the provider must ask who is there. */
export function mustAskWho(): boolean {
  return localStorage.getItem(KEY) !== null;
}

export function setMustAskWho(must: boolean): void {
  if (must) localStorage.setItem(KEY, 'true');
  else localStorage.removeItem(KEY);
}
