import { KeptContext } from '../../lib/kept-context.js';
import type { LogEntry, WaitRecord } from '../../log/entries.js';
import type { Outcome, StoredCall } from '../../log/stored-calls.js';
import type { Post } from '../../store/inbox.repository.js';
import type { CallPromise } from '../call-promise.js';
import type { Behaviour, Driver } from '../driver.js';
import type { WaitCall } from '../machine/calls.js';
import { failed } from '../machine/waits.js';
import type { Change } from '../run-store.js';

/**
 * The result of reading a wait's outcome: the skill's value, `again` if the wait is still open, or
 * how the outcome differs from what the code now expects.
 */
export type Read<T> = { value: T } | 'again' | { differs: string };

type Traits = Pick<
  WaitCall,
  | 'name'
  | 'asks'
  | 'compare'
  | 'isInternal'
  | 'startsNothing'
  | 'isFailure'
  | 'pause'
  | 'judgesAnswer'
  | 'exclusiveTopic'
  | 'arrivesWithLatestPost'
  | 'drainsInbox'
  | 'makesTask'
  | 'whyEndless'
>;

/**
 * One wait. It only says what to store: the machine keeps it open over any number of runs, and closes
 * it once a change has logged an outcome under its name.
 */
export interface Wait<T> extends Traits {
  kind: string;
  /**
   * Gives a `waiting` entry, or the wait's outcome if it has one at once. `earlier` is the stored
   * call, if the wait was opened before and then withdrawn.
   */
  open(earlier: StoredCall | undefined): Change | Promise<Change>;
  /**
   * Says what to log for the posts on the wait's topic that it has not skipped, oldest first. The
   * change may be thrown away, as when another branch wins the race, so this must have no side
   * effect.
   */
  receive?(posts: Post[]): Change | Promise<Change>;
  /** Says what to log when the wait comes due. */
  expire?(): Change | Promise<Change>;
  /** The value for the skill, on the first run and on each replay. A stored error never gets here. */
  read?(outcome: Outcome): Read<T> | Promise<Read<T>>;
  /** For a wait with a `pause`: the entry that shows it to the caller. */
  show?(): LogEntry;
  /** Code that runs beside the wait for as long as that is open. */
  sideBranch?(): Promise<void>;
}

export function waitFor<T>(driver: Driver, wait: Wait<T>): CallPromise<T> {
  // The wait may open in a later turn. It keeps the call's async context, so that a child is made
  // in the call's trace.
  const context = new KeptContext();
  context.keep();
  let value: T;
  const opened = (change: Change): void => driver.tell({ is: 'opened', call, change });
  const refused = (error: unknown): void => opened(failed(call, error));
  // The fields are copied one by one. V8 gives an object that begins with a spread a hidden class
  // of its own, which slows all the code that reads it.
  const call: WaitCall & Behaviour<T> = {
    is: 'wait',
    scope: driver.scope,
    name: wait.name,
    kind: wait.kind,
    asks: wait.asks,
    compare: wait.compare,
    isInternal: wait.isInternal,
    startsNothing: wait.startsNothing,
    isFailure: wait.isFailure,
    pause: wait.pause,
    judgesAnswer: wait.judgesAnswer,
    exclusiveTopic: wait.exclusiveTopic,
    arrivesWithLatestPost: wait.arrivesWithLatestPost,
    drainsInbox: wait.drainsInbox,
    makesTask: wait.makesTask,
    whyEndless: wait.whyEndless,
    isRead: wait.read !== undefined,
    hasSideBranch: wait.sideBranch !== undefined,
    open(earlier) {
      try {
        const change = context.run(() => wait.open(earlier));
        if ('then' in change) change.then(opened, refused);
        else opened(change);
      } catch (error) {
        refused(error);
      }
    },
    consult: (posts) =>
      (posts ? wait.receive?.(posts) : wait.expire?.()) as Change | Promise<Change>,
    async read(outcome) {
      const read = (await wait.read?.(outcome as Outcome)) as Read<T>;
      if (read === 'again' || 'differs' in read) return read;
      ({ value } = read);
      return 'fits';
    },
    valueFor: () => value,
    show() {
      try {
        driver.send({ is: 'shown', call, entry: wait.show?.() as LogEntry });
      } catch (error) {
        driver.fail(error);
      }
    },
    runSideBranch() {
      const scope = call.sideBranch as NonNullable<WaitCall['sideBranch']>;
      context.run(() => driver.within(scope, async () => wait.sideBranch?.())).catch(driver.fail);
    },
  };
  return driver.ask(call);
}

export function waiting(wait: WaitRecord): Change {
  return { entries: [{ kind: 'waiting', wait }] };
}

export function resolved(name: string, outcome: Pick<Outcome, 'value' | 'error'> = {}): Change {
  return { entries: [{ kind: 'resolved', name, ...outcome }] };
}
