import type { StoredError, WaitRecord } from '../../log/entries.js';
import type { ListedWait, Next } from '../../store/task/task-change.js';
import type { WaitCall } from './calls.js';
import { beganEntry, block, close, retryReplayLater } from './closing.js';
import { divergenceOf } from './divergence.js';
import { busyBranch, hasSteps, inFlight } from './in-flight.js';
import { log } from './journal.js';
import { route, stopListening } from './route.js';
import { withdraw } from './close-scope.js';
import { hasReturned, isReplayBehind, type RunState, type Waits } from './state.js';
import { bookTurn, releaseSlot } from './resources.js';
import { failed, nextToShow } from './waits.js';

// What a run does when it has nothing more to deliver: it completes, shows a question, stays
// loaded, unloads or blocks.

/** A run stays loaded for what is likely to happen within this time. No result depends on that. */
const STAY_MS = 1000;

/** `AgentTester` sits out a back-off of up to this length, as it does a sleep of up to `STAY_MS`. */
const BRIEF_BACKOFF_MS = 30_000;

/** How many of a task's waits the lists of the admin API show. */
const LISTED_WAITS = 10;

export function rest(state: RunState): void {
  const flight = inFlight(state);
  state.restUntil = flight?.until ?? Infinity;
  if (flight?.is === 'work' || state.slot === 'wanted') return;
  if (state.check?.differences.length) return block(state, 'DIVERGED', divergenceOf(state));
  if (isReplayBehind(state) || state.check?.tries.size) return awaitStalledReplay(state);
  if (state.phase === 'replaying') return;
  if (state.rules.purpose === 'work' && hasReturned(state)) {
    if (state.skill.is === 'concluding') return;
    if (!hasSteps(state.root)) return conclude(state);
  }
  // With no wait open, the skill is awaiting something other than `run`, so the run keeps its slot.
  if (!flight && !state.waits?.open.size) return;
  if (!flight && failEndlessWait(state)) return;
  suspendUnusedWaits(state);
  const call = nextToShow(state);
  if (call) state.commands.push({ do: 'show', call });
  else stayOrUnload(state, false);
}

export function conclude(state: RunState): void {
  state.skill = { is: 'concluding' };
  state.commands.push({ do: 'conclude' });
}

export function stayOrUnload(state: RunState, hasShown: boolean): void {
  const flight = inFlight(state);
  const until = flight ? flight.until : stayUntil(state, state.waits as Waits, hasShown);
  if (until <= state.now) return unload(state);
  state.restUntil = until;
  releaseSlot(
    state,
    [...state.tries].some(({ call, closedBy }) => call.isPassive && !closedBy),
  );
}

/**
 * Handles an error that has kept a replay from catching up: the run is tried again later, and
 * blocks in the end.
 */
export function failReplay(state: RunState, error: StoredError): void {
  if (retryReplayLater(state, error)) return;
  if (state.rules.purpose === 'undo') return undoWhatIsDeclared(state);
  const message = `The replay keeps meeting an error before it has come to the calls that the task has stored: ${error.name}: ${error.message}`;
  block(state, 'REPLAY_FAILED', { message, error, calls: divergenceOf(state).calls });
}

/**
 * Waits for a replay that has stopped advancing before it has caught up, and blocks the task after
 * `replayGraceMs`. Only waiting can tell a slow skill from one that has changed.
 */
function awaitStalledReplay(state: RunState): void {
  const { skill, rules, check } = state;
  if (check?.unknown.length || state.held.size > 0 || skill.is !== 'working') releaseSlot(state);
  state.restUntil = state.activeAt + rules.replayGraceMs;
  if (state.now < state.restUntil) return;
  const ofStep = [...(check?.tries.values() ?? [])].find((settled) => settled?.failure)?.failure;
  const [round] = check?.thrownRounds ?? [];
  const error = (skill.is === 'threw' ? skill.failure : (ofStep ?? round?.threw))?.error;
  // The replay of an undo run is expected to meet the error that ended the task.
  if (error && error.message !== state.log.ended?.error?.message) failReplay(state, error);
  else if (rules.purpose === 'undo') undoWhatIsDeclared(state);
  else block(state, 'DIVERGED', divergenceOf(state));
}

function undoWhatIsDeclared(state: RunState): void {
  state.root.unreached = undefined;
  bookTurn(state);
}

/**
 * After a retry the skill may take another path, and not ask for waits that are open in the log.
 * Those are suspended, so that they can be continued if it asks for them later.
 */
