import type { Post } from '../../store/inbox.repository.js';
import type { Change } from '../run-store.js';
import type { RaceCall, StepCall, WaitCall } from './calls.js';
import { failForSize } from './closing.js';
import { log, logWithinLimit, withStatus } from './journal.js';
import type { Arrival } from './inputs-and-commands.js';
import { route, stopListening } from './route.js';
import type { Scope } from './scope.js';
import { abandonBranch } from './close-scope.js';
import { isOver, type RunState, type Waits } from './state.js';
import { bookTurn } from './resources.js';

// Brings posts and the passing of time to the open waits.
//
// What has come is logged in the order of its stored times, whenever the run gets to see it: if a
// signal came on Monday and a timer was due on Tuesday, the signal is first on Wednesday too. Within
// one race the waits of only one branch are resolved at a time, and only when the skill has reacted
// to all that came before them. So the winner is known before a loser could take a signal. Meanwhile
// the race is `contested`, and nothing new begins in it.

/**
 * Logs the changes that the waits have replied with, and looks for more arrivals. Call it at the
 * start of a turn.
 */
export function takeArrivals(state: RunState, waits: Waits): void {
  const { arrivals = [], changes } = waits.consulting ?? {};
  if (changes) {
    waits.consulting = undefined;
    waits.needsLook = true;
    // This is decided for all the arrivals before any is logged. Logging one gives its race a
    // ticket, which would then hold back the others of the same branch.
    const isWanted = arrivals.map(({ call }) => waits.open.has(call) && !call.scope.race?.tickets);
    arrivals.forEach((arrival, index) => {
      if (isWanted[index] && !isOver(state))
        resolve(state, waits, arrival, changes[index] as Change);
    });
  }
  if (waits.needsLook && !waits.consulting && !isOver(state)) look(state, waits);
}

export function addPosts({ inbox }: Waits, posts: Post[], askedAt: number): void {
  inbox.isBeingRead = false;
  inbox.wasOutpaced = inbox.isStale;
  inbox.completeAt = askedAt;
  for (const post of posts) {
    inbox.known.add(post.id);
    // A post may have been stored after the read was asked for. The inbox is then known up to that
    // post's time, so a wait that came due before the post is still logged first.
    inbox.completeAt = Math.max(inbox.completeAt, post.at);
    const others = inbox.byTopic.get(post.topic);
    if (others) others.push(post);
    else inbox.byTopic.set(post.topic, [post]);
  }
}

/** Whether all that is known to have come has been logged. */
export function hasTakenAll({ waits }: RunState): boolean {
  if (!waits) return true;
  const { isBeingRead, wasOutpaced } = waits.inbox;
  // If hints come faster than a slow database answers, each read is followed by another, and the
  // run would never show its question or unload. So such a further read is waited for only if a
  // deadline depends on it. A post that the run misses in this way wakes the task again.
  const isAwaited = !wasOutpaced || waits.contested === 'all';
  const isReading = isBeingRead && isAwaited && waits.byTopic.size > 0;
  return !waits.needsLook && !waits.consulting && !isReading && waits.opening === 0;
}

function look(state: RunState, waits: Waits): void {
  const { inbox } = waits;
  let horizon = state.now;
  waits.needsLook = false;
  if (waits.byTopic.size > 0) {
    // A post that was stored before a deadline wins over it. So a deadline counts as passed only
    // once the inbox has been read up to that time.
    const mustReadInbox =
      inbox.completeAt === -Infinity ||
      (waits.nextDue <= state.now && inbox.completeAt < waits.nextDue);
    if (!inbox.isBeingRead && (mustReadInbox || (inbox.isStale && state.phase !== 'replaying'))) {
      inbox.isStale = false;
      inbox.isBeingRead = true;
      state.commands.push({ do: 'readInbox', known: [...inbox.known] });
    }
    if (mustReadInbox) return void (waits.contested = 'all');
    horizon = Math.min(inbox.completeAt, horizon);
  }
  const come = [...posted(state, waits), ...due(state, waits, horizon)];
  waits.contested = new Set(come.flatMap(({ call }) => call.scope.race ?? []));
  const arrivals = firstOfEachRace(come).filter(({ call }) => !call.scope.race?.tickets);
  if (arrivals.length > 0) {
    waits.consulting = { arrivals };
    state.commands.push({ do: 'consult', arrivals });
  } else if (come.length === 0 && waits.nextDue <= state.now) {
    waits.needsLook = true;
    bookTurn(state);
  }
}

