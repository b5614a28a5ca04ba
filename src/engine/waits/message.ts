import type { NextMessageOptions } from '../../api/run-options.js';
import { asStored } from '../../lib/as-stored.js';
import type { LoggedMessage, PostedMessage } from '../../log/entries.js';
import { MESSAGE_TOPIC } from '../../log/messages.js';
import { expiryOf, type Outcome } from '../../log/stored-calls.js';
import type { Message } from '../../protocol/model.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Driver } from '../driver.js';
import type { WaitKind } from '../machine/state.js';
import type { Change } from '../run-store.js';
import { checkDuration, deadlineFor, timeAfter } from './deadline.js';
import { resolved, waiting, type Wait } from './wait.js';

export const MESSAGE: WaitKind = { noun: 'wait for a message', title: 'Message' };
export const MESSAGES: WaitKind = { noun: 'look for messages', title: 'Unread messages' };

/** `run.nextMessage`. */
export function nextMessage(
  driver: Driver,
  name: string,
  { expiresInMs }: NextMessageOptions,
  isChild: boolean,
): Wait<Message> {
  if (expiresInMs !== undefined) checkDuration(`"expiresInMs" of the wait "${name}"`, expiresInMs);
  return {
    name,
    kind: 'message',
    startsNothing: true,
    exclusiveTopic: MESSAGE_TOPIC,
    whyEndless:
      isChild && expiresInMs === undefined
        ? `The wait "${name}" would never end, because this task is a child, and nobody can send a child a message. Ask with run.suspend(), which is passed up to the caller, or give the wait an expiresInMs.`
        : undefined,
    open(earlier) {
      const until = deadlineFor(driver.host.clock.now(), expiresInMs, earlier);
      return waiting({ name, kind: 'message', topic: MESSAGE_TOPIC, until });
    },
    receive: (posts) => reading(name, posts.slice(0, 1)),
    expire: () => resolved(name, { error: expiryOf('message', name) }),
    read: (outcome) => ({ value: messagesOf(outcome)[0] as Message }),
  };
}

/** `run.takeMessages`: a wait that is due as it opens, and takes whatever is there. */
export function takeMessages(driver: Driver, name: string): Wait<Message[]> {
  return {
    name,
    kind: 'messages',
    startsNothing: true,
    drainsInbox: true,
    open() {
      const until = timeAfter(Math.floor(driver.host.clock.now()), 0);
      return waiting({ name, kind: 'messages', topic: MESSAGE_TOPIC, until });
    },
    receive: (posts) => reading(name, posts),
    expire: () => resolved(name),
    read: (outcome) => ({ value: messagesOf(outcome) }),
  };
}

function reading(name: string, posts: Post[]): Change {
  const messages = posts.map(({ body }): LoggedMessage => {
    const { message, postedAs } = body as PostedMessage;
    return { message, postedAs };
  });
  return { entries: [{ kind: 'resolved', name, messages }], taken: posts.map(({ id }) => id) };
}

/** Copies, since the skill may change what it is given, and replies are made from the originals. */
function messagesOf({ messages = [] }: Outcome): Message[] {
  return messages.map(({ message }) => asStored(message));
}