function suspendUnusedWaits(state: RunState): void {
  const { log: stored, names, rules } = state;
  if (rules.purpose !== 'work' || state.hasSuspendedUnusedWaits) return;
  state.hasSuspendedUnusedWaits = true;
  for (const name of [...stored.waits.keys()]) {
    const call = stored.calls.get(name);
    if (call && !names.has(name)) withdraw(state, call, 'suspended');
  }
}

function stayUntil(state: RunState, waits: Waits, hasShown: boolean): number {
  const { activeAt, now, rules } = state;
  if (state.isDraining) return now;
  const { late } = state.log;
  if (late) return activeAt + 2 * late.afterMs + rules.replayGraceMs;
  const workingUntil = mayBeWorkingUntil(state);
  if (workingUntil > now) return workingUntil;
  if (busyBranch(state, false)) return activeAt + STAY_MS;
  if (hasShown || !rules.mayStayLoaded || state.isPaused) return now;
  if (waits.nextDue - now <= STAY_MS) return Math.max(waits.nextDue, now + 1);
  // The run stays for a moment if more is likely to follow: the rest of a `Promise.all`, or the
  // next of a series of posts.
  const expectsMore = state.hasOutcomeSinceWait || (waits.hasTakenPost && waits.byTopic.size > 0);
  return expectsMore && state.log.shown === undefined ? activeAt + STAY_MS : now;
}

/**
 * A step may be doing work of its own beside a wait that it has open. After an unload nothing could
 * abort that work, or have the step's undo wait for it. So a step with an undo keeps its run loaded
 * for a while, and for longer if it is likely to be working.
 */
function mayBeWorkingUntil({ tries, activeAt, rules }: RunState): number {
  let ms = -Infinity;
  for (const { call, closedBy, hasBranched } of tries) {
    if (call.hasUndo && !closedBy) ms = Math.max(ms, hasBranched ? rules.replayGraceMs : STAY_MS);
  }
  return activeAt + ms;
}

/**
 * Fails the oldest open wait if nothing can ever resolve any of them, so that the task does not
 * sleep for ever. Such a wait is harmless while something else can still end it, such as a race.
 */
function failEndlessWait(state: RunState): boolean {
  const { open } = state.waits as Waits;
  for (const call of open) if (call.is === 'step' || call.whyEndless === undefined) return false;
  const hasDeadline = [...state.tries].some((one) => !one.closedBy && one.deadline < Infinity);
  if (hasDeadline || busyBranch(state, false)) return false;
  const oldest = open.values().next().value as WaitCall;
  log(state, failed(oldest, new Error(oldest.whyEndless)));
  stopListening(state, oldest);
  route(state, oldest);
  return true;
}

/**
 * Unloads the run. The task sleeps until its earliest deadline, or until a post comes for one of
 * its waits.
 */
function unload(state: RunState): void {
  const records = [...(state.waits?.open ?? [])].flatMap(
    ({ name }) => state.log.waits.get(name) ?? [],
  );
  let due = records.reduce((least, { until }) => Math.min(least, timeOf(until)), Infinity);
  for (const scope of state.tries) {
    if (scope.closedBy || scope.deadline === Infinity) continue;
    due = Math.min(due, scope.deadline);
    if (state.log.calls.get(scope.call.name)?.deadline) continue;
    log(state, {
      entries: [{ ...beganEntry(scope), until: new Date(scope.deadline).toISOString() }],
    });
  }
  const until = due === Infinity ? undefined : new Date(due).toISOString();
  const topics = [...new Set(records.flatMap(({ topic }) => topic ?? []))];
  const next: Next = { to: 'sleep', until, topics, waits: listed(records, state.now) };
  state.activeAt = state.now;
  close(state, { reason: 'unloaded', next });
}

/**
 * The waits to store on the task's row: the first few, and at least one of each kind, since
 * operators search by kind.
 */
function listed(records: WaitRecord[], now: number): ListedWait[] {
  const list: ListedWait[] = [];
  for (const wait of records) {
    if (list.length < LISTED_WAITS || !list.some(({ kind }) => kind === wait.kind)) {
      const briefMs = wait.details?.tries === undefined ? STAY_MS : BRIEF_BACKOFF_MS;
      const isBrief = timeOf(wait.until) - now <= briefMs || undefined;
      const details = wait.details?.schema ? { ...wait.details, schema: undefined } : wait.details;
      list.push({ ...wait, topic: undefined, details, isBrief });
    }
  }
  return list;
}

function timeOf(until: string | undefined): number {
  return until ? Date.parse(until) : Infinity;
}
