import { toStoredError } from '../../lib/stored-error.js';
import type { LogEntry } from '../../log/entries.js';
import { excuseAfter } from '../../log/forget.js';
import type { Change } from '../run-store.js';
import type { NoteCall, WaitCall } from './calls.js';
import { failForSize } from './closing.js';
import { log, logWithinLimit, outputTooLarge } from './journal.js';
import type { Reading } from './inputs-and-commands.js';
import { finish, logKept, takeTicket } from './outcomes.js';
import { differ, isChecked } from './replay-check.js';
import { listen, outcomeOf, route } from './route.js';
import { withdraw } from './close-scope.js';
import { waitsOf, type RunState, type Ticket } from './state.js';
import { bookTurn } from './resources.js';

// How a wait opens, is shown and is read. `arrivals.ts` brings it its posts and its time.

export function beginWait(state: RunState, call: WaitCall): void {
  const stored = state.log.calls.get(call.name);
  if (stored?.closedAs === 'replaced') withdraw(state, stored, 'abandoned');
  waitsOf(state).opening++;
  const rival = stored ? undefined : rivalOf(state, call);
  if (rival) return opened(state, call, failed(call, secondWaitError(call, rival)));
  const earlier = stored?.kind === call.kind && stored?.wait ? stored : undefined;
  state.commands.push({ do: 'open', call, earlier });
}

/**
 * Takes a wait's reply to `open`. The change holds a `waiting` entry, or the outcome if there is
 * one at once. A question's is empty, since it is logged only when it is shown.
 */
export function opened(state: RunState, call: WaitCall, change: Change): void {
  waitsOf(state).opening--;
  bookTurn(state);
  if (call.scope.closedBy) return;
  const placed = (given: Change): Change => ({
    ...given,
    entries: given.entries.map((entry) => withOrigin(call, entry)),
  });
  if (!logWithinLimit(state, placed(change))) {
    log(state, placed(failed(call, outputTooLarge(state.rules.outputBytes))));
  }
  if (outcomeOf(state, call)) route(state, call);
  else listen(state, call);
}

/**
 * The change for a wait that could not open. The error is logged, or a replay would take the wait
 * for a new call.
 */
export function failed({ name }: WaitCall, thrown: unknown): Change {
  return { entries: [{ kind: 'resolved', name, error: toStoredError(thrown) }] };
}

/**
 * The wait to show to the caller next. Questions are shown one at a time and before any notice:
 * first one that must be asked again, and otherwise the oldest.
 */
export function nextToShow({ waits, log: stored }: RunState): WaitCall | undefined {
  if (!waits?.pauses.size) return undefined;
  if (stored.waits.get(stored.shown as string)?.kind === 'question') return undefined;
  const pauses = [...waits.pauses];
  const questions = pauses.filter(({ pause }) => pause === 'question');
  const question = questions.find(({ name }) => stored.calls.get(name)?.asked) ?? questions[0];
  return question ?? (stored.shown === undefined ? pauses[0] : undefined);
}

/**
 * Logs that a wait is shown. Returns false if that entry was past `limits.outputBytes`, which fails
 * the task.
 */
export function show(state: RunState, call: WaitCall, entry: LogEntry): boolean {
  if (!logWithinLimit(state, { entries: [withOrigin(call, entry)] })) {
    failForSize(state);
    return false;
  }
  listen(state, call);
  return true;
}

export function noteReading(state: RunState, call: WaitCall | NoteCall, reading: Reading): void {
  const index = state.tickets.findIndex((ticket) => ticket.call === call);
  if (index < 0) return;
  bookTurn(state);
  // Its ticket would keep a replay from ever coming to rest. The call stays in its scope, so that a
  // step around it does not count as working.
  if (reading === 'failed') return void takeTicket(state, index);
  if (reading === 'fits' || call.is === 'note') {
    (state.tickets[index] as Ticket).isBeingRead = false;
    return;
  }
  call.refused = takeTicket(state, index).outcome;
  if (reading === 'again') return askAgain(state, call);
  if (isChecked(state, call)) differ(state, call, reading.differs, 'replaces');
  else finish(call);
}

/**
 * Opens a question again. Its answer may have been accepted before, as with credentials that have
 * since been erased. The replay then cannot reach the calls that followed it, so those become
 * optional.
 */
function askAgain(state: RunState, call: WaitCall): void {
  const { calls } = state.log;
  const stored = calls.get(call.name);
  if (stored?.outcome?.verdict && state.rules.purpose !== 'undo') {
    excuseAfter(state.log, [stored]);
    for (const { unreached } of [state.root, ...state.tries]) {
      for (const name of unreached ?? []) if (calls.get(name)?.isOptional) unreached?.delete(name);
    }
    logKept(state);
  }
  route(state, call);
}

function withOrigin({ name, kind, scope, asks }: WaitCall, entry: LogEntry): LogEntry {
  // A question's status already has what it asks.
  if (entry.kind === 'suspended') return { ...entry, scope: scope.path };
  if (entry.kind === 'waiting') return { ...entry, scope: scope.path, asks };
  if (entry.kind !== 'resolved' || entry.name !== name) return entry;
  return { ...entry, of: kind, scope: scope.path, asks };
}

function rivalOf(
  { waits }: RunState,
  { exclusiveTopic, askedInTurn = 0 }: WaitCall,
): WaitCall | undefined {
  const [oldest] = waits?.byTopic.get(exclusiveTopic as string) ?? [];
  return oldest && (oldest.askedInTurn ?? 0) < askedInTurn ? oldest : undefined;
}

function secondWaitError({ name, kind }: WaitCall, rival: WaitCall): Error {
  const isSignal = kind === 'signal';
  const clash = isSignal ? 'is on the same topic as' : 'waits for the same messages as';
  const pool = ' If both are meant to be open, as in a pool of workers, give them "shared: true".';
  return new Error(
    `The wait "${name}" ${clash} "${rival.name}", which is still open and would take its ${kind}. If "${rival.name}" lost a Promise.race, use run.race(), which withdraws its losers.${isSignal ? pool : ''}`,
  );
}
