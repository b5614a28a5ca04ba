import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { EventView } from '../../../admin/replies.js';
import type { Tone } from '../../shared/notices.js';
import { durationOf, ExactTime } from '../../shared/time.js';
import { quoted } from '../parts/names.js';
import { WAIT_KINDS } from '../parts/waits.js';
import { chartOf, type Bar, type Row } from './rows.js';
import { spansOf, type SpanKind } from './spans.js';

const KINDS: Record<SpanKind, [label: string, tone: Tone]> = {
  step: ['Work', 'green'],
  failed: ['Failed try', 'red'],
  wait: ['Waiting', 'blue'],
  stopped: ['Stopped', 'amber'],
  queue: ['Queued', 'grey'],
};

/** How often the bars of what is still going on grow. */
const TICK_MS = 5000;

/** So that a step of milliseconds is still seen beside a wait of days. */
const NARROWEST = 0.006;

/** A task's steps and waits over time. It is a table, so a screen reader gets each row's name and length. */
export function TimeChart({ events }: { events: EventView[] }): JSX.Element | null {
  const tick = Math.floor(Date.now() / TICK_MS);
  return useMemo(() => {
    const { from, to, rows } = chartOf(spansOf(events, Date.now()));
    if (!rows.some(({ name }) => name !== undefined) && rows.length < 2) return null;
    const kinds = new Set(rows.flatMap(({ bars }) => bars.map(({ kind }) => kind)));
    return (
      <section class="card stack tight" aria-label="Where the time went">
        <div class="row">
          <h2>Where the time went</h2>
          <span class="muted">{durationOf(to - from)} in all</span>
          <span class="row end legend" aria-hidden="true">
            {Object.entries(KINDS)
              .filter(([kind]) => kinds.has(kind as SpanKind))
              .map(([kind, [label, tone]]) => (
                <span key={kind} class={tone}>
                  {label}
                </span>
              ))}
          </span>
        </div>
        <table class="chart">
          <tbody>
            {rows.map((row) => (
              <ChartRow key={`${row.what} ${row.name}`} row={row} total={to - from} />
            ))}
          </tbody>
        </table>
        <div class="axis muted">
          <ExactTime at={new Date(from).toISOString()} />
          {rows.some(({ isOpen }) => isOpen) ? (
            <span>Now</span>
          ) : (
            <ExactTime at={new Date(to).toISOString()} />
          )}
        </div>
      </section>
    );
  }, [events, tick]);
}

function ChartRow({ row, total }: { row: Row; total: number }): JSX.Element {
  const { what, name, count, ms, bars, hasFailed, isOpen } = row;
  const label = name === undefined ? what : `${WAIT_KINDS[what] ?? what} ${quoted(name)}`;
  const start = durationOf((bars[0]?.start ?? 0) * total);
  return (
    <tr>
      <th scope="row" title={label}>
        {label}
        {count > 1 && <span class="muted"> ×{count.toLocaleString('en')}</span>}
      </th>
      <td class="track">
        <svg role="img" aria-label={`Began after ${start}${hasFailed ? ', and failed' : ''}`}>
          {bars.map((bar, index) => (
            <BarShape key={index} bar={bar} />
          ))}
        </svg>
      </td>
      <td class="figure">
        {durationOf(ms)}
        {isOpen && <span class="muted"> so far</span>}
      </td>
    </tr>
  );
}

function BarShape({ bar: { kind, start, end } }: { bar: Bar }): JSX.Element {
  const width = Math.max(end - start, NARROWEST);
  const x = Math.min(start, 1 - width);
  return (
    <rect class={KINDS[kind][1]} x={`${100 * x}%`} width={`${100 * width}%`} height="100%" rx={2} />
  );
}
