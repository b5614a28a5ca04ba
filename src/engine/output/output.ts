import { randomUUID } from 'node:crypto';
import type { ArtifactInput, TextChunks } from '../../api/skill-run.js';
import { derivedId } from '../../lib/ids.js';
import { MAX_LABELS, readLabels, tooManyLabels } from '../../lib/labels.js';
import { MisuseError } from '../../lib/misuse-error.js';
import type { ArtifactEntry, LogEntry } from '../../log/entries.js';
import { statusSaying } from '../../log/status.js';
import type { Driver } from '../driver.js';
import type { NoteCall } from '../machine/calls.js';
import type { Scope } from '../machine/scope.js';
import { isReplayBehind } from '../machine/state.js';
import type { Effect } from '../run-store.js';
import { outputOriginOf } from './origin.js';
import { partOf, refuseUnknownFields, toArtifact } from './parts.js';
import { TextStreams } from './text-streams.js';

/** The key of the artifact that a skill returns. */
const RESULT_KEY = 'result';

/** Begins the key of an unnamed artifact outside any step. It is part of the stored format. */
const UNNAMED = 'loose:';

type KeyedEntry = Extract<LogEntry, { kind: 'artifact' | 'progress' | 'labeled' }>;

/**
 * Writes a run's progress, labels and artifacts, except those that an earlier run has committed.
 * These calls have no names, so each is recognised by a key that is made from its content.
 *
 * A skill may word its output differently on a replay, as when it includes the time. So until a
 * replay has caught up, an unknown progress message or unnamed artifact is taken for a stored one
 * in other words, and is skipped.
 *
 * That guess can be wrong for an artifact from a parallel branch. So no more artifacts are skipped
 * than are stored. If a stored one turns up after that count is used up, one of the skipped ones
 * must have been new, and it is written then.
 */
export class Output {
  readonly streams: TextStreams;
  /** How many unnamed artifacts of earlier runs this one has yet to come to. */
  private unrepeated = 0;
  private readonly skipped: ArtifactEntry[] = [];

  constructor(private readonly driver: Driver) {
    this.streams = new TextStreams(driver);
    for (const [key, { isOutdated }] of driver.log.output.artifacts)
      if (key.startsWith(UNNAMED) && !isOutdated) this.unrepeated++;
  }

  async progress(text: string): Promise<void> {
    const { scope, log, task } = this.driver;
    const key = keyOf(scope, 'progress', text);
    const position = log.output.progress.get(key);
    if (position !== undefined && this.isStored(position))
      return this.turn(scope, key, { position });
    if (this.isRepeating(scope)) return;
    if (typeof text !== 'string' && typeof text !== 'number') {
      throw new MisuseError('run.progress() needs text. Use run.artifact() for data.');
    }
    const isPaused = log.shown !== undefined;
    const status = isPaused
      ? undefined
      : statusSaying(task, 'TASK_STATE_WORKING', { text: String(text) });
    return this.write(scope, { kind: 'progress', status, key });
  }

  /**
   * Sets labels so that each ends with the value that the skill gave it last.
   *
   * A call that is stored is not written again, unless this run has since given one of its keys
   * another value. An unknown call during a replay leaves alone the keys that later entries have
   * set.
   */
  async label(given: unknown): Promise<void> {
    const { scope, log, state } = this.driver;
    const wanted = readLabels(given);
    const current = log.output.labels;
    const key = keyOf(scope, 'label', wanted);
    const position = log.output.progress.get(key);
    const isKnown = position !== undefined && this.isStored(position);
    const labels = wanted.filter(([name, value]) => {
      const now = current.get(name);
      if (!now || !this.isStored(now.position)) return !isKnown || now?.value !== value;
      return !isKnown && !(now.position > state.cursor && this.isRepeating(scope));
    });
    if (labels.length === 0) return isKnown ? this.turn(scope, key, { position }) : undefined;
    const added = labels.filter(([name]) => !current.has(name));
    if (current.size + added.length > MAX_LABELS) throw tooManyLabels();
    return this.write(scope, { kind: 'labeled', key, labels }, [{ type: 'label', labels }]);
  }

