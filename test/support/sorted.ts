/** A copy in the order of each item's text, for lists whose own order does not matter. */
export function sorted(items: Iterable<unknown>): any[] {
  return [...items].sort((a, b) => (String(a) < String(b) ? -1 : 1));
}
