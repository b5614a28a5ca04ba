import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { forget } from '../shared/kept.js';
import { isRecord, wordsOf } from '../shared/words.js';
import { listValue } from './choice-controls.js';
import { blank, Group, useDraft, type ControlProps, type Reader } from './control.js';

/** An object's properties. An optional object has a box to tick, and demands nothing until then. */
export function ObjectControl(props: ControlProps): JSX.Element {
  const { label, schema, root, initial, credentials, reader, Field } = props;
  const isOptional = !props.isOutermost && (!props.required || schema.nullable);
  const [isIncluded, setIncluded] = useDraft(props, 'included', !isOptional || isRecord(initial));
  const fields = Object.entries(schema.properties ?? {}).map(([name, property]) => ({
    name,
    property,
    reader: {} as Reader,
  }));
  reader.read = (mayBeBlank) => {
    if (!isIncluded) return blank(props, mayBeBlank);
    const given = fields
      .map((field) => [field.name, field.reader.read?.(mayBeBlank)])
      .filter(([, value]) => value !== undefined);
    const isLeftOut = mayBeBlank && given.length === 0 && !!schema.required?.length;
    return isLeftOut ? undefined : Object.fromEntries(given);
  };
  return (
    <Group of={props}>
      {isOptional && (
        <label class="check">
          <input type="checkbox" checked={isIncluded} onChange={() => setIncluded(!isIncluded)} />
          Set {label.toLowerCase()}
        </label>
      )}
      {isIncluded &&
        fields.map(({ name, property, reader }) => (
          <Field
            key={name}
            label={property.title ?? wordsOf(name)}
            draft={`${props.draft}${encodeURIComponent(name)}/`}
            schema={property}
            required={schema.required?.includes(name) ?? false}
            initial={isRecord(initial) && Object.hasOwn(initial, name) ? initial[name] : undefined}
            {...{ root, credentials, reader }}
          />
        ))}
    </Group>
  );
}

interface Row {
  key: number;
  draft: string;
  reader: Reader;
}

/** A list whose rows are added and removed. */
export function ListControl(props: ControlProps): JSX.Element {
  const { label, schema, root, initial, credentials, reader, Field } = props;
  const addButton = useRef<HTMLButtonElement>(null);
  const given: unknown[] = Array.isArray(initial) ? initial : [];
  // The first rows have the keys of their places in the default, and those that are added follow.
  const [keys, setKeys] = useDraft(props, 'rows', [...given.keys()]);
  const rows = keys.map((key): Row => ({ key, draft: `${props.draft}${key}/`, reader: {} }));
  const add = (): void => setKeys([...keys, Math.max(given.length - 1, ...keys) + 1]);
  reader.read = (mayBeBlank) => {
    const items = rows.map((row) => row.reader.read?.(mayBeBlank));
    return listValue(
      props,
      items.filter((item) => item !== undefined),
      mayBeBlank,
    );
  };
  const remove = (row: Row): void => {
    forget(row.draft);
    setKeys(keys.filter((key) => key !== row.key));
    addButton.current?.focus();
  };
  return (
    <Group of={props}>
      {rows.map((row, index) => (
        <div key={row.key} class="list-row">
          <Field
            label={`${label} ${index + 1}`}
            schema={schema.items ?? {}}
            initial={given[row.key]}
            draft={row.draft}
            reader={row.reader}
            required
            {...{ root, credentials }}
          />
          <button
            type="button"
            class="quiet"
            aria-label={`Remove ${label} ${index + 1}`}
            onClick={() => remove(row)}
          >
            Remove
          </button>
        </div>
      ))}
      <div>
        <button ref={addButton} type="button" onClick={add}>
          Add to {label.toLowerCase()}
        </button>
      </div>
    </Group>
  );
}
