import type { UIMessage, UIMessageChunk } from 'ai';
import type { Artifact } from '../../../protocol/model.js';
import { applyArtifactUpdate, textOf } from '../../../protocol/parts.js';
import { sourcesIn, type Source } from '../../../protocol/sources.js';
import type { OutputEntry } from '../../../protocol/transcript.js';
import { toUIFile } from '../parts.js';
import type { Sink } from '../replies.js';

/** Kept on a part as `providerMetadata.a2a`: where in the task's output it comes from. */
type Origin = { taskId: string; artifactId: string; offset: number };

/** A task's artifacts, and how much of them the page has, in whichever of its replies. */
export class TaskOutput {
  readonly artifacts = new Map<string, Artifact>();
  /** The text that the page has of each artifact, and the JSON of each data or file part. */
  readonly shown = new Map<string, string>();
  /** The artifacts whose latest chunk was not their last. */
  readonly unfinished = new Set<string>();

  constructor(readonly taskId: string) {}

  /** Whether no artifact has anything in it. */
  get isEmpty(): boolean {
    return [...this.artifacts.values()].every(({ parts }) =>
      parts.every(({ text }) => text === ''),
    );
  }

  /** Learns what the page has from its messages, for an agent that gives no transcript. */
  recall(messages: UIMessage[]): void {
    const { shown } = this;
    for (const part of messages.flatMap(({ parts }) => parts)) {
      if ('data' in part && part.id) shown.set(part.id, JSON.stringify(part.data));
      if (part.type !== 'text' && part.type !== 'file') continue;
      const origin = part.providerMetadata?.a2a as Origin | undefined;
      if (origin?.taskId !== this.taskId) continue;
      const { artifactId, offset } = origin;
      if (part.type === 'file') shown.set(keyOf(origin), JSON.stringify(part.url));
      else shown.set(artifactId, (shown.get(artifactId) ?? '').slice(0, offset) + part.text);
    }
  }
}

/**
 * Writes artifacts as the parts of one reply, leaving out what the page already has.
 *
 * Each text part has a step to itself, since `reset-step` is the only way to take text back. When
 * an artifact starts again, nothing is written for as long as it repeats the text that is shown.
 * Once it differs, its part is marked `discarded`, which `ai` 6 keeps, and its step is reset, which
 * `ai` 7 obeys.
 */
export class ArtifactWriter {
  /** The artifacts that have been written to since the last `close`. */
  private readonly own = new Set<string>();
  private readonly open = new Map<string, Origin>();
  /** The text part that the message's last step holds. */
  private latest: Origin | undefined;

  constructor(
    private readonly output: TaskOutput,
    private readonly emit: Sink,
  ) {}

  has(artifactId: string): boolean {
    return this.own.has(artifactId);
  }

  apply(update: OutputEntry): void {
    const { artifactId } = update.artifact;
    this.own.add(artifactId);
    this.output.unfinished[update.lastChunk ? 'delete' : 'add'](artifactId);
    applyArtifactUpdate(this.output.artifacts, update);
    const sources = sourcesIn(update.artifact);
    if (sources) return this.writeSources(artifactId, sources);
    this.writeText(artifactId, update.lastChunk === true);
    this.writeOtherParts(artifactId);
  }

  /** Starts a step, after which the text before it can no longer be taken back. */
  startStep(): void {
    if (this.latest) this.writeText(this.latest.artifactId, true);
    this.latest = undefined;
    this.emit({ type: 'start-step' });
  }

  /** Ends every text part. */
  close(): void {
    for (const id of this.own) this.writeText(id, true);
    this.own.clear();
    this.endText();
  }

  /** Ends the text parts that are whole. One that was cut off stays `streaming`. */
  breakOff(): void {
    for (const id of this.open.keys()) {
      if (!this.output.unfinished.has(id)) this.emit({ type: 'text-end', id });
    }
  }

  private writeText(id: string, isWhole: boolean): void {
    const text = textOf(this.output.artifacts.get(id)?.parts ?? []);
    let shown = this.output.shown.get(id) ?? '';
    if (!text.startsWith(shown)) {
      if (!isWhole && shown.startsWith(text)) return;
      const kept = shown.slice(0, this.discard(id));
      shown = text.startsWith(kept) ? kept : '';
    }
    this.output.shown.set(id, text);
    if (text === shown) return;
    if (!this.open.has(id)) {
      this.startStep();
      this.latest = { taskId: this.output.taskId, artifactId: id, offset: shown.length };
      this.open.set(id, this.latest);
      this.emit({ type: 'text-start', id, providerMetadata: { a2a: this.latest } });
    }
    this.emit({ type: 'text-delta', id, delta: text.slice(shown.length) });
  }

  /** Takes back the artifact's open part, and returns where in the artifact that began. */
  private discard(id: string): number {
    const origin = this.open.get(id);
    if (!origin) return 0;
    this.open.delete(id);
    this.emit({ type: 'text-end', id, providerMetadata: { a2a: { ...origin, discarded: true } } });
    if (this.latest === origin) {
      this.latest = undefined;
      // A reset forgets which parts are open.
      this.endText();
      this.emit({ type: 'reset-step' });
    }
    return origin.offset;
  }

  private endText(): void {
    for (const id of this.open.keys()) this.emit({ type: 'text-end', id });
    this.open.clear();
  }

  private writeOtherParts(artifactId: string): void {
    const parts = this.output.artifacts
      .get(artifactId)
      ?.parts.filter(({ text }) => text === undefined);
    for (const [offset, part] of parts?.entries() ?? []) {
      const origin = { taskId: this.output.taskId, artifactId, offset };
      const id = keyOf(origin);
      const file = part.data === undefined ? toUIFile(part) : undefined;
      const json = JSON.stringify(file?.url ?? part.data);
      if (this.output.shown.get(id) === json) continue;
      this.output.shown.set(id, json);
      this.startStep();
      this.emit(
        file
          ? { ...file, providerMetadata: { a2a: origin } }
          : { type: 'data-artifact', id, data: part.data },
      );
    }
  }

  private writeSources(artifactId: string, sources: Source[]): void {
    for (const source of sources) {
      const key = `${artifactId}/source/${source.id}`;
      if (this.output.shown.has(key)) continue;
      this.output.shown.set(key, '');
      // A source gets a step of its own. Otherwise a `reset-step` for the text before it would
      // remove the source too.
      if (this.latest) this.startStep();
      this.emit(chunkOf(source));
    }
  }
}

function chunkOf(source: Source): UIMessageChunk {
  const sourceId = source.id;
  if (source.sourceType === 'url') {
    return { type: 'source-url', sourceId, url: source.url, title: source.title };
  }
  const { mediaType, title, filename } = source;
  return { type: 'source-document', sourceId, mediaType, title, filename };
}

function keyOf({ taskId, artifactId, offset }: Origin): string {
  return `${taskId}/${artifactId}/${offset}`;
}
