import type { Artifact, JsonObject, Message, Part, Task } from '../protocol/model.js';
import { isThought, textOf } from '../protocol/parts.js';

/** Google's ADK sets this on chunks that the whole text will later replace. */
export const DRAFT_FLAG = 'adk_partial';

/** The text of these parts, without the model's thoughts. */
export function spokenText(parts: readonly Part[] = []): string {
  return textOf(parts.filter((part) => !isThought(part)));
}

/** Whether an artifact is a draft, by its own metadata or by that of the event that brought it. */
export function isDraft({ metadata, parts }: Artifact, eventMetadata?: JsonObject): boolean {
  const marks = [metadata, eventMetadata, parts[0]?.metadata];
  return marks.some((mark) => mark?.[DRAFT_FLAG] === true);
}

/** A task's artifacts, without the drafts whose whole text has come. */
export function outputOf({ artifacts = [] }: Task): Artifact[] {
  const finished = artifacts.filter((artifact) => !isDraft(artifact));
  return finished.some(({ parts }) => spokenText(parts)) ? finished : artifacts;
}

/** Whether a task shows neither output nor a status message, so that its reply is elsewhere. */
export function saysNothing(task: Task): boolean {
  return !hasOutput(task) && !saysAnything(task.status.message?.parts ?? []);
}

/** Whether any of a task's artifacts has something in it. */
export function hasOutput(task: Task): boolean {
  return outputOf(task).some(({ parts }) => saysAnything(parts));
}

function saysAnything(parts: Part[]): boolean {
  return parts.some((part) => part.text !== '' && !isThought(part));
}

/** The messages since the caller last spoke. */
export function thisTurn(messages: readonly Message[]): Message[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'ROLE_USER') + 1);
}

/** The last of these messages in which the agent says something, since the caller last spoke. */
export function lastWords(messages: readonly Message[] = []): Message | undefined {
  const turn = thisTurn(messages);
  return turn.findLast(({ parts }) => spokenText(parts)) ?? turn.at(-1);
}
