import { KeptContext } from '../../lib/kept-context.js';
import type { LogEntry, WaitRecord } from '../../log/entries.js';
import type { Outcome, StoredCall } from '../../log/stored-calls.js';
import type { Post } from '../../store/inbox.repository.js';
import type { CallPromise } from '../call-promise.js';
import type { Behaviour, Driver } from '../driver.js';
import type { WaitCall } from '../machine/calls.js';
import { failed } from '../machine/waits.js';
import type { Change } from '../run-store.js';

/** What a wait makes of its outcome: a value, or that it is still open, or that it no longer fits. */
export type Read<T> = { value: T } | 'again' | { differs: string };

type Traits = Pick<
  WaitCall,
  | 'name'
  | 'asks'
  | 'compare'
  | 'isOwn'
  | 'startsNothing'
  | 'isFailure'
  | 'pause'
  | 'judgesAnswer'
  | 'soleOn'
  | 'looksAtLatest'
  | 'looksOnce'
  | 'makesTask'
>;

/**
 * One wait. It only says what to store: the machine keeps it open over any number of runs, and closes
 * it once a change has logged an outcome under its name.
 */
export interface Wait<T> extends Traits {
  kind: string;
  /** Gives a `waiting` entry, or its outcome at once. `earlier` is given if it has been withdrawn. */
  open(earlier: StoredCall | undefined): Change | Promise<Change>;
  /**
   * These posts have come on its topic, oldest first, and it has passed over none of them. The change
   * may not be stored after all, so making it must have no effect.
   */
  receive?(posts: Post[]): Change | Promise<Change>;
  /** Its time has come. */
  expire?(): Change | Promise<Change>;
  /** The value for the skill, on the first run and on each replay. A stored error never gets here. */
  read?(outcome: Outcome): Read<T> | Promise<Read<T>>;
  /** For one with a `pause`: the entry that shows it to the caller. */
  show?(): LogEntry;
  /** Runs beside it for as long as it is open. */
  sideBranch?(): Promise<void>;
}

export function waitFor<T>(run: Driver, wait: Wait<T>): CallPromise<T> {
  // It may open in a later turn, and a child must still be made in the trace of its call.
  const context = new KeptContext();
  context.keep();
  let value: T;
  const opened = (change: Change): void => run.tell({ is: 'opened', call, change });
  const refused = (error: unknown): void => opened(failed(call, error));
  // V8 gives an object that begins with a spread a shape of its own, which slows all that reads it.
  const call: WaitCall & Behaviour<T> = {
    is: 'wait',
    scope: run.scope,
    name: wait.name,
    kind: wait.kind,
    asks: wait.asks,
    compare: wait.compare,
    isOwn: wait.isOwn,
    startsNothing: wait.startsNothing,
    isFailure: wait.isFailure,
    pause: wait.pause,
    judgesAnswer: wait.judgesAnswer,
    soleOn: wait.soleOn,
    looksAtLatest: wait.looksAtLatest,
    looksOnce: wait.looksOnce,
    makesTask: wait.makesTask,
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
        run.send({ is: 'shown', call, entry: wait.show?.() as LogEntry });
      } catch (error) {
        run.fail(error);
      }
    },
    runSideBranch() {
      const scope = call.sideBranch as NonNullable<WaitCall['sideBranch']>;
      context.run(() => run.within(scope, async () => wait.sideBranch?.())).catch(run.fail);
    },
  };
  return run.ask(call);
}

export function waiting(wait: WaitRecord): Change {
  return { entries: [{ kind: 'waiting', wait }] };
}

export function resolved(name: string, outcome: Pick<Outcome, 'value' | 'error'> = {}): Change {
  return { entries: [{ kind: 'resolved', name, ...outcome }] };
}
