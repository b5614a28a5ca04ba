import { useChat, type Chat } from '@ai-sdk/react';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { MessageView, type Message } from './message-view.js';

const SUGGESTIONS = [
  ['Give me tips for Rome', 'streams slowly. Send another message meanwhile to steer it.'],
  ['Email the plan to ann@example.com', 'asks before its tool runs.'],
  ['Book a flight to Paris', "passes on another agent's question."],
] as const;

export function ChatView({ chat }: { chat: Chat<Message> }): JSX.Element {
  const { messages, status, error } = useChat({ chat, resume: true });
  const [text, setText] = useState('');
  /** The id of the message that the text replaces. */
  const [edited, setEdited] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const isBusy = status === 'submitted' || status === 'streaming';
  const last = messages.at(-1);

  function edit(message?: Message): void {
    setEdited(message?.id);
    setText(message?.parts.map((part) => (part.type === 'text' ? part.text : '')).join('') ?? '');
    input.current?.focus();
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (!text.trim()) return;
    void chat.sendMessage({ text, messageId: edited });
    edit();
  }

  return (
    <>
      <header>
        <h1>Assistant</h1>
        <a href="chat">New chat</a>
      </header>
      <main>
        <div role="log">
          {!last && <Suggestions onPick={(words) => void chat.sendMessage({ text: words })} />}
          {messages.map((message) => (
            <MessageView key={message.id} {...{ message, chat, isBusy }} onEdit={edit} />
          ))}
          {error && error.message !== last?.metadata?.a2a.error && (
            <p class="error" role="alert">
              {error.message}
            </p>
          )}
          {isBusy && <p class="note">Working…</p>}
          {last && !isBusy && (
            <button class="link" onClick={() => void chat.regenerate()}>
              Regenerate
            </button>
          )}
        </div>
      </main>
      <form onSubmit={submit}>
        <input
          ref={input}
          aria-label="Message"
          placeholder={isBusy ? 'Steer the assistant' : 'Write a message'}
          dir="auto"
          autofocus
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        {edited && (
          <button type="button" onClick={() => edit()}>
            Cancel
          </button>
        )}
        {isBusy && (
          <button type="button" onClick={() => void chat.stop()}>
            Stop
          </button>
        )}
        <button class="primary">{edited ? 'Replace' : 'Send'}</button>
      </form>
    </>
  );
}

function Suggestions({ onPick }: { onPick: (words: string) => void }): JSX.Element {
  return (
    <>
      <p>Reload the page or restart the server at any moment, and the chat goes on where it was.</p>
      <ul>
        {SUGGESTIONS.map(([words, effect]) => (
          <li key={words}>
            <button class="link" onClick={() => onPick(words)}>
              {words}
            </button>{' '}
            {effect}
          </li>
        ))}
      </ul>
    </>
  );
}
