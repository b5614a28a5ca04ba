import type { TextStreamPart, ToolSet } from 'ai';
import type { SkillRun } from '../api/skill-run.js';
import { compact } from '../protocol/json.js';
import { sourcesArtifact, type Source } from '../protocol/sources.js';
import { isThought } from './model/private-parts.js';

type Part = TextStreamPart<ToolSet>;

/** Publishes what a loop's replies have beside their text: each file, and each call's sources. */
export class Attachments {
  private files = 0;
  private lists = 0;
  /**
   * The sources of the present call, each once. A provider names a page when it finds it, and again
   * where it cites it.
   */
  private readonly sources = new Map<string, Source>();

  constructor(
    private readonly run: SkillRun,
    private readonly name: string,
  ) {}

  async add(part: Part): Promise<void> {
    if (part.type === 'source') this.addSource(toSource(part));
    else if (part.type === 'file') await this.publishFile(part);
    // Sources go out at the first tool call, because the step ends only after its tools, which may
    // wait days for an approval.
    else if (part.type === 'finish-step' || (part.type === 'tool-call' && !part.providerExecuted))
      await this.publishSources();
  }

  private addSource(source: Source): void {
    const key = source.sourceType === 'url' ? source.url : `${source.title}\n${source.filename}`;
    this.sources.set(key, { ...source, ...this.sources.get(key) });
  }

  private async publishSources(): Promise<void> {
    if (this.sources.size === 0) return;
    const sources = [...this.sources.values()];
    this.sources.clear();
    await this.run.artifact(sourcesArtifact(`${this.name}:sources:${++this.lists}`, sources));
  }

  private async publishFile({ file, providerMetadata }: Part & { type: 'file' }): Promise<void> {
    const artifactId = `${this.name}:file:${++this.files}`;
    if (isThought(providerMetadata)) return;
    const { base64: raw, mediaType } = file;
    await this.run.artifact({ artifactId, parts: [{ raw, mediaType }] });
  }
}

/** Without the provider's metadata, which may quote a document that callers cannot read. */
function toSource(part: Part & { type: 'source' }): Source {
  const { id } = part;
  if (part.sourceType === 'url') {
    return compact({ sourceType: 'url', id, url: part.url, title: part.title });
  }
  const { mediaType, title, filename } = part;
  return compact({ sourceType: 'document', id, mediaType, title, filename });
}
