/** Lists by key, from which each is taken once. */
export class Piles extends Map<string, any[]> {
  static of(items, keyOf) {
    const piles = new Piles();
    for (const item of items) piles.add(keyOf(item), item);
    return piles;
  }

  add(key, item) {
    if (!this.get(key)?.push(item)) this.set(key, [item]);
  }

  take(key) {
    const pile = this.get(key) ?? [];
    this.delete(key);
    return pile;
  }
}
