import { createHash } from 'node:crypto';

/** Choices that depend only on the seed and on how many came before. */
export function seeded(seed) {
  let count = 0;
  const next = () =>
    createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    chance: (odds) => next() < odds,
    pick: (items) => items[between(0, items.length - 1)],
  };
}
