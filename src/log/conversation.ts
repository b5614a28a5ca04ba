import type { ConversationTurn } from '../api/skill-run.js';
import { isBlank } from '../protocol/blank.js';
import type { Artifact, Part } from '../protocol/model.js';
import { applyArtifactUpdate } from '../protocol/parts.js';
import { isNotice } from '../protocol/receipts.js';
import { sourcesIn } from '../protocol/sources.js';
import type { LogEntry } from './entries.js';
import { historyMessagesOf } from './snapshot.js';

/**
 * A task's messages and finished outputs, in the order in which they happened. A stream that is
 * still being written, or that was cut off, is left out.
 */
export function turnsOf(log: readonly LogEntry[]): ConversationTurn[] {
  const artifacts = new Map<string, Artifact>();
  const unfinished = new Set<string>();
  const turns: { role: ConversationTurn['role']; parts(): Part[] }[] = [];
  for (const entry of log) {
    if (entry.kind === 'artifact') {
      // A model is never sent its sources, or it would begin to write such lists itself.
      if (sourcesIn(entry.artifact)) continue;
      const { artifactId } = entry.artifact;
      if (!artifacts.has(artifactId)) {
        const parts = (): Part[] =>
          unfinished.has(artifactId) ? [] : (artifacts.get(artifactId)?.parts ?? []);
        turns.push({ role: 'assistant', parts });
      }
      unfinished[entry.lastChunk ? 'delete' : 'add'](artifactId);
      applyArtifactUpdate(artifacts, entry);
      continue;
    }
    // What was said before a question or a completion stands, whether or not it marked its end.
    const isCompleted = entry.kind === 'ended' && entry.status.state === 'TASK_STATE_COMPLETED';
    if (isCompleted || entry.kind === 'suspended') unfinished.clear();
    if (entry.kind === 'ended' || entry.kind === 'suspended') {
      const all = entry.status.message?.parts.filter((part) => !isNotice(part)) ?? [];
      // A question's data part is for programs; its prompt says the same to a model.
      const parts = entry.kind === 'suspended' ? all.slice(0, 1) : all;
      turns.push({ role: 'assistant', parts: () => parts });
      continue;
    }
    for (const { parts } of historyMessagesOf(entry))
      turns.push({ role: 'user', parts: () => parts });
  }
  return turns
    .map((turn) => ({ role: turn.role, content: turn.parts().map(describe).join('\n') }))
    .filter(({ content }) => !isBlank(content));
}

function describe(part: Part): string {
  if (part.text !== undefined) return part.text;
  if (part.data !== undefined) return JSON.stringify(part.data);
  return `[file: ${part.filename ?? part.url ?? part.mediaType ?? 'unnamed'}]`;
}
