import { spellState } from '../../tasks/task-finder.js';

/**
 * Normalizes the ways in which people write a field's value. It returns anything else unchanged,
 * for the field's validators to refuse.
 */
type Spelling = (value: unknown) => unknown;

const SPELLING = Symbol('spelling');

export function Spelled(spelling: Spelling): PropertyDecorator {
  return (target, name) => Reflect.defineMetadata(SPELLING, spelling, target, name);
}

export function respell(dto: object, name: string, value: unknown): unknown {
  const spelling = Reflect.getMetadata(SPELLING, dto, name) as Spelling | undefined;
  return spelling ? spelling(value) : value;
}

function ofText(spell: (text: string) => unknown): Spelling {
  return (value) => (typeof value === 'string' ? spell(value.trim()) : value);
}

export const trimmed = ofText((text) => text);
export const asWord = ofText((text) => text.toLowerCase());
export const asList: Spelling = (value) => [value].flat();
export const asFlag = ofText((text) => (/^(true|false)$/i.test(text) ? /^t/i.test(text) : text));
export const asWholeNumber = ofText((text) => (/^\d+$/.test(text) ? Number(text) : text));

/** A date is its midnight in UTC. In a query an unescaped `+` arrives as a space. */
export const asTime = ofText((text) =>
  text
    .toUpperCase()
    .replace(/^[\d-]{10}$/, '$&T00:00:00Z')
    .replace(/^([\d-]{10}) /, '$1T')
    .replace(/ (?=\d\d:\d\d$)/, '+'),
);

const asState = ofText(spellState);

/** One or several, in a list or between commas, as either version spells them. */
export const asStates: Spelling = (value) => {
  const given = [value].flat().flatMap((one) => (typeof one === 'string' ? one.split(',') : [one]));
  return [...new Set(given.map(asState))];
};
