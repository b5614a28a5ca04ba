import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { blank, FieldError, Labeled, useDraft, type ControlProps } from './control.js';
import { jsonProblem, numberProblem } from './numbers.js';
import { TextBox } from './text-box.js';

/** Among credentials only a field that plainly says who or where is left unmasked. */
const NOT_SECRET =
  /^(user ?(name)?|login|e ?mail( address)?|(account|client|tenant|user)( id| name)?|name|host( ?name)?|domain|region|url|note|reason)$/i;

function isSecret({ schema, credentials, label }: ControlProps): boolean {
  if (schema.format === 'password' || schema.writeOnly) return true;
  return credentials && schema.format !== 'email' && !NOT_SECRET.test(label);
}

export function TextControl(props: ControlProps): JSX.Element {
  const { id, schema, initial, reader } = props;
  const [text, setText] = useDraft(props, 'text', typeof initial === 'string' ? initial : '');
  reader.read = (mayBeBlank) => {
    // Leaving out a field that was cleared would bring its default back.
    if (text === '' && (!initial || schema.nullable)) return blank(props, mayBeBlank);
    if (text.length >= (schema.minLength ?? 0)) return text;
    throw new FieldError(props, `must have at least ${schema.minLength} characters`);
  };
  return (
    <Labeled of={props}>
      <TextBox id={id} value={text} onChange={setText} masked={isSecret(props)} />
    </Labeled>
  );
}

/** A text input, since a number input drops the characters that it does not like: 1,5 becomes 15. */
export function NumberControl(props: ControlProps): JSX.Element {
  const { id, schema, initial, reader } = props;
  const { type, minimum = -Infinity, maximum = Infinity } = schema;
  const [text, setText] = useDraft(
    props,
    'text',
    typeof initial === 'number' ? String(initial) : '',
  );
  reader.read = (mayBeBlank) => {
    if (!text.trim()) return blank(props, mayBeBlank);
    const value = Number(text);
    const problem =
      numberProblem(text.trim()) ||
      (type === 'integer' && !Number.isInteger(value) && 'must be a whole number') ||
      (value < minimum && `must be at least ${minimum}`) ||
      (value > maximum && `must be at most ${maximum}`);
    if (problem) throw new FieldError(props, problem);
    return value;
  };
  return (
    <Labeled of={props}>
      <input
        id={id}
        class={schema.writeOnly || props.credentials ? 'masked' : undefined}
        // A phone's keypad has no minus, and may have a comma for its point.
        inputMode={type === 'integer' && minimum >= 0 ? 'numeric' : undefined}
        autocomplete="off"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </Labeled>
  );
}

/** A date, or a date and time. A time is typed in the browser's zone and sent in UTC. */
export function DateControl(props: ControlProps): JSX.Element {
  const { id, schema, initial, reader } = props;
  const hasTime = schema.format === 'date-time';
  const given = typeof initial === 'string' ? initial : '';
  const shown = hasTime ? localTimeOf(given) : given;
  const [text, setText] = useDraft(props, 'text', shown);
  // A date that is half typed has no value, so the input must not be set again from `text`.
  const [first] = useState(text);
  reader.read = (mayBeBlank) => {
    const { validity } = document.getElementById(id) as HTMLInputElement;
    if (validity.badInput) throw new FieldError(props, 'is not complete');
    if (!text) return blank(props, mayBeBlank);
    if (text === shown) return given;
    return hasTime ? new Date(text).toISOString() : text;
  };
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <Labeled of={props} hint={hasTime ? `In your time zone, ${timeZone}.` : undefined}>
      <input
        id={id}
        type={hasTime ? 'datetime-local' : 'date'}
        max={hasTime ? '9999-12-31T23:59' : '9999-12-31'}
        defaultValue={first}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </Labeled>
  );
}

function localTimeOf(iso: string): string {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/**
 * For a schema that no other control fits. Where any value will do, it is text unless the person
 * chooses JSON. A map or a tuple can only be JSON.
 */
export function FreeControl(props: ControlProps): JSX.Element {
  const { id, schema, initial, reader } = props;
  const startsAsJson = !!schema.type || (initial !== undefined && typeof initial !== 'string');
  const [isJson, setJson] = useDraft(props, 'json', startsAsJson);
  const [text, setText] = useDraft(
    props,
    'text',
    (startsAsJson ? JSON.stringify(initial) : (initial as string)) ?? '',
  );
  reader.read = (mayBeBlank) => {
    if (text === '') return blank(props, mayBeBlank);
    if (!isJson) return text;
    const problem = jsonProblem(text.trim());
    if (problem) throw new FieldError(props, problem);
    return JSON.parse(text.trim());
  };
  const hint = schema.type && `A JSON ${schema.type}.`;
  return (
    <Labeled of={props} hint={hint}>
      <TextBox id={id} value={text} onChange={setText} masked={isSecret(props)} multiline />
      {!schema.type && (
        <label class="check">
          <input type="checkbox" checked={isJson} onChange={() => setJson(!isJson)} />
          Send as JSON
        </label>
      )}
    </Labeled>
  );
}