  async artifact(input: ArtifactInput): Promise<void> {
    const { scope, log } = this.driver;
    const artifact = toArtifact(input);
    const name = input.artifactId ?? input.name;
    const isUnnamed = name === undefined && !scope.step;
    const key = (isUnnamed ? UNNAMED : '') + keyOf(scope, 'artifact', name ?? artifact.parts);
    const past = log.output.artifacts.get(key);
    // A step's next try overwrites the artifacts of its failed try.
    const isGiven =
      past &&
      !past.isOutdated &&
      this.isStored(past.position) &&
      this.isCurrent(scope, past.position);
    const stored = isGiven ? past : undefined;
    artifact.artifactId = past?.artifactId ?? artifact.artifactId;
    const entry: ArtifactEntry = { kind: 'artifact', key, artifact, lastChunk: true };

    if (isUnnamed && this.unrepeated > 0 && (stored || this.isRepeating(scope))) {
      this.unrepeated--;
      if (!stored) return void this.skipped.push(entry);
    } else if (!stored) {
      refuseUnknownFields(input);
      return this.write(scope, entry);
    } else if (isUnnamed && this.skipped.length > 0) {
      return this.write(scope, this.skipped.pop() as ArtifactEntry);
    }
    return this.turn(scope, key, { position: stored.position });
  }

  /** Streams what the skill returned. */
  async streamResult(chunks: TextChunks): Promise<void> {
    await this.streams.stream({ key: RESULT_KEY }, chunks);
  }

  result(value: unknown): ArtifactEntry | undefined {
    const part = partOf(value);
    if (!part) return undefined;
    const artifactId = this.driver.log.output.artifacts.get(RESULT_KEY)?.artifactId ?? randomUUID();
    const artifact = { artifactId, parts: [part] };
    return { kind: 'artifact', key: RESULT_KEY, artifact, lastChunk: true };
  }

  /**
   * Logs output. During a replay that has not caught up, the call resolves at once: the stored
   * calls that the replay must reach may come after it, so waiting would be a deadlock.
   */
  private write(scope: Scope, given: KeyedEntry, effects?: Effect[]): Promise<void> | undefined {
    const { driver } = this;
    const isEarly = isReplayBehind(driver.state) || isInTryThatIsBehind(scope) || scope.replaysOnly;
    const entry = Object.assign(
      { kind: given.kind },
      outputOriginOf(scope),
      isEarly && { isKept: true },
      given,
    );
    const change = { entries: [entry], effects };
    if (!isEarly) return this.turn(scope, given.key, { change });
    driver.send({ is: 'output', scope, change });
    return undefined;
  }

  private turn(
    scope: Scope,
    key: string,
    what: Pick<NoteCall, 'position' | 'change'>,
  ): Promise<void> {
    return this.driver.ask({
      is: 'note',
      name: key,
      scope,
      startsNothing: true,
      ...what,
      valueFor: () => undefined,
    });
  }

  private isStored(position: number): boolean {
    return position <= this.driver.state.storedLength;
  }

  /**
   * Whether the output at this position came from the present tries of the steps around it, and not
   * from a failed one.
   */
  private isCurrent({ step }: Scope, position: number): boolean {
    if (!step) return true;
    const { triedAt = 0 } = this.driver.log.calls.get(step.call.name) ?? {};
    return (triedAt === 0 || position > triedAt) && this.isCurrent(step.call.scope, position);
  }

  private isRepeating(scope: Scope): boolean {
    return !scope.step && isReplayBehind(this.driver.state);
  }
}

function isInTryThatIsBehind({ step }: Scope): boolean {
  return (
    step !== undefined && (Boolean(step.unreached?.size) || isInTryThatIsBehind(step.call.scope))
  );
}

function keyOf(scope: Scope, kind: string, identity: unknown): string {
  const key = derivedId(kind, scope.unitName, identity);
  return `${key}#${scope.occurrence(key)}`;
}
