import type { ComponentChildren, JSX } from 'preact';
import { useErrorBoundary, useState } from 'preact/hooks';
import { Notice } from '../shared/notices.js';
import { FieldError, type Reader } from './control.js';
import { DecisionButtons } from './decision.js';
import { Field } from './field.js';
import { literalOf, simplify, without, type Schema } from './schema.js';

interface Props {
  schema: Schema;
  credentials?: boolean;
  /** The key under which what is typed is kept. It ends with a slash. */
  draft: string;
  /** The label of a value that has no fields, such as a plain text. */
  label?: string;
  /** The whole value may be left out. */
  isOptional?: boolean;
  /** Shown below the schema's fields. */
  children?: ComponentChildren;
  /** The button's text. */
  submit?: string;
  disabled: boolean;
  onAnswer: (value: unknown) => void;
}

/** A part of a form. An approval whose two outcomes have different fields has a part for each. */
interface Part {
  label: string;
  schema: Schema;
  /** The one outcome that it is for. */
  approved?: boolean;
  reader: Reader;
}

/** A form made from a JSON Schema. One with a boolean `approved` gets Approve and Decline. */
export function AnswerForm(props: Props): JSX.Element {
  // A schema may come from a remote agent, and a broken one must not take the screen down with it.
  const [error] = useErrorBoundary();
  return (
    <SchemaForm key={error ? 'free' : 'given'} {...props} schema={error ? {} : props.schema} />
  );
}

function SchemaForm(props: Props): JSX.Element {
  const { schema: root, credentials = false, submit = 'Send answer', disabled, onAnswer } = props;
  const [problem, setProblem] = useState<string>();
  const approval = approvalParts(root);
  const parts: Part[] = approval ?? [{ label: props.label ?? 'Answer', schema: root, reader: {} }];

  function answer(approved?: boolean): void {
    const part = parts.find((one) => one.approved === approved) ?? parts[0];
    try {
      // Declining needs no other field, unless the schema has fields for just that.
      const value = part?.reader.read?.(approved === false && part.approved === undefined);
      setProblem(undefined);
      onAnswer(approval ? { ...(value as object), approved } : value);
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      setProblem(error.message);
      document.getElementById(error.controlId)?.focus();
    }
  }

  return (
    <form
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (!approval && !disabled) answer();
      }}
    >
      <fieldset class="stack fields" disabled={disabled}>
        {parts
          .filter(({ schema }) => !approval || Object.keys(schema.properties ?? {}).length > 0)
          .map(({ label, schema, approved, reader }) => (
            <Field
              key={label}
              required={!props.isOptional}
              draft={`${props.draft}${label}/`}
              isOutermost={approved === undefined}
              {...{ label, schema, root, credentials, reader }}
            />
          ))}
        {props.children}
        {problem && <Notice tone="red">{problem}</Notice>}
        {approval ? (
          <DecisionButtons onDecide={answer} />
        ) : (
          <div class="row decision">
            <button class="primary">{submit}</button>
          </div>
        )}
      </fieldset>
    </form>
  );
}

/** The fields beside `approved`, if the schema is an approval's. */
function approvalParts(root: Schema): Part[] | undefined {
  const schema = simplify(root, root);
  const partOf = (label: string, whole: Schema, approved?: boolean): Part => ({
    label,
    schema: without(whole, 'approved'),
    approved,
    reader: {},
  });
  if (!schema.anyOf) {
    const verdicts = simplify(schema.properties?.approved ?? {}, root).enum;
    return verdicts?.includes(true) && verdicts.includes(false)
      ? [partOf('Answer', schema)]
      : undefined;
  }
  const [yes, no] = [true, false].map((approved) =>
    schema.anyOf?.find((option) => literalOf(option, 'approved', root) === approved),
  );
  if (!yes || !no || schema.anyOf.length > 2) return undefined;
  return [partOf('If you approve', yes, true), partOf('If you decline', no, false)];
}
