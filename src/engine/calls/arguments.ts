import type {
  DelegateOptions,
  NextMessageOptions,
  SignalOptions,
  StepOptions,
  SuspendOptions,
  UndoableStepOptions,
} from '../../api/run-options.js';
import { isScopeList } from '../../api/caller.js';
import { MisuseError } from '../../lib/misuse-error.js';
import * as is from '../../lib/option-rules.js';

/** For an option that its call checks, with a message that quotes the value. */
const later = is.anything;

const TRIES: Record<keyof StepOptions, is.Rule> = {
  retries: is.rule('a number', (value) => typeof value === 'number' && !Number.isNaN(value)),
  backoffMs: later,
  timeoutMs: later,
};

const OPTIONS = {
  step: is.shape<UndoableStepOptions<unknown>>({}, { ...TRIES, undo: is.func }),
  transaction: is.shape<UndoableStepOptions<unknown> & { via?: unknown }>(
    {},
    { ...TRIES, undo: is.func, via: later },
  ),
  stream: is.shape<StepOptions>({}, TRIES),
  question: is.shape<SuspendOptions>(
    { prompt: later },
    { payload: later, schema: later, expiresInMs: later, approverScopes: later, compare: later },
  ),
  'wait for a signal': is.shape<SignalOptions>(
    {},
    { topic: later, schema: later, expiresInMs: later, shared: is.flag },
  ),
  'wait for a message': is.shape<NextMessageOptions>({}, { expiresInMs: later }),
  delegation: is.shape<DelegateOptions>(
    {},
    {
      stream: is.flag,
      skill: later,
      conversation: later,
      contextId: later,
      metadata: later,
      unload: is.flag,
      approverScopes: is.rule('an array of words with no spaces or quotes', isScopeList),
      expiresInMs: is.rule('a number of milliseconds', Number.isFinite),
    },
  ),
};

/** The default of a call's options. It needs no check. */
export const NO_OPTIONS = Object.freeze({});

/** Throws for an option that the call does not have, since a misspelled `undo` would never run. */
export function checkOptions(call: keyof typeof OPTIONS, name: string, options: unknown): void {
  const problem = options === NO_OPTIONS ? undefined : OPTIONS[call](options, '');
  if (problem) throw new MisuseError(`The ${call} "${name}": ${problem}.`);
}

/** Checks the arguments of a call that does work. */
export function checkWork(
  call: 'step' | 'transaction' | 'stream',
  name: string,
  fn: unknown,
  options: unknown,
): void {
  if (typeof fn !== 'function') {
    throw new MisuseError(
      `The ${call} "${name}" needs a function, such as () => pay(), and not what pay() returns, which would run again on every replay.`,
    );
  }
  checkOptions(call, name, options);
}
