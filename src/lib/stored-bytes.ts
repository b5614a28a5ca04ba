import { builtInTypeOf } from './value-kinds.js';

export type Bytes = ArrayBufferLike | ArrayBufferView;

const VIEW = /^(DataView|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;

export function typeOfBytes(bytes: Bytes): string {
  return Buffer.isBuffer(bytes) ? 'Buffer' : builtInTypeOf(bytes);
}

/** The bytes as base64. Of a view, it takes only the part that the view covers. */
export function toBase64(bytes: Bytes): string {
  const buffer = ArrayBuffer.isView(bytes)
    ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : Buffer.from(bytes);
  return buffer.toString('base64');
}

/**
 * Decodes into memory of its own. A small `Buffer` would share a pool with other data, which a view
 * of its `buffer` would expose.
 */
export function fromBase64(base64: string, type: string): Bytes {
  const length = Buffer.byteLength(base64, 'base64');
  const memory =
    type === 'SharedArrayBuffer' ? new SharedArrayBuffer(length) : new ArrayBuffer(length);
  const buffer = Buffer.from(memory);
  buffer.write(base64, 'base64');
  if (type === 'Buffer') return buffer;
  if (type.endsWith('ArrayBuffer')) return memory;
  const View: unknown = VIEW.test(type) && Reflect.get(globalThis, type);
  if (!View) throw new TypeError(`A stored value is of the type ${type}, which this Node lacks.`);
  return new (View as new (memory: ArrayBufferLike) => ArrayBufferView)(memory);
}
