import { isJsonObject } from '../protocol/json.js';

/** Says what is wrong with the option at a path, if anything. It never quotes a value: some are secret. */
export type Rule = (value: unknown, path: string) => string | undefined;

type Rules = Record<string, Rule>;
type RequiredKeys<T> = string extends keyof T
  ? string
  : { [K in keyof T]-?: object extends Pick<T, K> ? never : K }[keyof T];

export function rule(expected: string, test: (value: unknown) => boolean): Rule {
  return (value, path) => {
    if (test(value)) return undefined;
    const problem = `${path || 'the options'} must be ${expected}`;
    return isUnconverted(value, test) ? `${problem}, and is a string. Convert it first` : problem;
  };
}

/** Whether this is the text of a number or a flag that would pass, as an environment variable gives. */
function isUnconverted(value: unknown, test: (value: unknown) => boolean): boolean {
  if (typeof value !== 'string') return false;
  if (value === 'true' || value === 'false') return test(value === 'true');
  return /^\d+$/.test(value) && test(Number(value));
}

export const anything: Rule = () => undefined;
export const flag = rule('true or false', (value) => typeof value === 'boolean');
export const func = rule('a function', (value) => typeof value === 'function');
export const text = rule(
  'a non-empty string',
  (value) => typeof value === 'string' && value.trim() !== '',
);

export function integer(min: number, max = Infinity): Rule {
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  return rule(
    `a whole number ${range}`,
    (value) => Number.isSafeInteger(value) && (value as number) >= min && (value as number) <= max,
  );
}

export function oneOf(...names: string[]): Rule {
  return rule(names.map((name) => `'${name}'`).join(' or '), (value) =>
    names.includes(value as string),
  );
}

export function all(...rules: Rule[]): Rule {
  return (value, path) =>
    rules.reduce<string | undefined>((found, next) => found ?? next(value, path), undefined);
}

export function listOf(item: Rule): Rule {
  return all(rule('an array', Array.isArray), (list, path) =>
    (list as unknown[]).map((value, index) => item(value, `${path}[${index}]`)).find(Boolean),
  );
}

export function oneOrMore(item: Rule): Rule {
  return (value, path) =>
    (Array.isArray(value) && value.length > 0 ? listOf(item) : item)(value, path);
}

/**
 * An object with no other keys than these, so that a misspelled option is not passed over. The
 * options' type is the one source of their names: given as `T`, it makes a missing or a stray rule
 * a compile error.
 */
export function shape<T = Rules>(
  required: NoInfer<Record<RequiredKeys<T>, Rule>>,
  optional?: NoInfer<Record<Exclude<keyof T, RequiredKeys<T>>, Rule>>,
): Rule {
  const rules: Rules = { ...required, ...optional };
  return all(rule('an object', isJsonObject), (given, path) => {
    const object = given as Record<string, unknown>;
    const at = (name: string): string => (path ? `${path}.${name}` : name);
    const stranger = Object.keys(object).find(
      (name) => !Object.hasOwn(rules, name) && object[name] !== undefined,
    );
    if (stranger) return `${at(stranger)} is not an option. Use ${Object.keys(rules).join(', ')}`;
    const checked = Object.entries(rules).filter(
      ([name]) => name in required || object[name] !== undefined,
    );
    return checked.map(([name, check]) => check(object[name], at(name))).find(Boolean);
  });
}

/** One of several shapes, each known by a key that only it has. */
export function variant(expected: string, shapes: Rules): Rule {
  return (value, path) => {
    const keys = Object.keys(shapes).filter((key) => isJsonObject(value) && key in value);
    const chosen = keys.length === 1 ? shapes[keys[0] as string] : undefined;
    return chosen ? chosen(value, path) : `${path} must be ${expected}`;
  };
}

export function exactlyOneOf(...names: string[]): Rule {
  return (value, path) =>
    names.filter((name) => (value as Record<string, unknown>)[name] !== undefined).length === 1
      ? undefined
      : `${path} needs exactly one of ${names.join(', ')}`;
}
