import { asStored } from '../../lib/as-stored.js';
import type { LoggedMessage } from '../../log/entries.js';
import { messagesReadIn } from '../../log/messages.js';
import type { StoredCall } from '../../log/stored-calls.js';
import type { Message } from '../../protocol/model.js';
import type { Driver } from '../driver.js';
import { orderedRead } from './ordered-read.js';

/**
 * The caller's messages that the skill has read up to this point, oldest first. A replay must get
 * the same list. So this includes the reads inside finished steps and rounds, which the replay
 * skips, and leaves out the stored reads that the replay has not reached yet.
 */
export async function messagesGiven(driver: Driver, takesMessages: boolean): Promise<Message[]> {
  const { log, state } = driver;
  const passed = [...log.calls.all()].filter(
    ({ outcome }) => outcome && outcome.position <= state.cursor,
  );
  const loaded = passed
    .filter((call) => call.outcome?.messages && !comesAgain(driver, call))
    .sort((a, b) => (a.outcome?.position ?? 0) - (b.outcome?.position ?? 0))
    .flatMap(({ outcome }) => outcome?.messages ?? []);
  const loops = passed.flatMap(({ kind, name }) => (kind === 'loop' ? name : []));
  const all = takesMessages && loops.length > 0 ? await withRounds(driver, loaded, loops) : loaded;
  return all.map(({ message }) => asStored(message));
}

/** Whether an earlier try of a step made this read, and the present try has yet to come to it. */
function comesAgain({ log, state }: Driver, { name, scope = [] }: StoredCall): boolean {
  const isFinishedStep = (around: string): boolean => {
    const call = log.calls.get(around);
    return call?.kind === 'step' && call.outcome !== undefined && state.names.has(around);
  };
  return !state.names.has(name) && !scope.some(([around]) => isFinishedStep(around));
}

/** A run does not keep the finished rounds of these loops, so their reads come from the store. */
function withRounds(
  driver: Driver,
  loaded: LoggedMessage[],
  loops: string[],
): Promise<LoggedMessage[]> {
  const given = new Set(loaded.map(({ postedAs }) => postedAs));
  const isOfFinishedRound = (name: string): boolean =>
    !driver.log.calls.get(name) && loops.some((loop) => name.startsWith(`${loop}#`));
  return orderedRead(driver, '@messages', async () =>
    (await driver.store.history()).flatMap((entry) => {
      const isPast = entry.kind === 'resolved' && isOfFinishedRound(entry.name);
      return messagesReadIn(entry).filter(({ postedAs }) => isPast || given.has(postedAs));
    }),
  );
}
