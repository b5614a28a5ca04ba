import { toCaller, type Caller, type CallerInput } from '../api/caller.js';
import { isJsonObject } from '../protocol/json.js';
import { invalidParams } from '../protocol/validation/read-dto.js';

/** The id under which the app's own code acts, unless it names someone. */
export const APP_ID = 'app';

/** The options that say whose tasks are meant, or who acts. Leaving one out means everyone, or the app. */
const NAMES_OF_PEOPLE = ['tenant', 'caller', 'by'];

/** The fields of a caller. `card` is among them so that `run.caller` can be passed as it is. */
const CALLER_FIELDS = ['id', 'scopes', 'claims', 'card'];

/**
 * Checks the options that the app's own code gives a method. It refuses one that is not `known`, and
 * a tenant or a person that is there with no value, as in `{ tenant: user.tenant }`.
 */
export function checkCallOptions(method: string, options: object, known: readonly string[]): void {
  if (!isJsonObject(options)) throw invalidParams(`the options of ${method}`, 'must be an object');
  const unknown = unknownKey(options, known);
  if (unknown !== undefined) {
    throw invalidParams(unknown, `is not an option of ${method}. Use ${known.join(', ')}`);
  }
  const unset = NAMES_OF_PEOPLE.find((name) => name in options && options[name] == null);
  if (unset === undefined) return;
  throw invalidParams(
    unset,
    `is ${String(options[unset])}. Give ${method} a value for it, or leave the key out on purpose`,
  );
}

/** The caller in an option. A stray field is refused: a tenant that is not in `claims` would be lost. */
export function readCaller(option: string, given: CallerInput): Caller {
  if (!isJsonObject(given)) throw invalidParams(option, "must be an object, such as { id: 'ann' }");
  const unknown = unknownKey(given, CALLER_FIELDS);
  if (unknown === undefined) return toCaller(given);
  throw invalidParams(
    `${option}.${unknown}`,
    'is not a field of a caller. Use id, scopes and claims, with a tenant or an issuer in claims',
  );
}

function unknownKey(given: object, known: readonly string[]): string | undefined {
  return Object.keys(given).find((name) => !known.includes(name));
}
