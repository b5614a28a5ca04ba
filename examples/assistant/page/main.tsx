import { Chat } from '@ai-sdk/react';
import { A2AChatTransport, hasUnsentAnswer } from 'nest-a2a/ai/chat';
import { render } from 'preact';
import { ChatView } from './chat-view.js';
import type { Message } from './message-view.js';

const TOKEN = 'demo-token';

// The address that the demo prints has a token, which is kept. The chat's id stays in the address.
const given = new URLSearchParams(location.hash.slice(1)).get('token');
if (given) localStorage.setItem(TOKEN, given);
const id = new URLSearchParams(location.search).get('id') ?? crypto.randomUUID();
history.replaceState(null, '', `?id=${encodeURIComponent(id)}`);

const transport = new A2AChatTransport<Message>({
  url: '.well-known/assistant/agent-card.json',
  headers: { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` },
});

const root = document.querySelector('#chat') as Element;
try {
  const messages = await transport.loadMessages(id);
  const chat = new Chat({ id, transport, messages, sendAutomaticallyWhen: hasUnsentAnswer });
  render(<ChatView chat={chat} />, root);
} catch (error) {
  const problem = `The chat could not be loaded. ${(error as Error).message}`;
  render(
    <p role="alert">{problem} Open the address that the demo printed, with its token.</p>,
    root,
  );
}
