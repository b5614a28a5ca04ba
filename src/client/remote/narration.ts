import type { Message, Task } from '../../protocol/model.js';
import { hasOutput, spokenText, thisTurn } from '../reply-text.js';
import type { TurnEvent } from './turns.js';

type Seam = [before: string, after: string];

/** The reply that an agent's messages of one turn add up to. */
interface Words {
  message: Message;
  /** The messages are pieces of one text, and some may have been missed. */
  mayLackPieces: boolean;
}

/**
 * Collects what an agent says in a turn outside its artifacts. Some agents put notes of progress
 * there and then their reply ("Searching...", "It is sunny."), and some stream the reply itself
 * ("It", " is", " sunny."). A stream shows these messages as statuses, and a task in its history.
 */
export class Narration {
  private readonly streamed: Message[] = [];
  private history: Message[] = [];
  private before?: Task;

  take({ before, task, statusUpdate }: TurnEvent): void {
    this.before ??= before;
    if (task?.history?.length) this.history = task.history;
    const message = (task ?? statusUpdate)?.status.message;
    // A snapshot shows again the status that the stream has shown.
    if (message && !(task && isSame(message, this.streamed.at(-1)))) this.streamed.push(message);
  }

  /** `isUnbroken` says that one stream brought all the events of the turn. */
  words(task: Task, isUnbroken: boolean): Words | undefined {
    const { message: closing } = task.status;
    const history = thisTurn(this.history);
    const isListed = !closing || isSame(closing, history.at(-1));
    const stored = this.ownOf(isListed ? history : [...history, closing]);
    const streamed = this.ownOf(this.streamed);
    // A history may leave messages out, and so may a stream that broke: the fuller one counts.
    const surplus = spokenOf(stored).length - spokenOf(streamed).length;
    const isStored = isUnbroken ? surplus > 0 : surplus >= 0;
    const messages = isStored ? stored : streamed;
    const spoken = spokenOf(messages);
    const last = spoken.at(-1) ?? messages.at(-1) ?? stored.at(-1);
    if (!last) return undefined;

    const texts = spoken.map(({ parts }) => spokenText(parts));
    const hasEmptyArtifact = Boolean(task.artifacts?.length) && !hasOutput(task);
    const isPieces = !endsWithWhole(texts) && (hasEmptyArtifact || seamsOf(texts).some(isSpaced));
    if (!isPieces || texts.length === 0) return { message: last, mayLackPieces: false };

    const text = texts.join('');
    const others = last.parts.filter((part) => part.text === undefined);
    // A history that has the caller's message goes back to the start of the turn.
    const lacksStart = history.length === this.history.length && text.startsWith(' ');
    return {
      message: { ...last, parts: [{ text }, ...others] },
      mayLackPieces: !isUnbroken && (!isStored || lacksStart),
    };
  }

  /** Whether a task's closing status is only the last piece of what came before it. */
  isContinuedBy({ status }: Task): boolean {
    const text = spokenText(status.message?.parts);
    const said = spokenOf(this.ownOf([...thisTurn(this.history), ...this.streamed]));
    const earlier = said.findLast((message) => !isSame(message, status.message));
    if (!earlier || !text) return false;
    return /^[.,;:!?]/.test(text) || isSpaced([spokenText(earlier.parts), text]);
  }

  /** The agent's messages that are new in this turn, each once. */
  private ownOf(messages: Message[]): Message[] {
    const old = [this.before?.status.message, ...(this.before?.history ?? [])];
    const oldKeys = new Set(old.map((message) => message && keyOf(message)));
    const own = messages.filter((one) => one.role === 'ROLE_AGENT' && !oldKeys.has(keyOf(one)));
    const distinct = new Map(own.map((message) => [keyOf(message), message]));
    const ids = new Set(own.map(({ messageId }) => messageId));
    // Some agents give all pieces one id. A piece that comes twice may then be a word that is
    // really said twice, so it is kept.
    return ids.size > 1 && ids.size === distinct.size ? [...distinct.values()] : own;
  }
}

/** Whether the last text has all the others in it: each grew from the one before, or it sums them up. */
function endsWithWhole(texts: string[]): boolean {
  if (texts.length < 2) return false;
  if (seamsOf(texts).every(([a, b]) => b.length > a.length && b.startsWith(a))) return true;
  const pieces = texts.slice(0, -1);
  return new Set(pieces).size > 1 && texts.at(-1)?.trim() === pieces.join('').trim();
}

/** Whether white space joins two texts, as it does pieces. One that ends in dots is a note. */
function isSpaced([before, after]: Seam): boolean {
  const end = before.trimEnd();
  if (end.endsWith('...') || end.endsWith('…')) return false;
  return end !== before || after !== after.trimStart();
}

function seamsOf(texts: string[]): Seam[] {
  return texts.slice(1).map((text, index) => [texts[index] as string, text]);
}

function spokenOf(messages: Message[]): Message[] {
  return messages.filter(({ parts }) => spokenText(parts));
}

function keyOf({ messageId, parts }: Message): string {
  return JSON.stringify([messageId, spokenText(parts)]);
}

function isSame(a: Message, b: Message | undefined): boolean {
  return b !== undefined && keyOf(a) === keyOf(b);
}