/** For each topic that has posts, the oldest wait that can take one. */
function* posted(state: RunState, waits: Waits): Generator<Arrival> {
  for (const topic of waits.inbox.byTopic.keys()) {
    for (const call of waits.byTopic.get(topic) ?? []) {
      const posts = postsFor(state, waits, call);
      const decisive = posts.at(call.arrivesWithLatestPost ? -1 : 0);
      if (!decisive) continue;
      yield { call, posts, at: decisive.at };
      break;
    }
  }
}

/** The waits that are due by `horizon`, and got no post in time. */
function* due(state: RunState, waits: Waits, horizon: number): Generator<Arrival> {
  if (waits.nextDue > horizon) return;
  waits.nextDue = Infinity;
  for (const call of waits.open) {
    const at = deadlineOf(state, call);
    waits.nextDue = Math.min(waits.nextDue, at);
    if (at <= horizon && (call.is === 'step' || postsFor(state, waits, call).length === 0)) {
      yield { call, at };
    }
  }
}

function postsFor(state: RunState, { inbox }: Waits, call: WaitCall): Post[] {
  const deadline = call.drainsInbox ? Infinity : deadlineOf(state, call);
  const posts = inbox.byTopic.get(call.topic as string) ?? [];
  return posts.filter(({ id, at }) => at <= deadline && !call.passedOver?.has(id));
}

function deadlineOf(state: RunState, { name }: WaitCall | StepCall): number {
  const until = state.log.waits.get(name)?.until;
  return until ? Date.parse(until) : Infinity;
}

/**
 * Sorts the arrivals by time. Within a race it keeps only the leading arrivals of one branch, and
 * stops at the first arrival for another branch.
 */
function firstOfEachRace(arrivals: Arrival[]): Arrival[] {
  const leaders = new Map<RaceCall, Scope | undefined>();
  return arrivals
    .sort((a, b) => a.at - b.at)
    .filter(({ call: { scope } }) => {
      if (!scope.race) return true;
      const leads = !leaders.has(scope.race) || leaders.get(scope.race) === scope.branch;
      leaders.set(scope.race, leads ? scope.branch : undefined);
      return leads;
    });
}

function resolve(state: RunState, waits: Waits, { call, posts }: Arrival, given: Change): void {
  // An earlier arrival may have closed this wait, as a decided approval does its reminders' timers.
  if (!waits.open.has(call)) return;
  const change = { ...given, entries: given.entries.map((entry) => withStatus(state, entry)) };
  if (!posts) log(state, change);
  else if (!logWithinLimit(state, change)) return failForSize(state);
  if (posts && call.is === 'wait') usePosts(waits, call, change);
  state.activeAt = state.now;
  if (state.log.waits.has(call.name)) return;
  stopListening(state, call);
  if (call.is === 'wait' && call.sideBranch) abandonBranch(state, call.sideBranch);
  route(state, call);
}

function usePosts(waits: Waits, call: WaitCall, { taken = [], passed = [] }: Change): void {
  const { byTopic } = waits.inbox;
  const topic = call.topic as string;
  const gone = new Set(taken);
  for (const id of passed) (call.passedOver ??= new Set()).add(id);
  const left = (byTopic.get(topic) ?? []).filter(({ id }) => !gone.has(id));
  for (const post of left) post.isPassed ||= call.passedOver?.has(post.id) ?? false;
  if (left.length > 0) byTopic.set(topic, left);
  else byTopic.delete(topic);
  waits.hasTakenPost ||= gone.size > 0;
}
