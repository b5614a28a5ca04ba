import { isJsonObject } from '../protocol/json.js';
import type { JsonObject } from '../protocol/model.js';

const DEFS = '#/$defs/';

/**
 * Replaces the `$ref`s at the schema's root and in its direct fields with what they point to. Zod
 * writes a `$ref` for any schema that has an `id`, but MCP tools, forms and the reading of a plain
 * "yes" all need to see the fields.
 */
export function withFieldsInPlace(schema: JsonObject): JsonObject {
  const { $defs, ...root } = schema;
  if (!isJsonObject($defs)) return schema;
  const targetOf = ({ $ref }: JsonObject): JsonObject | undefined => {
    const target =
      typeof $ref === 'string' && $ref.startsWith(DEFS) && $defs[$ref.slice(DEFS.length)];
    return isJsonObject(target) ? target : undefined;
  };
  const inPlace = (node: JsonObject, target: JsonObject | undefined): JsonObject =>
    target ? { ...target, ...node, $ref: target.$ref } : node;
  const json = JSON.stringify(inPlace(root, targetOf(root)), (_, node: unknown) => {
    if (!isJsonObject(node)) return node;
    const target = targetOf(node);
    return target && !target.properties && !refers(target) ? inPlace(node, target) : node;
  });
  const written = JSON.parse(json) as JsonObject;
  return refers(written) ? { ...written, $defs } : written;
}

function refers(schema: JsonObject): boolean {
  return JSON.stringify(schema).includes('"$ref":');
}
