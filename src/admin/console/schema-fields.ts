import { h } from './dom.js';
import { labeled } from './widgets.js';

/** What a form uses of a JSON Schema. The skill checks the rest. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  minimum?: number;
  maximum?: number;
}

export interface Field {
  element: HTMLElement;
  /** `undefined` if it was left empty. Throws if what was typed cannot be read. */
  read(): unknown;
}

export interface FieldOptions {
  required: boolean;
  /** An optional object is left out when empty, so the browser must not demand its fields. */
  inOptional?: boolean;
  secret: boolean;
}

type Control = [HTMLElement, Field['read']];

/** The fields of an object's properties, which read as one object. */
export function objectFields(schema: Schema, options: FieldOptions): Field {
  const inOptional = options.inOptional || !options.required;
  const fields = Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const required = schema.required?.includes(name) ?? false;
    return [name, fieldFor(name, property, { ...options, required, inOptional })] as const;
  });
  return {
    element: h('fieldset', 'stack', ...fields.map(([, { element }]) => element)),
    read() {
      const values = fields.map(([name, field]) => [name, field.read()]);
      const given = values.filter(([, value]) => value !== undefined);
      return given.length > 0 || !inOptional ? Object.fromEntries(given) : undefined;
    },
  };
}

export function fieldFor(name: string, schema: Schema, options: FieldOptions): Field {
  const title = schema.title ?? wordsOf(name);
  const label = h('span', {}, title, !options.required && h('span', 'muted', ' (optional)'));
  if (schema.properties) {
    const group = objectFields(schema, options);
    group.element.classList.add('group');
    group.element.prepend(h('legend', {}, label));
    return group;
  }
  const [control, read] = controlFor(title, schema, options.secret);
  control.toggleAttribute('required', options.required && !options.inOptional);
  const hint = schema.description && h('span', 'muted', schema.description);
  return { element: labeled(label, control, hint), read };
}

function controlFor(title: string, schema: Schema, secret: boolean): Control {
  const type = [schema.type].flat().find((one) => one !== 'null');
  const choices = 'const' in schema ? [schema.const] : schema.enum;
  if (choices || type === 'boolean') return select(choices ?? [true, false], schema.default);
  const value = schema.default as string | number | undefined;
  if (type === 'number' || type === 'integer') {
    const step = type === 'integer' ? 1 : 'any';
    const input = h('input', {
      type: 'number',
      step,
      min: schema.minimum,
      max: schema.maximum,
      value,
    });
    return [input, () => (input.value === '' ? undefined : input.valueAsNumber)];
  }
  if (type === 'string') {
    const kind = secret ? 'password' : 'text';
    const input = h('input', { type: kind, autocomplete: 'off', value });
    return [input, () => input.value || undefined];
  }
  const placeholder = type === 'array' ? 'JSON, such as ["a", "b"]' : 'JSON';
  const area = h('textarea', { class: 'mono', rows: 2, placeholder }, JSON.stringify(value));
  return [area, () => parse(title, area.value, type === undefined)];
}

function select(choices: unknown[], initial: unknown): Control {
  const options = choices.map((choice, value) =>
    h('option', { value, selected: choice === initial }, choiceLabel(choice)),
  );
  const element = h('select', {}, h('option', { value: '' }, 'Choose…'), ...options);
  return [element, () => choices[element.selectedIndex - 1]];
}

function choiceLabel(choice: unknown): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No';
  return typeof choice === 'string' ? choice : JSON.stringify(choice);
}

function parse(title: string, text: string, mayBeText: boolean): unknown {
  if (!text.trim()) return undefined;
  try {
    return JSON.parse(text.trim());
  } catch {
    if (mayBeText) return text;
    throw new Error(`"${title}" is not valid JSON.`);
  }
}

/** `seatClass` and `seat_class` become "Seat class". */
export function wordsOf(name: string): string {
  const words = name
    .replace(
      /([a-z\d])([A-Z])(?![A-Z])/g,
      (_, end: string, start: string) => `${end} ${start.toLowerCase()}`,
    )
    .replace(/_+/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}
