import utils from 'pg/lib/utils.js';

/** A parameter as `pg` would send it, for a driver that has other ideas of arrays, dates and JSON. */
export function toText(value: unknown): string | null {
  const prepared = utils.prepareValue(value);
  return Buffer.isBuffer(prepared) ? `\\x${prepared.toString('hex')}` : prepared;
}
