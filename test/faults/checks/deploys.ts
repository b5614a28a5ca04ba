import { differs, namesOf, ofKind } from './records.js';
import { CHANGED, PATCHED } from '../workload.js';

function* newEffects({ caller, notes }) {
  if (!(caller.skill in CHANGED)) return;
  for (const { what } of notes) if (what.startsWith('new ')) yield `"${what}" ran.`;
}

function* payloads({ caller, notes }) {
  for (const { amount } of notes) {
    if (amount !== undefined) yield* differs('It paid', amount, caller.seen.amount);
  }
}

function* blocks({ caller, state }) {
  const { skill, seen } = caller;
  if (!(skill in CHANGED)) return;
  if (seen.stage === 'alone') {
    const block = { code: CHANGED[skill], state: 'TASK_STATE_WORKING' };
    yield* differs('Under the change it was', seen.block, block);
  }
  yield* differs('After the roll-back it is', state, 'COMPLETED');
}

function* forecasts({ caller: { skill, seen }, notes }) {
  if (skill in CHANGED && seen.stage)
    yield* differs('The check found', seen.foreseen, CHANGED[skill]);
  if (notes.some(({ mark, replica }) => mark && replica === 'reader'))
    yield 'The check ran a step.';
}

function* patches({ caller, log, notes }) {
  if (caller.skill !== PATCHED) return;
  const path = [caller.seen.stage === 'after' ? 'new pay' : 'pay', 'receipt'];
  yield* differs('Its stored steps', namesOf(ofKind(log, 'step')), path);
  yield* differs('The steps that ran', [...new Set(notes.map(({ what }) => what))], path);
}

/** A replay that is tried again for an error is on its way to a block. */
function* correctSkills({ caller, log, children }) {
  const setbacks = (entries, allowed) =>
    ofKind(entries, 'blocked', 'stumbled').filter(({ code }) => !allowed || code !== allowed);
  const ofChildren = caller.skill === 'abandons' && 'PARENT_FAILED';
  for (const { kind, message, error } of [
    ...setbacks(log, caller.skill === 'blocks' ? 'ERROR' : CHANGED[caller.skill]),
    ...children.flatMap((child) => setbacks(child.log, ofChildren)),
  ]) {
    yield `It ${kind}: ${message ?? error.message}`;
  }
}

export const DEPLOY_CHECKS = {
  'no effect runs under a changed name': newEffects,
  'no answer or vote counts for another payload': payloads,
  'a changed task blocks, and completes after the roll-back with no operator': blocks,
  "a deploy's check names each changed task beforehand, and runs no step": forecasts,
  'a patch leaves older tasks on their path, and takes newer ones': patches,
  'no correct skill is blocked': correctSkills,
};
