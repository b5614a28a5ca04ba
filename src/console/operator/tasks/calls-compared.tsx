import { Fragment, type JSX } from 'preact';
import type { BlockedEntry, NamedCall } from '../../../log/entries.js';
import { Json } from '../../shared/values.js';
import { wordsOf } from '../../shared/words.js';
import { quoted } from '../parts/names.js';
import { WAIT_KINDS } from '../parts/waits.js';

/** The calls that a task has stored, beside those that the code makes now. What differs is marked. */
export function CallsCompared({ stored, asked }: NonNullable<BlockedEntry['calls']>): JSX.Element {
  const rows = Array.from({ length: Math.max(stored.length, asked.length) }, (_, at) => at);
  return (
    <table class="calls">
      <thead>
        <tr>
          <th scope="col">The task has stored</th>
          <th scope="col">The code now asks for</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((at) => (
          <tr key={at}>
            <Call call={stored[at]} other={asked[at]} missing="Not stored" />
            <Call call={asked[at]} other={stored[at]} missing="Not reached" />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface CallProps {
  call?: NamedCall;
  /** The call in the other column, which this one is compared with. */
  other?: NamedCall;
  /** What to say if there is no call. */
  missing: string;
}

function Call({ call, other, missing }: CallProps): JSX.Element {
  if (!call) return <td class="muted">{missing}</td>;
  const { name, asks = {} } = call;
  // Most approvals have no schema, which is worth saying only beside one that has.
  const fields = Object.entries(asks).filter(
    ([field, json]) =>
      field !== 'schema' || json !== 'null' || (other?.asks?.schema ?? json) !== json,
  );
  return (
    <td>
      <strong>
        <Marked text={kindOf(call)} other={other && kindOf(other)} />{' '}
        <Marked text={quoted(name)} other={other && quoted(other.name)} />
      </strong>
      <dl>
        {fields.map(([field, json]) => (
          <Fragment key={field}>
            <dt class="hint">{wordsOf(field)}</dt>
            <dd class={other?.asks?.[field] === json ? undefined : 'differs'}>
              <Asked json={json} />
            </dd>
          </Fragment>
        ))}
      </dl>
    </td>
  );
}

function Marked({ text, other }: { text: string; other?: string }): JSX.Element {
  return other === undefined || text === other ? <>{text}</> : <mark>{text}</mark>;
}

/** A long value is stored cut short, and is then no longer JSON. */
function Asked({ json }: { json: string }): JSX.Element {
  try {
    return <Json value={JSON.parse(json)} />;
  } catch {
    return <pre tabIndex={0}>{json}</pre>;
  }
}

function kindOf({ kind = 'call', asks }: NamedCall): string {
  return asks?.agent ? 'Delegation' : (WAIT_KINDS[kind] ?? wordsOf(kind));
}
