import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

/** "5 minutes ago", kept up to date, with the exact time as its tooltip. */
export function RelativeTime({ at }: { at: string }): JSX.Element {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 20_000);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {fromNow(at)}
    </time>
  );
}

/** The time of day, with the date unless it is today's. */
export function ExactTime({ at }: { at: string }): JSX.Element {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={date.toString()}>
      {isToday ? date.toLocaleTimeString() : date.toLocaleString()}
    </time>
  );
}

/** The same to the minute, and with no year, where there is little room. */
export function ShortTime({ at }: { at: string }): JSX.Element {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: 'short', day: 'numeric' } as const);
  return (
    <time dateTime={at} title={date.toString()}>
      {date.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' })}
    </time>
  );
}

function fromNow(at: string): string {
  const seconds = (Date.parse(at) - Date.now()) / 1000;
  // Nearly a whole unit counts as one, so that what is due in a day does not show as 23 hours.
  const [unit, size = 1] = UNITS.find(([, length]) => Math.abs(seconds) >= length * 0.99) ?? [];
  if (!unit) return seconds > 5 ? 'in moments' : 'just now';
  return new Intl.RelativeTimeFormat('en').format(Math.round(seconds / size), unit);
}

const LENGTHS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

/** A length of time in its two largest units, such as "3 d 4 h". */
export function durationOf(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const first = LENGTHS.findIndex(([, length]) => ms >= length);
  const parts = LENGTHS.slice(first, first + 2).flatMap(([unit, length], index) => {
    const count = Math.floor((index === 0 ? ms : ms % (LENGTHS[first]?.[1] ?? 1)) / length);
    return count > 0 ? `${count} ${unit}` : [];
  });
  return parts.join(' ');
}
