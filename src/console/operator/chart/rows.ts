import type { Span, SpanKind } from './spans.js';

const MOST_ROWS = 24;

/** Spans that are closer than this share of the chart's width are drawn as one bar. */
const FINEST = 1 / 300;

/** One bar of the chart. Its place and length are fractions of the chart's width. */
export interface Bar {
  kind: SpanKind;
  start: number;
  end: number;
}

export interface Row {
  what: string;
  name?: string;
  /** How many spans it has, but for a step's waits between its tries. */
  count: number;
  /** The time that any of them covers. */
  ms: number;
  hasFailed: boolean;
  isOpen: boolean;
  bars: Bar[];
}

interface Chart {
  from: number;
  to: number;
  rows: Row[];
}

/** A row for each call, in the order in which they began. However long the log, it has few rows and bars. */
export function chartOf(spans: Span[]): Chart {
  const sorted = spans.toSorted((a, b) => a.from - b.from);
  const from = sorted[0]?.from ?? 0;
  const to = sorted.reduce((latest, span) => Math.max(latest, span.to), from + 1);
  const shareOf = (time: number): number => (time - from) / (to - from);
  return { from, to, rows: groupsOf(sorted).map((group) => rowOf(group, shareOf)) };
}

/**
 * Groups the spans into rows. If there are too many, names that differ only in their numbers share
 * a row, and after that the shortest spans share one.
 */
function groupsOf(spans: Span[]): Span[][] {
  const exact = byCall(spans);
  if (exact.length <= MOST_ROWS) return exact;
  const alike = byCall(
    spans.map((span) => ({ ...span, name: span.name?.replace(/[\da-f-]{32,}|\d+/g, '#') })),
  );
  if (alike.length <= MOST_ROWS) return alike;
  const lengths = new Map(alike.map((group) => [group, coveredBy(group)]));
  const byLength = alike.toSorted((a, b) => (lengths.get(b) ?? 0) - (lengths.get(a) ?? 0));
  const longest = new Set(byLength.slice(0, MOST_ROWS - 1));
  const others = byLength
    .slice(MOST_ROWS - 1)
    .flat()
    .sort((a, b) => a.from - b.from);
  return [
    ...alike.filter((group) => longest.has(group)),
    others.map((span) => ({ ...span, what: 'All the others', name: undefined })),
  ];
}

function byCall(spans: Span[]): Span[][] {
  const groups = new Map<string, Span[]>();
  for (const span of spans) {
    const key = `${span.what} ${span.name}`;
    if (!groups.get(key)?.push(span)) groups.set(key, [span]);
  }
  return [...groups.values()];
}

function rowOf(spans: Span[], shareOf: (time: number) => number): Row {
  const bars: Bar[] = [];
  const latest = new Map<SpanKind, Bar>();
  for (const { kind, from, to } of spans) {
    const bar = latest.get(kind);
    const next = { kind, start: shareOf(from), end: shareOf(to) };
    if (bar && next.start - bar.end < FINEST) {
      bar.end = Math.max(bar.end, next.end);
    } else {
      bars.push(next);
      latest.set(kind, next);
    }
  }
  const { what, name } = spans[0] as Span;
  return {
    ...{ what, name, bars, ms: coveredBy(spans) },
    count: spans.filter(({ what: one, kind }) => !(kind === 'wait' && one === 'Step')).length,
    hasFailed: spans.at(-1)?.kind === 'failed',
    isOpen: spans.some(({ isOpen }) => isOpen),
  };
}

/** The spans are in the order in which they began. */
function coveredBy(spans: Span[]): number {
  let ms = 0;
  let reached = -Infinity;
  for (const { from, to } of spans) {
    ms += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return ms;
}
