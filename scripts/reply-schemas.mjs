// Turns the types of the admin API's replies into the JSON Schemas of its OpenAPI document.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { root } from './tsc.mjs';

/** @import { Type, TypeChecker, Symbol as TypeSymbol } from 'typescript' */
/** @typedef {Record<string, unknown>} Schema */

const SOURCE = join(root, 'src/admin/openapi/reply-types.ts');

/** The compiler has one type for all text, so a time is known by the name of its field. */
const TIME_FIELD = /^(at|since|until|before)$|[a-z]At$/;

/**
 * Writes the module that `src/admin/openapi/reply-schemas.d.ts` describes.
 *
 * @param {string} outDir
 * @returns {void}
 */
export function writeReplySchemas(outDir) {
  const path = resolve(root, outDir, 'src/admin/openapi/reply-schemas.js');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `export const SCHEMAS = ${JSON.stringify(replySchemas())};\n`);
}

/** @returns {Record<string, Schema>} */
function replySchemas() {
  // Loaded late, since the script that imports this one may have yet to install it.
  /** @type {typeof import('typescript')} */
  const ts = createRequire(import.meta.url)('typescript');
  const { checker, replies } = readTypes(ts);
  const names = new Map(replies.map(([name, type]) => [type, name]));

  /** @type {(type: Type, field: string) => Schema} */
  const schemaOf = (type, field) =>
    names.has(type) ? { $ref: `#/components/schemas/${names.get(type)}` } : inline(type, field);

  /** @type {(type: Type, field: string) => Schema} */
  function inline(type, field) {
    const { flags } = type;
    const name = (type.aliasSymbol ?? type.getSymbol())?.name;
    if (flags & ts.TypeFlags.Unknown || name === 'JsonValue') return {};
    if (name === 'JsonObject' || flags & ts.TypeFlags.NonPrimitive) return { type: 'object' };
    if (type.isUnion()) return unionOf(type.types, field);
    if (flags & ts.TypeFlags.Null) return { type: 'null' };
    if (flags & ts.TypeFlags.BooleanLike) return { type: 'boolean' };
    // Every number in a reply counts something.
    if (flags & ts.TypeFlags.NumberLike) return { type: 'integer' };
    if (type.isStringLiteral()) return { type: 'string', enum: [type.value] };
    if (name === 'Date' || (flags & ts.TypeFlags.String && TIME_FIELD.test(field))) {
      return { type: 'string', format: 'date-time' };
    }
    if (flags & ts.TypeFlags.StringLike) return { type: 'string' };
    const item = checker.isArrayLikeType(type) && type.getNumberIndexType();
    if (item) return { type: 'array', items: schemaOf(item, field) };
    if (isOfProtocol(type)) return { type: 'object', description: `An A2A 1.0 ${name}.` };
    if (flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) return objectOf(type);
    throw new Error(`"${field}" of a reply has no JSON Schema: ${checker.typeToString(type)}.`);
  }

  /** @type {(members: Type[], field: string) => Schema} */
  function unionOf(members, field) {
    const present = members.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined));
    const words = present.flatMap((one) => (one.isStringLiteral() ? [one.value] : []));
    const others = present.filter((one) => !one.isStringLiteral());
    const all = others.map((one) => schemaOf(one, field));
    if (words.length > 0) all.push({ type: 'string', enum: words });
    // The compiler holds `boolean` as `true | false`.
    const distinct = [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
    return distinct.length === 1 && distinct[0] ? distinct[0] : { anyOf: distinct };
  }

  /** @type {(type: Type) => Schema} */
  function objectOf(type) {
    const values = type.getStringIndexType();
    if (values) return { type: 'object', additionalProperties: schemaOf(values, '') };
    const fields = type.getProperties();
    const required = fields.filter(({ flags }) => !(flags & ts.SymbolFlags.Optional));
    return {
      type: 'object',
      properties: Object.fromEntries(fields.map((field) => [field.name, fieldOf(field)])),
      required: required.map(({ name }) => name),
    };
  }

  /** @type {(field: TypeSymbol) => Schema} */
  function fieldOf(field) {
    const description = ts.displayPartsToString(field.getDocumentationComment(checker));
    const schema = schemaOf(checker.getTypeOfSymbol(field), field.name);
    return description ? { ...schema, description } : schema;
  }

  return Object.fromEntries(replies.map(([name, type]) => [name, inline(type, name)]));
}

/**
 * The protocol's own objects are named, and left to its specification.
 *
 * @param {Type} type
 * @returns {boolean}
 */
function isOfProtocol(type) {
  const file = type.getSymbol()?.declarations?.[0]?.getSourceFile().fileName ?? '';
  return /\/src\/protocol\/(model|card)\.ts$/.test(file);
}

/**
 * The members of the interface `Replies`. Packages are not read, which would take several seconds.
 *
 * @param {typeof import('typescript')} ts
 * @returns {{ checker: TypeChecker, replies: [name: string, type: Type][] }}
 */
function readTypes(ts) {
  const options = {
    strict: true,
    types: [],
    lib: ['lib.es5.d.ts'],
    module: ts.ModuleKind.NodeNext,
  };
  const host = ts.createCompilerHost(options);
  host.directoryExists = (path) => !path.includes('node_modules', root.length);
  const program = ts.createProgram([SOURCE], options, host);
  const checker = program.getTypeChecker();
  const declaration = program
    .getSourceFile(SOURCE)
    ?.statements.find((one) => ts.isInterfaceDeclaration(one) && one.name.text === 'Replies');
  if (!declaration) throw new Error(`${SOURCE} has no interface Replies.`);
  const members = checker.getTypeAtLocation(declaration).getProperties();
  return { checker, replies: members.map((one) => [one.name, checker.getTypeOfSymbol(one)]) };
}
