import type { Chat } from '@ai-sdk/react';
import { isToolUIPart, type DynamicToolUIPart, type ToolUIPart, type UIMessage } from 'ai';
import type { A2AChatMetadata } from 'nest-a2a/ai/chat';
import type { JSX } from 'preact';

export type Message = UIMessage<A2AChatMetadata>;

const OUTCOMES: Partial<Record<ToolUIPart['state'], string>> = {
  'approval-responded': 'Sending your answer…',
  'output-available': 'Approved',
  'output-denied': 'Declined',
};

interface Props {
  message: Message;
  chat: Chat<Message>;
  isBusy: boolean;
  onEdit: (message: Message) => void;
}

export function MessageView({ message, chat, isBusy, onEdit }: Props): JSX.Element {
  const { state, error } = message.metadata?.a2a ?? {};
  return (
    <article class={message.role}>
      {message.parts.map((part) => {
        if (part.type === 'text') return <p dir="auto">{part.text}</p>;
        if (part.type === 'source-url') return <p class="note">Source: {part.title ?? part.url}</p>;
        return isToolUIPart(part) && <Question part={part} chat={chat} />;
      })}
      {message.role === 'user' && (
        <button class="link" onClick={() => onEdit(message)}>
          Edit
        </button>
      )}
      {state === 'unfinished' && !isBusy && <p class="note">Stopped</p>}
      {state === 'failed' && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
    </article>
  );
}

function Question({
  part,
  chat,
}: {
  part: ToolUIPart | DynamicToolUIPart;
  chat: Chat<Message>;
}): JSX.Element | null {
  const { schema } = part.input as { schema?: { required?: string[] } };
  // A question in words is in the reply's text, and the user types its answer.
  if (part.type === 'tool-question' && !schema?.required?.includes('approved')) return null;
  const answer = (approved: boolean): void =>
    void chat.addToolApprovalResponse({ id: part.approval?.id ?? '', approved });
  return (
    <div class="question">
      <p dir="auto">{part.title}</p>
      {part.state === 'approval-requested' ? (
        <div class="buttons">
          <button class="primary" onClick={() => answer(true)}>
            Approve
          </button>
          <button onClick={() => answer(false)}>Decline</button>
        </div>
      ) : (
        <p class="note">{part.errorText ?? OUTCOMES[part.state]}</p>
      )}
    </div>
  );
}
