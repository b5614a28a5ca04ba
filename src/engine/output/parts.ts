import { randomUUID } from 'node:crypto';
import type { ArtifactInput } from '../../api/skill-run.js';
import { asJson } from '../../lib/stored-value.js';
import type { Artifact, Part } from '../../protocol/model.js';
import { v1 } from '../../protocol/v1/codec.js';

/** A skill's return value as a part, or `undefined` if it returned nothing. */
export function partOf(value: unknown): Part | undefined {
  if (typeof value === 'string') return { text: value };
  const data = asJson(value, "The skill's result");
  return data == null ? undefined : { data };
}

/** A checked copy of a skill's artifact, with only the protocol's fields. */
export function toArtifact(input: ArtifactInput): Artifact {
  const artifact = v1.decodeArtifact(
    asJson({ ...input, artifactId: input.artifactId ?? randomUUID() }, 'An artifact'),
  );
  if (artifact.parts.length === 0) throw new TypeError('An artifact needs at least one part.');
  return artifact;
}
