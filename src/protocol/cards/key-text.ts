import { isJsonObject, parseJson } from '../json.js';
import type { JsonObject } from '../model.js';

/** A key given as text: a JWK if it is JSON, else a PEM, freed of an env file's `\n` and of indents. */
export function readKeyText(text: string): JsonObject | string {
  const json = parseJson(text);
  if (isJsonObject(json)) return json;
  return text
    .split(/\\[rn]|[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join('\n');
}
