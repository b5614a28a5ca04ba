// `scripts/reply-schemas.mjs` writes this module, from the types in `reply-types.ts`.
import type { JsonObject } from '../../protocol/model.js';
import type { Replies } from './reply-types.js';

/** The JSON Schema of each reply. */
export declare const SCHEMAS: Record<keyof Replies, JsonObject>;
