/** `seatClass`, `seat_class` and `seat-class` become "Seat class". A name such as `mW` or `INV-7` stays. */
export function wordsOf(name: string): string {
  const words = name.split(/[_-]+|(?<=[a-z\d])(?=[A-Z])/);
  const isWords = name.length > 2 && words.every((word) => /^[A-Za-z][a-z]+\d*$/.test(word));
  if (!isWords) return name === 'id' ? 'Id' : name;
  const text = words.join(' ').toLowerCase();
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "1 task", and "1,200 tasks". */
export function countOf(count: number, one: string, several = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : several}`;
}

/** A clause from the server, such as "it was asked again", as a sentence. */
export function sentenceOf(clause: string): string {
  return `${clause.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.$/, '')}.`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A single value as a person would write it. */
export function textOf(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
