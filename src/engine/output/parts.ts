import { randomUUID } from 'node:crypto';
import type { ArtifactInput } from '../../api/skill-run.js';
import { MisuseError } from '../../lib/misuse-error.js';
import * as is from '../../lib/option-rules.js';
import { asJson } from '../../lib/stored-value.js';
import type { Artifact, Part } from '../../protocol/model.js';
import { v1 } from '../../protocol/v1/codec.js';

/** Only the names are checked here. `toArtifact` checks the values. */
const ARTIFACT_FIELDS = is.shape<ArtifactInput>(
  { parts: is.anything },
  {
    artifactId: is.anything,
    name: is.anything,
    description: is.anything,
    metadata: is.anything,
    extensions: is.anything,
  },
);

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

/** Throws for a field that the protocol's artifact does not have, since callers would never see it. */
export function refuseUnknownFields(input: ArtifactInput): void {
  const problem = ARTIFACT_FIELDS({ ...input }, '');
  if (problem) throw new MisuseError(`run.artifact(): ${problem}.`);
}
