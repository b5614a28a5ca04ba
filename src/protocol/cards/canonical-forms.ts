import canonicalize from 'canonicalize';
import { isJsonObject, snakeCase } from '../json.js';
import { mapValues } from '../map-values.js';
import type { JsonObject } from '../model.js';
import { CARD_SHAPE, type Shape } from './card-shape.js';

/** A text that some verifier takes as the payload of a card's signatures. */
export interface CanonicalForm {
  payload: string;
  /** It leaves out some of what the card says. */
  lossy: boolean;
}

/** The most forms that one card can have. */
export const MAX_FORMS = 4;

/**
 * The distinct payloads of a card as served, the most complete first. Throws on a card that
 * RFC 8785 cannot spell, such as one with a lone surrogate.
 */
export function canonicalForms(served: object): CanonicalForm[] {
  const { signatures: _signatures, ...card } = served as JsonObject;
  const sdkCard = withoutEmpties(withoutDefaults(knownFields(card, CARD_SHAPE), CARD_SHAPE)) ?? {};
  const forms = [
    // Mastra.
    form(card, false),
    // The specification.
    form(withoutDefaults(card, CARD_SHAPE), false),
    // @a2a-js/sdk on raw JSON.
    form(sdkCard, true),
    // @a2a-js/sdk on a card that it has parsed: a second parse loses the schemes.
    form({ ...sdkCard, securitySchemes: undefined }, true),
  ];
  return forms.filter(
    ({ payload }, index) => forms.findIndex((other) => other.payload === payload) === index,
  );
}

function form(card: unknown, lossy: boolean): CanonicalForm {
  return { payload: canonicalize(card) as string, lossy };
}

/** Only the well-typed fields of 1.0, under their camelCase names. */
function knownFields(value: unknown, shape: Shape): unknown {
  if (shape === 'json') return isJsonObject(value) ? value : undefined;
  if (typeof shape === 'string') return typeof value === shape ? value : undefined;
  if ('list' in shape) {
    return Array.isArray(value) ? value.map((item) => knownFields(item, shape.list)) : undefined;
  }
  if (!isJsonObject(value)) return undefined;
  if ('map' in shape) return mapValues(value, (item) => knownFields(item, shape.map));
  const fields = mapValues(shape.fields, (field, name) =>
    knownFields(value[name] ?? value[snakeCase(name)], field),
  );
  return shape.oneOf ? Object.fromEntries(Object.entries(fields).slice(0, 1)) : fields;
}

/** Drops the 1.0 fields that ProtoJSON would omit. Unknown fields and free-form JSON stay. */
function withoutDefaults(value: unknown, shape: Shape): unknown {
  if (typeof shape === 'string') return value;
  if ('list' in shape) {
    return Array.isArray(value) ? value.map((item) => withoutDefaults(item, shape.list)) : value;
  }
  if (!isJsonObject(value)) return value;
  if ('map' in shape) return mapValues(value, (item) => withoutDefaults(item, shape.map));
  return mapValues(value, (item, name) => {
    const field = Object.hasOwn(shape.fields, name) ? shape.fields[name] : undefined;
    if (!field) return item;
    if (!shape.kept?.includes(name) && isDefault(item, field)) return undefined;
    return withoutDefaults(item, field);
  });
}

function isDefault(value: unknown, shape: Shape): boolean {
  if (typeof shape === 'string') return shape === 'boolean' ? value === false : value === '';
  if ('list' in shape) return Array.isArray(value) && value.length === 0;
  return 'map' in shape && isJsonObject(value) && Object.keys(value).length === 0;
}

/** Drops `null`, `''`, `[]` and `{}` at every depth, and then whatever that leaves empty. */
function withoutEmpties(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(withoutEmpties).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (isJsonObject(value)) {
    const fields = mapValues(value, withoutEmpties);
    return Object.keys(fields).length > 0 ? fields : undefined;
  }
  return value === '' || value === null ? undefined : value;
}
