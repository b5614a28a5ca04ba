import { derivedId } from '../lib/ids.js';
import type { Packed } from '../lib/stored-value.js';
import type {
  AnsweredEntry,
  Asks,
  LoggedMessage,
  Origin,
  ScopePath,
  StoredError,
  SuspendedEntry,
  WaitRecord,
} from './entries.js';

/** How a step, a wait, a race, a round or a patch came out. */
export interface Outcome extends Packed {
  /** Its place among the entries, which is the order in which a skill gets outcomes. */
  position: number;
  error?: StoredError;
  /** A step's: the inner failures that a retry forgets along with this one. */
  causes?: string[];
  /** A race's: what its losers had logged, and not yet been given. */
  unseen?: string[];
  /** A loop's: the round that gave it, and whether that was the last. */
  round?: number;
  isDone?: boolean;
  /** The caller's messages that a wait has read. */
  messages?: LoggedMessage[];
  /** A question's. It is checked against the schema each time that it is read. */
  answer?: AnsweredEntry;
  verdict?: 'accepted' | 'unused';
}

/** A task that a call has made, of this app or remote. */
export interface Delegation {
  name: string;
  taskId: string;
  isChild: boolean;
  /** Its end has been logged. */
  isOver: boolean;
  /** We canceled it and now want it after all, so if it is read as canceled another is made. */
  wasStopped: boolean;
}

/** All that a log says of one named call. */
export interface StoredCall {
  name: string;
  /** `step`, `race`, `loop`, or a kind of wait. */
  kind?: string;
  scope?: ScopePath;
  asks?: Asks;
  /** The place of its first entry. */
  position: number;
  /** A replay need not come to it. */
  isOptional: boolean;
  /** Or only until these calls, which an operator has had made anew, have their outcomes again. */
  dueAfter?: StoredCall[];
  /** Some calls are due again once it has an outcome. */
  hasFollowers?: boolean;
  /** An operator has accepted that the code asks for something else under its name. */
  isTrusted?: boolean;
  outcome?: Outcome;
  /** The outcome that a retry took from it. An undo may lie on the path that followed from that. */
  forgotten?: Pick<StoredCall, 'kind' | 'outcome'>;

  /** How it last opened as a wait. That stays when it is withdrawn, for a later try to go on from. */
  wait?: WaitRecord;
  /** Why that wait must be opened again before it counts. */
  closedAs?: 'abandoned' | 'suspended' | 'replaced';
  /** How it was last shown, if it is a question. */
  asked?: SuspendedEntry;
  delegation?: Delegation;
  /** Its outcome is another task's failure, and this one has asked to go on from there. */
  retriedBy?: 'operator' | 'step';

  /** A step's failed tries, and the place at which its present one began. */
  tries: number;
  triedAt: number;
  /** When its present try times out, if that has been logged. */
  deadline?: string;
  /** How often its final failure has been logged. */
  failures: number;
}

/** The branch beside a wait, such as an approval's reminders. It follows the code of the day. */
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

  /** The call that an entry at this position is about. A replay must now come to it. */
  touch(name: string, kind: string | undefined, origin: Origin, position: number): StoredCall {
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

  /** A step or a loop logs nothing as it begins, and is known from the calls inside it. */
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

/** Whether the call is a question whose answer has come, and has not been judged. */
export function awaitsVerdict(call: StoredCall | undefined): boolean {
  return call?.outcome?.answer !== undefined && call.outcome.verdict === undefined;
}

/** The timer before a step's next try, which has the step's own name. */
export function backOffOf(tried: { name: string; tries: number; until: string }): WaitRecord {
  return { name: tried.name, kind: 'timer', until: tried.until, details: { tries: tried.tries } };
}

/** Patches and undos have names of their own, apart from those of steps and waits. */
export const patchName = (name: string): string => `@patch:${name}`;
export const undoName = (step: string): string => `@undo:${step}`;

/** The key of a transaction's receipt. A logged failure has closed its key, so the next try takes a new one. */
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
