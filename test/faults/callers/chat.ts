import { Chat } from '@ai-sdk/react';
import { A2AChatTransport } from 'nest-a2a/ai/chat';
import type { Caller } from './caller.js';

/** A page that is open through the faults: it asks, approves the model's tool, and is reloaded. */
export async function chat(caller: Caller) {
  const { world, seen, name: id } = caller;
  const transport = new A2AChatTransport({
    url: `${world.balancerUrl}/a2a/${caller.agent}`,
    headers: { Authorization: `Bearer ${caller.token}` },
    // A page gives up on a message after six seconds, and a fault can last longer.
    retries: 60,
    timeoutMs: world.patienceMs,
    maxBackoffMs: 1500,
    abortSignal: world.signal,
  });
  const page = new Chat({ id, transport });
  await page.sendMessage({ text: 'Pay it.' }, { body: { skillId: caller.skill } });
  [caller.id] = await caller.ownTasks();
  if (page.error) throw page.error;
  const asked: any = page.lastMessage.parts.find(({ type }) => type === 'tool-pay');
  if (!asked) throw new Error(`The page has no approval: ${JSON.stringify(page.lastMessage)}`);
  seen.asked = { input: asked.input };
  await page.addToolApprovalResponse({ id: asked.approval.id, approved: true });
  await page.sendMessage();
  if (page.error) throw page.error;
  seen.page = textsOf(page.messages);
  seen.reloaded = textsOf(await transport.loadMessages(id));
}

function textsOf(messages) {
  const parts = messages.flatMap(({ role, parts }) => (role === 'assistant' ? parts : []));
  return parts.flatMap(({ type, text }) => (type === 'text' ? text : []));
}
