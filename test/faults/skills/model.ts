import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from 'ai';
import { streamAgent } from 'nest-a2a/ai';
import { z } from 'zod';
import { note } from '../../support/replicas/settings.js';

const CHUNK_MS = 40;
const usage = { inputTokens: { total: 100 }, outputTokens: { total: 10 } };

/** A model's loop with one tool, which needs approval. */
export function advise(run) {
  const pay = tool({
    inputSchema: z.object({ amount: z.number() }),
    needsApproval: true,
    execute: ({ amount }) => noteCall(run, 'tool', { charged: amount }),
  });
  return streamAgent(run, { model: mockModel(run), tools: { pay } });
}

/** The SDK comes to a model or a tool some time after its step has begun, hence `isIndirect`. */
function noteCall(run, what, facts = {}) {
  const mark = randomUUID();
  note(run, what, { mark, isIndirect: true, ...facts });
  return mark;
}

/**
 * Asks to pay another amount at each call, until it has the tool's result. From then on its reply
 * is JSON that tells that result, and the caller's messages that it was given.
 */
function mockModel(run): any {
  async function* reply(prompt) {
    const partsOf = (wanted) =>
      prompt.flatMap(({ role, content }) => (role === wanted ? content : []));
    const [result] = partsOf('tool');
    const turn = prompt.filter(({ role }) => role === 'assistant').length;
    const mark = noteCall(run, 'model', { turn });
    const heard = partsOf('user').flatMap(({ text }) => text.match(/message \d+/g) ?? []);
    const text = JSON.stringify({ mark, turn, heard, paid: result?.output.value });
    yield { type: 'text-start', id: '1' };
    for (const delta of text.split(/(?=,"(?:turn|heard)")/)) {
      await sleep(CHUNK_MS);
      yield { type: 'text-delta', id: '1', delta };
    }
    yield { type: 'text-end', id: '1' };
    const input = JSON.stringify({ amount: randomInt(1, 1_000_000) });
    if (!result) yield { type: 'tool-call', toolCallId: '1', toolName: 'pay', input };
    yield { type: 'finish', finishReason: { unified: result ? 'stop' : 'tool-calls' }, usage };
  }
  return {
    specificationVersion: 'v3',
    provider: 'mock',
    modelId: 'mock',
    supportedUrls: {},
    doStream: async ({ prompt }) => ({ stream: (ReadableStream as any).from(reply(prompt)) }),
  };
}
