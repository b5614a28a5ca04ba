import type { ComponentChildren, FunctionComponent, JSX } from 'preact';
import { isolated } from '../shared/direction.js';
import { useKept } from '../shared/kept.js';
import type { PlainSchema, Schema } from './schema.js';

/**
 * How a form gets a field's value. `read` gives `undefined` for a field that is left out, and throws
 * a `FieldError` for one that cannot be sent as typed. With `mayBeBlank` nothing is required.
 */
export interface Reader {
  read?: (mayBeBlank: boolean) => unknown;
}

export interface FieldProps {
  label: string;
  schema: Schema;
  /** The whole schema, which references lead into. */
  root: Schema;
  required: boolean;
  /**
   * The value for this field in an enclosing object's default. It outranks the field's own default.
   */
  initial?: unknown;
  /** Whether the form asks for credentials. */
  credentials: boolean;
  /** The key under which what is typed is kept. It ends with a slash. */
  draft: string;
  /** The outermost group has no frame or title. */
  isOutermost?: boolean;
  reader: Reader;
}

export interface ControlProps extends FieldProps {
  id: string;
  schema: PlainSchema;
  /** For a control that has fields inside it. */
  Field: FunctionComponent<FieldProps>;
}

/**
 * A field cannot be sent as typed. The message names the field and the rule, and never the value,
 * which may be a secret.
 */
export class FieldError extends Error {
  readonly controlId: string;

  constructor({ label, id }: ControlProps, problem: string) {
    super(`“${isolated(label)}” ${problem}.`);
    this.controlId = id;
  }
}

/** `useState` for a control. What may be a secret is kept in memory only. */
export function useDraft<Value>(
  { draft, credentials, schema }: ControlProps,
  name: string,
  initial: Value,
): [Value, (value: Value) => void] {
  const isSecret = credentials || schema.format === 'password' || schema.writeOnly;
  return useKept(`${draft}:${name}`, initial, isSecret);
}

/** Whether the skill would put a value of its own in the place of one that is left out. */
function fallsBack({ schema }: ControlProps): boolean {
  return !schema.nullable && schema.default != null && schema.default !== '';
}

/** The value of a field that was left empty. */
export function blank(props: ControlProps, mayBeBlank: boolean): null | undefined {
  const { required, schema, initial } = props;
  if (schema.nullable && (required || initial != null)) return null;
  if (required && !mayBeBlank) throw new FieldError(props, 'is required');
  if (fallsBack(props) && !mayBeBlank) {
    throw new FieldError(props, 'needs a value. Left empty, it would go back to its default');
  }
  return undefined;
}

function Title({ of }: { of: ControlProps }): JSX.Element {
  const isOptional = (!of.required && !fallsBack(of)) || of.schema.nullable;
  return (
    <>
      <bdi>{of.label}</bdi>
      {isOptional && <span class="muted"> (optional)</span>}
    </>
  );
}

interface LabeledProps {
  of: ControlProps;
  hint?: string;
  children: ComponentChildren;
}

/** A label and a hint around the control whose id is the field's. */
export function Labeled({ of, hint, children }: LabeledProps): JSX.Element {
  const hints = [of.schema.description && isolated(of.schema.description), hint]
    .filter(Boolean)
    .join(' ');
  return (
    <div class="field">
      <label class="label" for={of.id}>
        <Title of={of} />
      </label>
      {children}
      {hints && <span class="hint">{hints}</span>}
    </div>
  );
}

/** A frame and a title around several controls. */
export function Group({ of, children }: LabeledProps): JSX.Element {
  return (
    <fieldset
      id={of.id}
      tabIndex={-1}
      class={of.isOutermost ? 'stack fields' : 'stack fields group'}
    >
      {!of.isOutermost && (
        <legend>
          <Title of={of} />
        </legend>
      )}
      {of.schema.description && (
        <span class="hint" dir="auto">
          {of.schema.description}
        </span>
      )}
      {children}
    </fieldset>
  );
}
