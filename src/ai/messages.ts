import type { FilePart, ModelMessage, TextPart } from 'ai';
import { TaskRejectedError } from '../api/skill-errors.js';
import type { ConversationTurn, SkillRun } from '../api/skill-run.js';
import { hooksOf } from '../engine/run-hooks.js';
import type { Message, Part } from '../protocol/model.js';
import { isBlank } from '../protocol/blank.js';
import { readDataUrl } from './files/data-url.js';

const EMPTY: Part = { text: '[This message is empty.]' };

/** How much of the conversation a model is given. The latest turns are kept. */
export interface MemoryOptions {
  /** Default 40. */
  maxTurns?: number;
  /** Default 60,000. */
  maxChars?: number;
}

/** The remembered turns, and then the task's own messages with their files and data. */
export async function messagesFor(
  run: SkillRun,
  memory: MemoryOptions | false = {},
): Promise<ModelMessage[]> {
  const own = [run.message, ...(await hooksOf(run).messagesGiven())];
  const earlier = memory ? remembered(await run.conversation(), memory) : [];
  return [...earlier, ...(await Promise.all(own.map(toModelMessage)))];
}

/** A caller's message with its files and data. Anthropic refuses text that is only white space. */
export async function toModelMessage({ parts }: Message): Promise<ModelMessage> {
  const said = parts.filter(({ text }) => text === undefined || !isBlank(text));
  const content = await Promise.all((said.length > 0 ? said : [EMPTY]).map(toContent));
  return { role: 'user', content };
}

/** The turns that fit. If any do not, a note in their place tells the model so. */
function remembered(
  turns: ConversationTurn[],
  { maxTurns = 40, maxChars = 60_000 }: MemoryOptions,
): ConversationTurn[] {
  if (!(maxTurns >= 0 && maxChars >= 0)) {
    throw new TypeError('"memory.maxTurns" and "memory.maxChars" must be 0 or more.');
  }
  let chars = 0;
  const dropped =
    turns.findLastIndex(
      ({ content }, index) =>
        (chars += content.length) > maxChars || turns.length - index > maxTurns,
    ) + 1;
  // Some providers refuse a conversation that begins with a reply, as it does if a blank message opened it.
  if (dropped === 0) return turns.slice(firstOfUser(turns));
  const content = `[This conversation is longer than your memory. Earlier messages left out: ${dropped}.]`;
  return [{ role: 'user', content }, ...turns.slice(dropped)];
}

function firstOfUser(turns: ConversationTurn[]): number {
  const index = turns.findIndex(({ role }) => role === 'user');
  return index < 0 ? turns.length : index;
}

async function toContent(part: Part): Promise<TextPart | FilePart> {
  const { text, data, raw, url, filename } = part;
  if (text !== undefined) return { type: 'text', text };
  const mediaType = part.mediaType?.trim().toLowerCase() || 'application/octet-stream';
  const file = { type: 'file', mediaType, filename } as const;
  if (raw !== undefined) return { ...file, data: Buffer.from(raw, 'base64') };
  if (url === undefined) return { type: 'text', text: JSON.stringify(data) };
  if (!URL.canParse(url)) {
    throw new TaskRejectedError(`A file's URL is not a whole, valid one: ${url}`);
  }
  const parsed = new URL(url);
  if (parsed.protocol !== 'data:') return { ...file, data: parsed };
  const inline = await readDataUrl(parsed);
  return { ...file, data: inline.data, mediaType: inline.mediaType ?? mediaType };
}
