import type { JsonObject } from './model.js';

/** The URIs of the extensions that this package's cards declare. */
export const A2A_EXTENSIONS = {
  /** `params.skills` maps a skill's id to the JSON Schema of its input. */
  inputSchemas: 'urn:nest-a2a:input-schemas:v1',
  /** A subscription with `Last-Event-ID` gives the events after that id, and no snapshot. */
  replay: 'urn:nest-a2a:replay:v1',
  /** The answer to `auth-required` may carry the credentials. */
  credentials: 'urn:nest-a2a:credentials:v1',
} as const;

/** The data part of a paused task's status message. */
export interface SuspensionData {
  suspendPayload?: unknown;
  /** The JSON Schema of a valid answer. */
  resumeSchema?: JsonObject;
  /** An answer names its question by repeating this in `metadata.suspensionId`. */
  suspensionId?: string;
}
