import type { StepResult, ToolSet } from 'ai';
import type { StreamPart } from './types.js';

const SENTENCE_END = /[.!?]$/;
const SENTENCE_START = /^[\p{Lu}#]/u;

/**
 * Puts a blank line between the text blocks of one reply, such as those before and after a web
 * search. Anthropic also starts a block at each citation, in the middle of a sentence, so blocks with
 * no tool's result between them are joined, unless that would run two sentences together.
 *
 * The function that it gives must see each part of the reply, in order.
 */
export function paragraphBreaker(): (part: StreamPart) => StreamPart {
  /** The last two characters of the text so far. */
  let tail = '';
  let boundary: 'none' | 'block' | 'paragraph' = 'none';
  return (part) => {
    // A call alone is no boundary, since some servers stream one in the middle of a sentence.
    if (part.type === 'tool-result' || opensMessage(part)) boundary = 'paragraph';
    else if (part.type === 'text-start' && boundary === 'none') boundary = 'block';
    if (part.type !== 'text-delta' || part.delta === '') return part;
    const isApart =
      boundary === 'paragraph' ||
      (boundary === 'block' && SENTENCE_END.test(tail) && SENTENCE_START.test(part.delta));
    const delta = isApart && tail ? missingBreak(tail, part.delta) + part.delta : part.delta;
    tail = (tail + delta).slice(-2);
    boundary = 'none';
    return { ...part, delta };
  };
}

/** In OpenAI's Responses API each block is a message of its own. */
function opensMessage(part: StreamPart): boolean {
  if (part.type !== 'text-start') return false;
  return Object.values(part.providerMetadata ?? {}).some((fields) => 'itemId' in fields);
}

function missingBreak(before: string, after: string): string {
  const present = `${/\n*$/.exec(before)?.[0]}${/^\n*/.exec(after)?.[0]}`;
  return '\n\n'.slice(present.length);
}

/** The text of a whole reply, as callers would be shown it. */
export function textOfReply(content: StepResult<ToolSet>['content']): string {
  return content
    .flatMap((part): object[] => {
      if (part.type !== 'text') return [part];
      return [
        { ...part, type: 'text-start' },
        { type: 'text-delta', delta: part.text },
      ];
    })
    .map(paragraphBreaker() as (part: object) => StreamPart)
    .map((part) => (part.type === 'text-delta' ? part.delta : ''))
    .join('');
}
