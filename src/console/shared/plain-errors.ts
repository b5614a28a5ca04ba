import type { ErrorReply } from '../../admin/replies.js';
import { isolated } from './direction.js';
import { sentenceOf, wordsOf } from './words.js';

// The server's refusals are written for programmers. These put them for someone who fills in a form.

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'yes or no',
  array: 'a list',
  object: 'a set of fields',
  date: 'a date',
};

type Rule = [pattern: RegExp, plain: string | ((...groups: string[]) => string)];

/** The usual messages of Zod, Valibot and class-validator. A schema's own message is left as it is. */
const RULES: Rule[] = [
  [
    /^(?:Required|should not be (?:empty|null or undefined)|Invalid \w+: .*received undefined)$/i,
    'is required',
  ],
  [
    /^(?:Invalid \w+: )?expected (\w+)(?:,| but) received .*/i,
    (_, type) => `must be ${TYPES[type] ?? type}`,
  ],
  [/^Too small: expected \w+ to have >=(\d+) (\w+)$/, 'must have at least $1 $2'],
  [/^Too big: expected \w+ to have <=(\d+) (\w+)$/, 'can have at most $1 $2'],
  [/^(?:Too small: expected \w+ to be|Invalid value: Expected) >=(\S+).*/, 'must be at least $1'],
  [/^(?:Too small: expected \w+ to be|Invalid value: Expected) >(\S+).*/, 'must be more than $1'],
  [/^(?:Too big: expected \w+ to be|Invalid value: Expected) <=(\S+).*/, 'must be at most $1'],
  [/^(?:Too big: expected \w+ to be|Invalid value: Expected) <(\S+).*/, 'must be less than $1'],
  [/^Invalid length: Expected >=(\d+).*/, 'must have a length of at least $1'],
  [/^Invalid length: Expected <=(\d+).*/, 'can have a length of at most $1'],
  [
    /^Invalid option: expected one of (.*)/,
    (_, all) => `must be one of ${all.replaceAll('|', ', ')}`,
  ],
  [/^Invalid input: expected (.*)/, 'must be $1'],
  [/^Invalid number: (must be .*)/, '$1'],
  [
    /^(?:Invalid (?:string: must match pattern|format:)|must match \/).*/,
    'is not in the expected format',
  ],
  [/^Invalid string: (must .*)/, '$1'],
  [/^(?:Invalid email.*|must be an email)$/, 'must be an email address'],
  [/^(?:Invalid URL.*|must be a URL address)$/i, 'must be a web address'],
  [/^(?:Invalid (?:UUID|GUID).*|must be a UUID)$/i, 'must be a whole id'],
  [/^(?:Invalid ISO date.*|must be a valid ISO 8601 date string)$/, 'must be a valid date'],
  [/^Unrecognized keys?: (.*)/, 'cannot have the field $1'],
  [/^Invalid(?: input)?$/, 'is not valid'],
  [/^must be shorter than or equal to (\d+) characters$/, 'can have at most $1 characters'],
  [/^must be longer than or equal to (\d+) characters$/, 'must have at least $1 characters'],
  [/^must not be greater than (\S+)$/, 'must be at most $1'],
  [/^must not be less than (\S+)$/, 'must be at least $1'],
  [/^must be a number conforming to .*/, 'must be a number'],
  [/^must be an integer number$/, 'must be a whole number'],
  [/^must be a boolean value$/, 'must be yes or no'],
  [/^must be a string$/, 'must be text'],
  [/^must be an array$/, 'must be a list'],
  [/^must be one of the following values: /, 'must be one of '],
];

/** What a schema found wrong, such as `lines.0.qty: Too small: …; note must be …`, as sentences. */
export function plainProblems(problems: string): string {
  return problems.split('; ').map(plainProblem).join(' ');
}

function plainProblem(problem: string): string {
  const whole = plainRule(problem);
  if (whole) return `The value ${whole}.`;
  const [, path, rule] =
    /^([^\s:]+): (.*)$/s.exec(problem) ?? /^(\S+) ((?:must|should) .*)$/s.exec(problem) ?? [];
  if (path === undefined || rule === undefined) return sentenceOf(problem);
  const field = path === 'it' ? 'The value' : `“${isolated(fieldOf(path))}”`;
  const plain = plainRule(rule) ?? rule.replace(/\.$/, '');
  return /^[a-z]/.test(plain) ? `${field} ${plain}.` : `${field}: ${isolated(plain)}.`;
}

function plainRule(text: string): string | undefined {
  const [pattern, plain] = RULES.find(([one]) => one.test(text)) ?? [];
  if (!pattern || !plain) return undefined;
  return typeof plain === 'string' ? text.replace(pattern, plain) : text.replace(pattern, plain);
}

/** As a form labels it: `lines.0.unitPrice` is "Lines 1, Unit price". */
function fieldOf(path: string): string {
  const keys = path.split('.');
  const named = keys.map((key) =>
    /^\d+$/.test(key) ? ` ${Number(key) + 1}` : `, ${wordsOf(key)}`,
  );
  return named.join('').replace(/^,? /, '');
}

/** An error reply of the server's. A list of messages is what it found wrong with a request's fields. */
export function plainReply({ message, refused }: Pick<ErrorReply, 'message' | 'refused'>): string {
  if (refused)
    return `That ${refused.subject} was not accepted. ${plainProblems(refused.problems)}`;
  return Array.isArray(message) ? plainProblems(message.join('; ')) : plainRefusal(message);
}

/** A sentence of the server's, with states in words and without the names of options. */
export function plainRefusal(message: string): string {
  return message
    .replace(/TASK_STATE_(\w+)/g, (_, state: string) => state.toLowerCase().replace('_', ' '))
    .replace(/ \((?:limits\.\w+|readOnly)\)/g, '');
}
