import type { Label } from '../lib/labels.js';
import { textOf } from '../protocol/parts.js';
import type { ArtifactEntry, OutputOrigin } from './entries.js';

interface PastArtifact {
  artifactId: string;
  text: string;
  /** The position of the artifact's latest entry in the log. */
  position: number;
  /**
   * The run that wrote the artifact was not interrupted, so a replay can append to its last chunk.
   */
  intact: boolean;
  /** The artifact's last chunk has been sent. */
  closed: boolean;
  /** An operator has retried from a step before the artifact, so the skill will emit it anew. */
  isOutdated: boolean;
}

type KeyedOutput = OutputOrigin & { key: string };

/** What callers have been shown of a task, by the keys under which its runs emit it. */
export class OutputHistory {
  readonly artifacts = new Map<string, PastArtifact>();
  /** The place in the log of each progress message, and of each call that set labels. */
  readonly progress = new Map<string, number>();
  /** The task's labels by key, each with the place of the entry that set it. */
  readonly labels = new Map<string, { value: string; position: number }>();
  private readonly keysByLoop = new Map<string, Set<string>>();
  private unsettled = new Set<PastArtifact>();

  addArtifact(entry: ArtifactEntry, at: number): void {
    const { key, artifact, append, lastChunk = false } = entry;
    const { artifactId, parts } = artifact;
    let past = this.artifacts.get(key);
    const text = (append ? (past?.text ?? '') : '') + textOf(parts);
    const position = this.place(entry, at);
    const now = { artifactId, text, position, intact: true, closed: lastChunk, isOutdated: false };
    if (past) Object.assign(past, now);
    else this.artifacts.set(key, (past = now));
    this.unsettled.add(past);
  }

  addProgress(entry: KeyedOutput, position: number): void {
    if (!this.progress.has(entry.key)) this.progress.set(entry.key, this.place(entry, position));
  }

  addLabels(entry: KeyedOutput & { labels: Label[] }, position: number): void {
    this.addProgress(entry, position);
    for (const [name, value] of entry.labels) this.labels.set(name, { value, position });
  }

  /**
   * Notes that the run which wrote the latest artifacts has stopped. `intact` is false if it was
   * interrupted or failed.
   */
  settle(intact: boolean): void {
    for (const artifact of this.unsettled) artifact.intact = intact;
    this.unsettled.clear();
  }

  /** Marks the artifacts that were written after this position as outdated. */
  outdate(after: number): void {
    for (const artifact of this.artifacts.values())
      artifact.isOutdated ||= artifact.position > after;
  }

  /** Forgets the output of this loop's finished rounds, which no replay will emit again. */
  drop(loop: string): void {
    for (const key of this.keysByLoop.get(loop) ?? []) {
      this.unsettled.delete(this.artifacts.get(key) as PastArtifact);
      this.artifacts.delete(key);
      this.progress.delete(key);
    }
    this.keysByLoop.delete(loop);
  }

  private place({ key, loop, isKept }: KeyedOutput, position: number): number {
    if (loop) this.keysByLoop.set(loop, (this.keysByLoop.get(loop) ?? new Set<string>()).add(key));
    return isKept ? 0 : position;
  }
}
