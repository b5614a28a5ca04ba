import type { RemoteResult, RemoteStream } from '../../client/remote/types.js';
import { spokenText } from '../../client/reply-text.js';
import type { Artifact } from '../../protocol/model.js';
import type { StreamTarget, TextStreams } from '../output/text-streams.js';

/** The artifact of ours that holds another agent's text, over all its turns. */
export function relayTarget(delegation: string): StreamTarget {
  return { key: `delegate:${delegation}`, name: delegation, staysOpen: true };
}

/** Copies a remote task's text as it comes. `earlier` are the artifacts that the stream leaves out. */
export function relayLive(
  streams: TextStreams,
  delegation: string,
  stream: RemoteStream,
  earlier: Artifact[],
): Promise<void> {
  return streams.stream(relayTarget(delegation), chunksOf(stream, earlier));
}

/**
 * The other task's output as text. At a pause or a failure, `text` may be the question or the
 * error, so the artifacts are used.
 */
export function outputOf({ finishReason, text, artifacts }: RemoteResult): string {
  return finishReason === 'stop' ? text : joined(artifacts);
}

async function* chunksOf(
  { fullStream }: RemoteStream,
  earlier: Artifact[],
): AsyncGenerator<string> {
  yield joined(earlier);
  let current = earlier.findLast(({ parts }) => spokenText(parts))?.artifactId;
  let hasRestarted = false;
  for await (const event of fullStream) {
    hasRestarted ||= event.type === 'reset';
    if (hasRestarted || event.type !== 'text-delta' || event.artifactId === undefined) continue;
    yield current === undefined || current === event.artifactId ? event.text : `\n${event.text}`;
    current = event.artifactId;
  }
}

export function joined(artifacts: Artifact[] = []): string {
  return artifacts
    .map(({ parts }) => spokenText(parts))
    .filter(Boolean)
    .join('\n');
}
