/** A provider that asks for more than this is asked again by then. */
const MAX_MS = 86_400_000;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** As in "Please try again in 1m30s", "Please retry in 34.07s" and "retry after 6 seconds". */
const IN_WORDS =
  /\b(?:try again|retry) (?:in|after) ((?:\d{1,12}(?:\.\d{1,12})? ?[a-z]{1,12} ?){1,4})/i;

/** OpenAI's and Anthropic's names for what is left of one limit. */
const REMAINING = /^(x|anthropic)-ratelimit-.*remaining/;

interface ProviderError {
  message?: unknown;
  cause?: unknown;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  /** The parsed body, or the error event of a stream. */
  data?: unknown;
}

/** The wait that a provider asks for, in the most exact of the ways in which it says so. */
export function retryAfterMs(error: unknown): number | undefined {
  const { message, cause, responseHeaders, responseBody, data } = Object(error) as ProviderError;
  const headers = new Headers(responseHeaders);
  const ms =
    inRetryHeaders(headers) ??
    // Gemini rounds its `retryDelay` down to whole seconds, and has the exact time in its message.
    longest([...retryDelaysIn(parsed(responseBody) ?? data ?? error), inWords(message)]) ??
    longest(resetsIn(headers));
  if (ms !== undefined) return Math.min(Math.max(ms, 0), MAX_MS);
  return cause ? retryAfterMs(cause) : undefined;
}

function inRetryHeaders(headers: Headers): number | undefined {
  const after = headers.get('retry-after') || undefined;
  return [
    Number(headers.get('retry-after-ms') || headers.get('x-ms-retry-after-ms') || undefined),
    Number(after) * 1000,
    Date.parse(after ?? '') - Date.now(),
  ].find(Number.isFinite);
}

/** Google's `RetryInfo`, which is one of an error's details. Vertex AI may put the error in a list. */
function retryDelaysIn(body: unknown): number[] {
  const [first] = [body].flat();
  const { error = first } = Object(first) as { error?: unknown };
  const { details } = Object(error) as { details?: unknown };
  return (Array.isArray(details) ? details : []).map((detail) => {
    const { retryDelay } = Object(detail) as { retryDelay?: unknown };
    return typeof retryDelay === 'string' ? durationMs(retryDelay) : NaN;
  });
}

function inWords(message: unknown): number {
  return durationMs((typeof message === 'string' && IN_WORDS.exec(message)?.[1]) || '');
}

/** Every response says when each limit is reset, which counts only for those that are used up. */
function resetsIn(headers: Headers): number[] {
  return [...headers]
    .filter(([name, left]) => REMAINING.test(name) && left === '0')
    .map(([name]) => headers.get(name.replace('remaining', 'reset')) ?? '')
    .map((reset) => (reset.includes(':') ? Date.parse(reset) - Date.now() : durationMs(reset)));
}

/** Reads `250ms`, `1m30.5s` or `6 seconds`, and gives NaN for anything else. */
function durationMs(text: string): number {
  const terms = text.matchAll(/(\d{1,12}(?:\.\d{1,12})?) ?(ms|milli|s|m|h)/gi);
  const ms = [...terms].map(
    ([, count, unit = '']) => Number(count) * (UNIT_MS[unit.toLowerCase()] ?? 1),
  );
  return ms.length > 0 ? ms.reduce((sum, term) => sum + term) : NaN;
}

function longest(waits: number[]): number | undefined {
  const known = waits.filter(Number.isFinite);
  return known.length > 0 ? Math.max(...known) : undefined;
}

function parsed(body: string | undefined): unknown {
  try {
    return JSON.parse(body ?? '');
  } catch {
    return undefined;
  }
}
