import { isJsonObject } from './json.js';
import type { Artifact } from './model.js';
import { dataOf } from './parts.js';

/** A page or a document that a model's reply draws on. */
export type Source =
  | { sourceType: 'url'; id: string; url: string; title?: string }
  | { sourceType: 'document'; id: string; mediaType: string; title: string; filename?: string };

/** The artifact that lists a reply's sources. Its mark tells it from a skill's own data. */
export function sourcesArtifact(artifactId: string, sources: Source[]): Artifact {
  const parts = [{ data: { sources } }];
  return { artifactId, name: 'sources', parts, metadata: { modelSources: true } };
}

/** The sources that an artifact lists, or `undefined` if it is of another kind. */
export function sourcesIn({ parts, metadata }: Artifact): Source[] | undefined {
  if (metadata?.modelSources !== true) return undefined;
  const data = dataOf(parts);
  if (!isJsonObject(data) || !Array.isArray(data.sources)) return undefined;
  return (data.sources as unknown[]).filter(isJsonObject) as unknown as Source[];
}
