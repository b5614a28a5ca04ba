import type { JSX } from 'preact';
import { isolated } from '../shared/direction.js';
import { isRecord, textOf, wordsOf } from '../shared/words.js';
import {
  blank,
  FieldError,
  Group,
  Labeled,
  useDraft,
  type ControlProps,
  type Reader,
} from './control.js';
import { discriminatorOf, literalOf, simplify, without, type PlainSchema } from './schema.js';

interface SelectProps {
  id: string;
  labels: string[];
  /** -1 for none. */
  index: number;
  onChange: (index: number) => void;
}

function Select({ id, labels, index, onChange }: SelectProps): JSX.Element {
  return (
    <select id={id} value={index} onChange={(event) => onChange(Number(event.currentTarget.value))}>
      <option value={-1}>Choose…</option>
      {labels.map((label, value) => (
        <option key={value} value={value}>
          {isolated(label)}
        </option>
      ))}
    </select>
  );
}

/** One of several literals. Yes or no is such a choice, so that no answer is given by not looking. */
export function ChoiceControl(props: ControlProps): JSX.Element {
  const values = props.schema.enum ?? [];
  const [index, setIndex] = useDraft(props, 'choice', values.indexOf(props.initial));
  props.reader.read = (mayBeBlank) => (index < 0 ? blank(props, mayBeBlank) : values[index]);
  return (
    <Labeled of={props}>
      <Select id={props.id} labels={values.map(textOf)} index={index} onChange={setIndex} />
    </Labeled>
  );
}

/** A list of literals, as a box to tick for each. */
export function ChoicesControl(props: ControlProps): JSX.Element {
  const { schema, root, initial, reader } = props;
  const values = simplify(schema.items ?? {}, root).enum ?? [];
  const [chosen, setChosen] = useDraft<unknown[]>(
    props,
    'choices',
    Array.isArray(initial) ? initial : [],
  );
  reader.read = (mayBeBlank) => listValue(props, chosen, mayBeBlank);
  const toggle = (value: unknown): void =>
    setChosen(values.filter((one) => chosen.includes(one) !== (one === value)));
  return (
    <Group of={props}>
      <div class="row">
        {values.map((value, index) => (
          <label key={index} class="check">
            <input
              type="checkbox"
              checked={chosen.includes(value)}
              onChange={() => toggle(value)}
            />
            <bdi>{textOf(value)}</bdi>
          </label>
        ))}
      </div>
    </Group>
  );
}

/** An empty list is left out if it is optional, unless that would bring a default back. */
export function listValue(props: ControlProps, items: unknown[], mayBeBlank: boolean): unknown {
  const { minItems = 0 } = props.schema;
  const mayBeLeftOut = props.required ? mayBeBlank && minItems > 0 : props.initial === undefined;
  if (items.length === 0 && mayBeLeftOut) return undefined;
  if (items.length >= minItems) return items;
  throw new FieldError(props, `needs at least ${minItems} ${minItems === 1 ? 'item' : 'items'}`);
}

/** A union: a choice of its options, and then the fields of the one that is chosen. */
export function UnionControl(props: ControlProps): JSX.Element {
  const { schema, root, initial, reader, Field } = props;
  const options = (schema.anyOf ?? []).map((option) => simplify(option, root));
  const key = discriminatorOf(options, root);
  const tags = options.map((option) => key && literalOf(option, key, root));
  const first = key
    ? tags.indexOf(isRecord(initial) ? initial[key] : undefined)
    : options.findIndex((option) => fits(option, initial));
  const [index, setIndex] = useDraft(props, 'option', first);
  const option = options[index];
  const inner: Reader = {};
  reader.read = (mayBeBlank) => {
    if (!option) return blank(props, mayBeBlank);
    if (option.enum?.length === 1) return option.enum[0];
    const value = inner.read?.(mayBeBlank);
    return key ? { [key]: tags[index], ...(value as object) } : value;
  };
  const labels = options.map((one, at) => one.title ?? (key ? textOf(tags[at]) : nameOf(one)));
  const label = props.isOutermost && key ? wordsOf(key) : props.label;
  return (
    <div class="stack fields">
      <Labeled of={{ ...props, label }}>
        <Select id={props.id} labels={labels} index={index} onChange={setIndex} />
      </Labeled>
      {option && option.enum?.length !== 1 && (
        <Field
          {...props}
          key={index}
          draft={`${props.draft}${index}/`}
          label={`${props.label} (${labels[index]})`}
          schema={key ? without(option, key) : option}
          initial={index === first ? initial : undefined}
          required
          isOutermost
          reader={inner}
        />
      )}
    </div>
  );
}

function fits({ type, enum: literals }: PlainSchema, value: unknown): boolean {
  if (literals) return literals.includes(value);
  return (type === 'integer' ? 'number' : type) === (Array.isArray(value) ? 'array' : typeof value);
}

const TYPE_NAMES: Record<string, string> = {
  string: 'Text',
  integer: 'Whole number',
  array: 'List',
  'date-time': 'Date and time',
};

function nameOf({ enum: literals, properties, format, type = 'other' }: PlainSchema): string {
  if (literals) return literals.map(textOf).join(' or ');
  if (properties) return Object.keys(properties).map(wordsOf).join(', ');
  return TYPE_NAMES[format ?? type] ?? wordsOf(format ?? type);
}
