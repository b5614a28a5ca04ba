import { MisuseError } from '../../lib/misuse-error.js';
import { isForCaller } from '../../lib/stored-error.js';
import type { LateEntry } from '../../log/entries.js';
import { isOutput, type Call } from './calls.js';
import { fail, failOrBlock, finishUndos, giveUp, handOver } from './closing.js';
import { admit } from './gate.js';
import { log } from './journal.js';
import type { Input } from './inputs-and-commands.js';
import { clearUnhandled, finish, giveTicket, logKept } from './outcomes.js';
import { openBranches } from './races.js';
import { reach, unreachedAtStart } from './replay-check.js';
import { conclude, failReplay } from './rest.js';
import { passOnThrow } from './rounds.js';
import { route, stopListening, stopsAtReturn } from './route.js';
import type { Scope } from './scope.js';
import { refuse } from './close-scope.js';
import { isOver, isReplayBehind, type RunState } from './state.js';
import { bookTurn } from './resources.js';

// The skill from its top to its end: how a run starts, takes a call, and takes a return or a throw.

export function start(state: RunState): void {
  const { log: stored, rules, now } = state;
  const { maxAttempts, timeoutMs, purpose } = rules;
  const hasCrashedOut = stored.attempts.crashes >= maxAttempts;
  if (purpose === 'work' && rules.failsOnCrash && stored.attempts.wasCutOff) {
    const message =
      "The run was interrupted by a crash or a shutdown, and this skill is not run again (onCrash: 'fail').";
    return giveUp(state, 'INTERRUPTED', message);
  }
  if (purpose === 'work' && hasCrashedOut) {
    const message = `The run was interrupted by a crash in each of its ${maxAttempts} attempts (runs.maxAttempts).`;
    return giveUp(state, 'TOO_MANY_CRASHES', message);
  }
  if (purpose === 'undo' && hasCrashedOut) giveUpUndos(state);
  if (purpose === 'undo' && stored.owedUndos.length === 0) return finishUndos(state);

  state.root.unreached ??= unreachedAtStart(state);
  state.skill = { is: 'working' };
  state.activeAt = now;
  if (purpose === 'work' && timeoutMs !== undefined)
    state.budget = { leftMs: timeoutMs, since: now };
  if (purpose === 'work' && !isReplayBehind(state)) state.phase = 'running';
  else bookTurn(state);
  logKept(state);
  state.commands.push({ do: 'invoke' });
}

/** Takes a call from the skill. Throws if the call's name has already been used in this run. */
export function ask(state: RunState, call: Call): void {
  const { name, scope } = call;
  if (isOver(state) || scope.closedBy) return refuseLate(state, call);
  const isNamed = call.is !== 'note' && !(call.is === 'loop' && (call.ends ?? call.threw));
  if (isNamed) takeName(state, call);
  if (call.is !== 'note' && !call.isInternal) clearUnhandled(state, scope);
  state.activeAt = state.now;
  for (let around: Scope | undefined = scope; around; around = around.parent)
    around.calls.add(call);
  if (isNamed && !reach(state, call)) return bookTurn(state);
  if (call.is === 'race') return openBranches(state, call);
  if (call.is === 'loop' && call.threw) return passOnThrow(state, call);
  if (call.is === 'wait') call.askedInTurn = state.turns;
  if (call.is === 'note' && !call.change) return giveTicket(state, call, call.position ?? 0);
  if (call.is === 'loop' && !call.ends && !state.log.calls.get(name)?.outcome) {
    finish(call);
    return void state.commands.push({ do: 'deliver', call, outcome: undefined });
  }
  if (call.is === 'loop' && call.ends && !scope.replaysOnly) state.held.add(call);
  else if (call.is === 'loop' && call.ends) finish(call);
  else route(state, call);
  admit(state, call);
}

/** A return counts once the replay has caught up, and the steps in flight have ended. */
export function noteReturn(state: RunState): void {
  if (state.skill.is === 'threw') return;
  state.skill = { is: 'returned' };
  for (const call of state.waits?.open ?? []) {
    if (stopsAtReturn(state, call)) stopListening(state, call);
  }
  const isPlain = state.phase === 'running' && state.turnsBooked + state.root.calls.size === 0;
  if (isPlain && state.tries.size === 0 && state.rules.purpose === 'work') conclude(state);
  else bookTurn(state);
}

/**
 * Takes an error that the skill threw. It ends the task only once the replay has caught up, which
 * the skill's other branches may yet bring about.
 */
export function noteThrow(state: RunState, { failure, from }: Input & { is: 'threw' }): void {
  const { purpose } = state.rules;
  // An error during a shutdown may only mean that something which the skill uses, such as a
  // database proxy, is stopping too. So the run is handed over, and does not fail.
  if (state.isDraining && !isForCaller(failure.error))
    return handOver(state, 'shutdown', state.tries);
  if (state.skill.is !== 'threw') state.skill = { is: 'threw', failure };
  if (purpose === 'work' && from === 'guard') return fail(state, failure);
  if (purpose === 'work' && !isReplayBehind(state)) return failOrBlock(state, failure);
  if (from === 'guard') state.root.unreached = undefined;
  else if (from === 'outside' && isReplayBehind(state)) return failReplay(state, failure.error);
  bookTurn(state);
}

/**
 * How to log this input if it comes after an unload. There is nothing for an input that need not
 * wake the task.
 */
export function lateKindOf(input: Input): Pick<LateEntry, 'what' | 'name'> | undefined {
  switch (input.is) {
    case 'call': {
      const { call } = input;
      if (isOutput(call) || call.scope.closedBy || call.scope.replaysOnly) return undefined;
      return {
        what: call.is === 'loop' && (call.ends ?? call.threw) ? 'result' : 'call',
        name: call.name,
      };
    }
    case 'settled':
      return input.scope.closedBy ? undefined : { what: 'result', name: input.scope.call.name };
    case 'branchEnded': {
      const { winner, scope, name, branches } = input.race;
      const isMoot = winner !== undefined || scope.closedBy || branches.get(input.key)?.replaysOnly;
      return isMoot ? undefined : { what: 'result', name };
    }
    case 'streaming':
    case 'returned':
    case 'threw':
      return { what: 'end' };
    default:
      return undefined;
  }
}

function takeName(state: RunState, call: Call): void {
  const { name, scope } = call;
  // An undo's name may be used twice: by its race, and again when the task ends.
  if (state.names.has(name) && !(call.is === 'step' && call.undoes !== undefined)) {
    throw new MisuseError(
      `The name "${name}" is used twice in this run. Each name must be unique: in a loop, add the item's id, or use run.loop().`,
    );
  }
  state.names.add(name);
  for (let { unit } = scope; unit.parent; { unit } = unit.parent) (unit.names ??= []).push(name);
}

function giveUpUndos(state: RunState): void {
  const message = `The undo was interrupted by a crash in each of its ${state.rules.maxAttempts} attempts.`;
  const error = { name: 'Error', message, code: 'TOO_MANY_CRASHES' };
  const entries = state.log.owedUndos.map(
    ({ name }) => ({ kind: 'undone', name, tries: 0, error }) as const,
  );
  log(state, { entries });
}

/** A step that is called inside a step which has already returned is lost work, so it is reported. */
export function refuseLate(state: RunState, call: Call): void {
  const { closedBy, step } = call.scope;
  const outcome = step && step === closedBy && state.log.calls.get(step.call.name)?.outcome;
  if (call.is === 'step' && outcome && !outcome.error) {
    state.commands.push({ do: 'reportDropped', name: call.name, step: step.call.name });
  }
  refuse(state, call);
}
