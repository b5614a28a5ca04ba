/** Control characters other than tab and newline, and those that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text safe for a terminal, by writing its control characters as JSON escapes. */
export function printable(text: string): string {
  return text
    .replaceAll('\r', '')
    .replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Prints an error as one line on stderr. */
export function printError(error: unknown): void {
  const { message, code } = Object(error) as { message?: string; code?: string };
  const line = (message || code || String(error)).replace(/\s+/g, ' ');
  process.stderr.write(`nest-a2a: ${printable(line)}\n`);
}
