import { Fragment, type ComponentChildren, type JSX } from 'preact';
import { turnsText } from './direction.js';

export type Fact = [name: string, value: ComponentChildren];

/** Names and values in two columns. A fact with no value is left out. */
export function Facts({ of }: { of: Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value !== undefined)
        .map(([name, value], index) => (
          <Fragment key={index}>
            <dt>
              <bdi>{name}</bdi>
            </dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** A box that may scroll, which the keyboard must be able to reach. */
export function Json({ value }: { value: unknown }): JSX.Element {
  const json = JSON.stringify(value, null, 2) ?? '';
  // Every other piece is a string, which has its own direction.
  const pieces = turnsText(json) ? json.split(/("(?:[^"\\]|\\.)*")/) : [json];
  return (
    <pre tabIndex={0}>
      {pieces.map((piece, index) => (index % 2 ? <bdi key={index}>{piece}</bdi> : piece))}
    </pre>
  );
}

export function Folded(props: { summary: string; children: ComponentChildren }): JSX.Element {
  return (
    <details>
      <summary>{props.summary}</summary>
      {props.children}
    </details>
  );
}
