import { DataKey } from '../../../src/store/encryption/data-key.js';
import { NEXT_ENCRYPTION_KEY } from '../../support/encryption-key.js';
import { contextOf } from '../workload.js';
import { differs, forEachTask, ofKind } from './records.js';

const NEXT_KEY_ID = new DataKey(NEXT_ENCRYPTION_KEY).id;
const WITH_CONTENT = ['opened', 'answered', 'suspended', 'step', 'artifact', 'resolved', 'looped'];

function* ownContext({ id, owner, state, notes, runs, heard }) {
  if (state === 'COMPLETED' && runs.length === 0) yield 'No run of it was noted.';
  for (const { what, contexts } of [...runs, ...notes, ...heard]) {
    yield* differs(`The contexts of "${what}"`, contexts, [contextOf(id, owner)]);
  }
}

function* namesakes({ caller }) {
  if (caller.seen.isFoundByNamesake) yield "Its caller's namesake in another tenant found it.";
}

function* sealed({ log }, { caller }) {
  for (const { kind, keyId } of ofKind(log, ...WITH_CONTENT)) {
    if (!keyId) yield `Its "${kind}" is in the clear.`;
    else if (caller.seen.followsRotation && keyId !== NEXT_KEY_ID)
      yield `Its "${kind}" has the old key.`;
  }
}

/** It needs `aroundRun`. */
export const OWN_CONTEXT = "no run has another's async context";

/** It needs `encryptContent`. */
export const ENCRYPTED = 'all content is encrypted, and with the new key after a rotation';

export const ISOLATION_CHECKS = {
  [OWN_CONTEXT]: forEachTask(ownContext),
  'no caller finds a task of another tenant': namesakes,
  [ENCRYPTED]: forEachTask(sealed),
};
