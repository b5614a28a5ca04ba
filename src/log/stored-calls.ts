import { derivedId } from '../lib/ids.js';
import type { Packed } from '../lib/stored-value.js';
import type {
  AnsweredEntry,
  Asks,
  LoggedMessage,
  CallOrigin,
  ScopePath,
  StoredError,
  SuspendedEntry,
  WaitRecord,
} from './entries.js';

/** How a step, a wait, a race, a round or a patch came out. */
export interface Outcome extends Packed {
  /** The position of its entry in the log. A skill is given its outcomes in this order. */
  position: number;
  error?: StoredError;
  /** For a failed step: the calls inside it that led to the failure. A retry forgets them too. */
  causes?: string[];
  /** For a race: the outcomes that its losers had logged, and not yet been given. */
  unseen?: string[];
  /** For a loop: the round that gave the outcome, and whether that was the last. */
  round?: number;
  isDone?: boolean;
  /** The caller's messages that a wait has read. */
  messages?: LoggedMessage[];
  /** For a question: the answer. It is checked against the schema each time that it is read. */
  answer?: AnsweredEntry;
  verdict?: 'accepted' | 'unused';
}

/** A task that a call has made, of this app or remote. */
export interface DelegatedTask {
  name: string;
  taskId: string;
  isChild: boolean;
  /** The other task's end is in our log. */
  isOver: boolean;
  /**
   * We canceled the other task, and a retry now needs it after all. If it turns out to have been
   * canceled, the delegation makes a new task.
   */
  wasStopped: boolean;
}

/** All that a log says of one named call. */
export interface StoredCall {
  name: string;
  /** `step`, `race`, `loop`, or a kind of wait. */
  kind?: string;
  scope?: ScopePath;
  asks?: Asks;
  /** The position of the call's first entry in the log. */
  position: number;
  /** A replay need not reach the call. */
  isOptional: boolean;
  /**
   * The call is optional only until these calls, which an operator has replaced, have outcomes
   * again.
   */
  dueAfter?: StoredCall[];
  /** This call is in the `dueAfter` of other calls. */
  hasFollowers?: boolean;
  /** An operator has accepted that the code asks for something else under this name. */
  isTrusted?: boolean;
  outcome?: Outcome;
  /**
   * The outcome that a retry forgot. An undo run needs it, to follow the path that the skill took
   * then.
   */
  forgotten?: Pick<StoredCall, 'kind' | 'outcome'>;

  /**
   * The wait as it was last opened. It stays after a withdrawal, so that a later try can continue
   * it.
   */
  wait?: WaitRecord;
  /** How that wait was closed without an outcome. It must be opened again before it can get one. */
  closedAs?: 'abandoned' | 'suspended' | 'replaced';
  /** For a question: the entry that last showed it. */
  asked?: SuspendedEntry;
  delegation?: DelegatedTask;
  /** For a delegation whose task failed: who has asked for it to be tried again. */
  retriedBy?: 'operator' | 'step';

  /**
   * For a step: how many tries have failed, and the position in the log at which the present one
   * began.
   */
  tries: number;
  triedAt: number;
  /** When the step's present try times out, if that has been logged. */
  deadline?: string;
  /** How often the step has failed for good. Each retry by an operator can add one. */
  failures: number;
}

/**
 * The key of the branch that runs beside a wait, such as an approval's reminders. A replay need not
 * reach the calls in it, so a deploy may change them freely.
 */
export const SIDE_BRANCH = '@beside';

const NONE: ReadonlySet<StoredCall> = new Set();

/** A log's calls, by their names and by the scopes that they are in. */
export class StoredCalls {
  private readonly byName = new Map<string, StoredCall>();
  private readonly byScope = new Map<string, Set<StoredCall>>();

  get(name: string): StoredCall | undefined {
    return this.byName.get(name);
  }

  all(): Iterable<StoredCall> {
    return this.byName.values();
  }

  /** The calls at any depth inside the step, the race or the loop of this name. */
  inside(name: string): ReadonlySet<StoredCall> {
    return this.byScope.get(name) ?? NONE;
  }

  /**
   * Finds or adds the call that the entry at this position is about, and makes it required again.
   */
  touch(name: string, kind: string | undefined, origin: CallOrigin, position: number): StoredCall {
    let call = this.byName.get(name);
    if (!call) {
      call = { name, position, isOptional: false, tries: 0, triedAt: 0, failures: 0 };
      this.byName.set(name, call);
    }
    if (call.isOptional) call.position = position;
    call.isOptional = false;
    call.dueAfter &&= undefined;
    call.kind = kind ?? call.kind;
    call.asks = origin.asks ?? call.asks;
    if (origin.scope) this.place(call, origin.scope);
    return call;
  }

  delete(call: StoredCall): void {
    this.unlist(call);
    this.byName.delete(call.name);
    this.byScope.delete(call.name);
  }

  /**
   * Files a call under each scope around it. A step or a loop logs nothing when it begins, so the
   * path of a call inside it may be the first that the log says of it. It is then added here.
   */
  private place(call: StoredCall, scope: ScopePath): void {
    this.unlist(call);
    call.scope = scope;
    scope.forEach(([name, part], depth) => {
      this.byScope.set(name, (this.byScope.get(name) ?? new Set<StoredCall>()).add(call));
      const around = this.byName.get(name);
      if (typeof part === 'string' || (around?.scope && !around.isOptional)) return;
      const kind = part === undefined ? 'step' : 'loop';
      this.touch(name, kind, { scope: scope.slice(0, depth) }, call.position);
    });
  }

  private unlist(call: StoredCall): void {
    for (const [name] of call.scope ?? []) this.byScope.get(name)?.delete(call);
  }
}

/** Whether the call was made at any depth inside the scope with this path. */
export function isWithin({ scope = [] }: StoredCall, path: ScopePath): boolean {
  const [name, part] = path.at(-1) ?? [];
  return name === undefined || scope.some(([one, key]) => one === name && key === part);
}

/** Whether the call is a question that has an answer which has not been accepted or refused yet. */
export function awaitsVerdict(call: StoredCall | undefined): boolean {
  return call?.outcome?.answer !== undefined && call.outcome.verdict === undefined;
}

/** The timer before a step's next try, which has the step's own name. */
export function backOffOf(tried: { name: string; tries: number; until: string }): WaitRecord {
  return { name: tried.name, kind: 'timer', until: tried.until, details: { tries: tried.tries } };
}

/** Patches and undos are stored under prefixed names, apart from those of steps and waits. */
export const patchName = (name: string): string => `@patch:${name}`;
export const undoName = (step: string): string => `@undo:${step}`;

/**
 * The key of a transaction's receipt. Before a transaction's failure is logged, its key is closed
 * so that nothing can commit under it. A retry therefore needs a new key, which `failures` gives
 * it.
 */
export function receiptKey(taskId: string, name: string, call: StoredCall | undefined): string {
  return derivedId(taskId, name, 'receipt', call?.failures ?? 0);
}

const EXPIRIES = {
  question: ['question', 'answer'],
  signal: ['wait', 'signal'],
  message: ['wait', 'message'],
  approval: ['approval', 'decision'],
};

export function expiryOf(kind: keyof typeof EXPIRIES, name: string): StoredError {
  const [subject, lacking] = EXPIRIES[kind];
  const message = `The ${subject} "${name}" expired with no ${lacking}.`;
  return { name: 'SuspensionExpiredError', kind: 'failed', message };
}
