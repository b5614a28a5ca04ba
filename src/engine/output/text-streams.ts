import { randomUUID } from 'node:crypto';
import type { TextChunks } from '../../api/skill-run.js';
import type { ArtifactEntry } from '../../log/entries.js';
import type { Driver } from '../driver.js';
import { markLastChunk } from '../machine/journal.js';
import type { Scope } from '../machine/scope.js';
import { forEachChunk } from './chunks.js';
import { outputOriginOf } from './origin.js';

/** A producer that is this far ahead of the database waits for it. */
const CONGESTED_CHARS = 512 * 1024;

export interface StreamTarget {
  key: string;
  name?: string;
  /** More may be streamed into the artifact later, so no chunk is marked as its last. */
  staysOpen?: boolean;
}

/** Streams text into artifacts, a chunk to an entry. */
export class TextStreams {
  /** The keys that this run has streamed into. A step's next try starts its artifact again. */
  private readonly begun = new Set<string>();

  constructor(private readonly driver: Driver) {}

  /**
   * Streams chunks into an artifact. On a replay after a wait, text that repeats what was committed
   * is skipped. After a crash, or if the text differs, the artifact starts again.
   */
  async stream(target: StreamTarget, source: TextChunks): Promise<void> {
    const { driver } = this;
    const { key, staysOpen } = target;
    const { scope } = driver;
    const past = driver.log.output.artifacts.get(key);
    const goesOn = past && (staysOpen || (past.intact && !this.begun.has(key)));
    let known = goesOn ? past.text : '';
    let length = 0;
    let isOpen = past !== undefined && !past.closed;
    this.begun.add(key);
    const artifactId = past?.artifactId ?? randomUUID();
    const add = (entry: ArtifactEntry): void =>
      driver.send({ is: 'output', scope, change: { entries: [entry] } });
    const emit = (chunk: string, append: boolean): Promise<unknown> | undefined => {
      if (driver.hasStopped(scope)) throw new Error('The stream has been stopped.');
      isOpen = true;
      add(chunkOf(target, scope, artifactId, chunk, append));
      return driver.state.journal.chars > CONGESTED_CHARS ? driver.flushed() : undefined;
    };

    await forEachChunk(source, driver.signals.of(scope), (chunk) => {
      const before = length;
      length += chunk.length;
      if (!known) return emit(chunk, before > 0);
      const overlap = known.slice(before, length);
      const repeats = chunk.startsWith(overlap);
      if (repeats && overlap.length === chunk.length) return undefined;
      const repeated = known.slice(0, before);
      known = '';
      return repeats ? emit(chunk.slice(overlap.length), true) : emit(repeated + chunk, false);
    });
    // This run's text is shorter than what callers have been shown, so the artifact is replaced.
    if (known ? length < known.length : past && length === 0)
      await emit(known.slice(0, length), false);
    if (staysOpen || !isOpen || driver.hasStopped(scope)) return;
    // Some clients keep an artifact only when they see its last chunk.
    if (!markLastChunk(driver.state, key))
      add({ ...chunkOf(target, scope, artifactId, '', true), lastChunk: true });
  }

  /**
   * The entries that bring an artifact's text to `text`. With `isLast` they also mark its last
   * chunk.
   */
  mirror(target: StreamTarget, scope: Scope, text: string, isLast: boolean): ArtifactEntry[] {
    const past = this.driver.log.output.artifacts.get(target.key);
    if (!past && !text) return [];
    if (past?.text === text && (past.closed || !isLast)) return [];
    const append = past !== undefined && text.startsWith(past.text);
    const added = append ? text.slice(past.text.length) : text;
    const entry = chunkOf(target, scope, past?.artifactId ?? randomUUID(), added, append);
    return [isLast ? { ...entry, lastChunk: true } : entry];
  }
}

function chunkOf(
  { key, name }: StreamTarget,
  scope: Scope,
  artifactId: string,
  text: string,
  append: boolean,
): ArtifactEntry {
  const parts = [{ text }];
  const artifact = append || !name ? { artifactId, parts } : { artifactId, name, parts };
  return { kind: 'artifact', key, loop: outputOriginOf(scope).loop, artifact, append };
}
