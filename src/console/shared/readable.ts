// Numbers and dates for a reader. No digit is dropped or rounded, and anything in doubt is left as it is.

const NAMES_A_THING =
  /(^| )(ids?|no|nr|num|number|code|zip|postcode|pin|phone|tel|mobile|account|acct|iban|ref|reference|year|sku|serial|order|invoice|ticket|port|version|timestamp)$/;
const NAMES_AN_AMOUNT =
  /(^| )(amount|total|subtotal|sum|price|cost|balance|fee|tax|net|gross|salary|budget|limit)( |$)/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** `1234567.89` as "1,234,567.89", unless its key says that it names something, as `accountId` does. */
export function readableNumber(value: number | string, key: string): string | undefined {
  const [, sign, whole, fraction = ''] = /^(-?)([1-9]\d{3,})(\.\d+)?$/.exec(String(value)) ?? [];
  const words = key.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, ' ').toLowerCase();
  if (!whole || NAMES_A_THING.test(words)) return undefined;
  // Four digits may be a year, and digits in a text may be anything.
  const isPlainlyNumber = typeof value === 'number' && (fraction !== '' || whole.length > 4);
  if (!isPlainlyNumber && !NAMES_AN_AMOUNT.test(words)) return undefined;
  return `${sign}${BigInt(whole).toLocaleString('en')}${fraction}`;
}

/** An ISO date as "28 Jan 2027". A time with an offset is given in the reader's zone, which is named. */
export function readableTime(text: string): string | undefined {
  const [, day, time, seconds = '', offset] = ISO_TIME.exec(text) ?? [];
  // `Date` takes the 30th of February for a day in March.
  if (!day || new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  const date = new Date(time && !offset ? `${text}Z` : text);
  if (Number.isNaN(date.getTime())) return undefined;
  return date.toLocaleString('en-GB', {
    ...{ day: 'numeric', month: 'short', year: 'numeric' },
    ...(time && { hour: '2-digit', minute: '2-digit' }),
    ...(/[1-9]/.test(seconds) && { second: '2-digit' }),
    ...(offset ? { timeZoneName: 'short' } : { timeZone: 'UTC' }),
  });
}
