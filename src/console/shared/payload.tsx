import type { JSX } from 'preact';
import { readableNumber, readableTime } from './readable.js';
import { Facts } from './values.js';
import { isRecord, textOf } from './words.js';

const MOST_COLUMNS = 16;

/** Any JSON, whole, for a reader who does not know JSON. Keys are shown as they were sent. */
export function Payload({ value }: { value: unknown }): JSX.Element | null {
  if (isBlank(value)) return null;
  return (
    <div class="payload">
      <Value name="" value={value} />
    </div>
  );
}

interface ValueProps {
  /** The key that it is under, which tells an amount from an account's number. */
  name: string;
  value: unknown;
}

export function Value({ name, value }: ValueProps): JSX.Element {
  if (isBlank(value)) return <span class="muted">None</span>;
  if (Array.isArray(value)) return <List name={name} items={value} />;
  if (!isRecord(value)) return <Single name={name} value={value} />;
  return (
    <Facts
      of={Object.entries(value).map(([key, one]) => [key, <Value name={key} value={one} />])}
    />
  );
}

/** One that is made readable has what was sent as its tooltip. */
function Single({ name, value }: ValueProps): JSX.Element {
  const text = textOf(value);
  const readable =
    readableTime(text) ?? readableNumber(typeof value === 'number' ? value : text, name);
  return (
    <bdi class={readable ? 'figure' : 'prose'} title={readable && text}>
      {readable ?? text}
    </bdi>
  );
}

function List({ name, items }: { name: string; items: unknown[] }): JSX.Element {
  const columns = columnsOf(items);
  if (columns) return <Rows rows={items as Record<string, unknown>[]} columns={columns} />;
  return (
    <ul class="items">
      {items.map((item, index) => (
        <li key={index}>
          <Value name={name} value={item} />
        </li>
      ))}
    </ul>
  );
}

/** The keys of several items that make a table: all objects or all lists, which fill at least half of it. */
function columnsOf(items: unknown[]): string[] | undefined {
  if (items.length < 2 || !(items.every(isRecord) || items.every(Array.isArray))) return undefined;
  const keys = items.flatMap((item) => Object.keys(item));
  const columns = [...new Set(keys)];
  const isFilled = keys.length > 0 && 2 * keys.length >= columns.length * items.length;
  return isFilled && columns.length <= MOST_COLUMNS ? columns : undefined;
}

function Rows({
  rows,
  columns,
}: {
  rows: Record<string, unknown>[];
  columns: string[];
}): JSX.Element {
  const classes = columns.map((key) =>
    rows.every((row) => typeof (row[key] ?? 0) === 'number') ? 'numeric' : undefined,
  );
  return (
    <div class="rows" tabIndex={0}>
      <table>
        {!Array.isArray(rows[0]) && (
          <thead>
            <tr>
              {columns.map((key, at) => (
                <th key={key} scope="col" class={classes[at]}>
                  <bdi>{key}</bdi>
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((key, at) => (
                <td key={key} class={classes[at]}>
                  {Object.hasOwn(row, key) && <Value name={key} value={row[key]} />}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function isBlank(value: unknown): boolean {
  return value == null || (typeof value === 'object' && Object.keys(value).length === 0);
}
