import { isRecord, wordsOf } from '../shared/words.js';
import { simplify, type Schema } from './schema.js';

/** A place in which an approval's data differs from its request. A side that lacks it is `undefined`. */
export interface Change {
  /** As the form labels it, such as "Lines 2, Amount". */
  label: string;
  /** The last key on the way to it. */
  name: string;
  from: unknown;
  to: unknown;
}

/**
 * Each place in which `to` differs from `from`. A payload may have more than the schema's fields, such
 * as the supplier's name beside the amount, and the data does not change those by lacking them.
 */
export function changesOf(from: unknown, to: unknown, root: Schema): Change[] {
  function within(at: Change, given: Schema): Change[] {
    const { label, name, from, to } = at;
    const schema = simplify(given, root);
    if (isRecord(from) && isRecord(to)) {
      const fields = fieldsOf(schema);
      const dropped = Object.keys(from).filter((key) => !fields || Object.hasOwn(fields, key));
      return [...new Set([...Object.keys(to), ...dropped])].flatMap((key) => {
        const field = (ownOf(fields ?? {}, key) ?? {}) as Schema;
        const title = field.title ?? wordsOf(key);
        const place = { label: label ? `${label}, ${title}` : title, name: key };
        return within({ ...place, from: ownOf(from, key), to: ownOf(to, key) }, field);
      });
    }
    if (Array.isArray(from) && Array.isArray(to)) {
      return Array.from({ length: Math.max(from.length, to.length) }).flatMap((_, index) => {
        const place = { label: `${label || 'Item'} ${index + 1}`, name };
        return within({ ...place, from: from[index], to: to[index] }, schema.items ?? {});
      });
    }
    return (from ?? null) === (to ?? null) ? [] : [{ ...at, label: label || 'Value' }];
  }
  // An approval with no payload has `{}`, which is no earlier value of a number or a text.
  const hasNoPayload = isRecord(from) && Object.keys(from).length === 0 && !isRecord(to);
  return within({ label: '', name: '', from: hasNoPayload ? undefined : from, to }, root);
}

/** An object's fields, and for a union those of all its options. */
function fieldsOf({ properties, anyOf }: Schema): Schema['properties'] {
  if (!anyOf) return properties;
  return Object.assign({}, ...anyOf.map((option) => option.properties)) as Schema['properties'];
}

function ownOf(object: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
