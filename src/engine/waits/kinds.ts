import { CHILD } from '../delegation/child.js';
import { REMOTE } from '../delegation/remote.js';
import type { WaitKind } from '../machine/state.js';
import { APPROVAL } from './approval.js';
import { MESSAGE, MESSAGES } from './message.js';
import { QUESTION } from './question.js';
import { SIGNAL } from './signal.js';
import { TIMER } from './timer.js';

/** Every kind of wait, by the name that is stored for it. */
export const WAIT_KINDS: Record<string, WaitKind> = {
  question: QUESTION,
  timer: TIMER,
  signal: SIGNAL,
  message: MESSAGE,
  messages: MESSAGES,
  child: CHILD,
  remote: REMOTE,
  approval: APPROVAL,
};
