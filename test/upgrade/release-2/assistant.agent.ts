import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, tool } from 'ai';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { durableModel, durableTools, streamAgent } from 'nest-a2a/ai';
import { z } from 'zod';
import { description, hangIfOld, isOld, record, step, world } from '../support/world.js';

const head = { id: 'reply', created: 1_700_000_000, model: 'test-model' };
const usage = { prompt_tokens: 100, completion_tokens: 10 };

/** It calls `lookup`, then `refund`, and then says what the two returned. */
function replyTo(results) {
  const name = ['lookup', 'refund'][results.length];
  if (!name) return { message: { content: `${results.join(' ')} ` }, finish_reason: 'stop' };
  const call = { index: 0, id: 'call_0', type: 'function' };
  const tool_calls = [{ ...call, function: { name, arguments: '{"message":"A-1"}' } }];
  return { message: { content: `${name}? `, tool_calls }, finish_reason: 'tool_calls' };
}

async function* eventsOf({ message, finish_reason }, beforeTheEnd) {
  const event = (choice, more?) =>
    Buffer.from(`data: ${JSON.stringify({ ...head, choices: [choice], ...more })}\n\n`);
  yield event({ delta: message });
  await beforeTheEnd();
  yield event({ delta: { content: `(${world.release})` }, finish_reason }, { usage });
}

/**
 * A real provider package, whose requests are answered here and recorded as `model:1` and so on. The
 * task's input says whether, in a past release, the first call is `refused` or the last one `hangs`.
 */
function modelOf(run) {
  async function answer(_, init) {
    const { messages, stream } = JSON.parse(init.body);
    const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    record(run, `model:${results.length + 1}`);
    if (run.text === 'refused' && isOld()) {
      const headers = { 'Retry-After': '1800' };
      return Response.json({ error: { message: 'Slow down.' } }, { status: 429, headers });
    }
    const reply = replyTo(results);
    if (!stream) return Response.json({ ...head, choices: [reply], usage });
    const events = eventsOf(reply, () => run.text === 'hangs' && results[1] && hangIfOld());
    return new Response((ReadableStream as any).from(events));
  }
  const provider = { name: 'test', baseURL: 'http://127.0.0.1:1', fetch: answer };
  return createOpenAICompatible(provider)('test-model');
}

function toolsOf(run) {
  const inputSchema = z.object({ message: z.string() });
  return {
    lookup: tool({ inputSchema, execute: () => step(run, 'lookup') }),
    refund: tool({
      inputSchema,
      needsApproval: true,
      execute() {
        record(run, 'refund');
        return `refund:${world.release}`;
      },
    }),
  };
}

/** The upgrade also lets these skills take messages, of which their tasks' logs have no reads. */
const steerable = isOld() ? {} : { messages: true };

/** Model loops. */
@A2AAgent({ id: 'assistant', name: 'Assistant', description })
export class AssistantAgent {
  @Skill({ description, default: true, ...steerable })
  helps(@Run() run) {
    return streamAgent(run, {
      model: modelOf(run),
      tools: toolsOf(run),
      onStepFinish: () => record(run, 'onStepFinish'),
    });
  }

  /** A subagent does its `lookup`, and a rule asks for the approval. */
  @Skill({ description, ...steerable })
  consults(@Run() run) {
    return streamAgent(run, {
      model: modelOf(run),
      agents: { lookup: 'shop' },
      tools: { refund: { ...toolsOf(run).refund, needsApproval: false } },
      toolApproval: { refund: 'user-approval' },
    });
  }

  @Skill({ description })
  async loops(@Run() run) {
    const { text } = await generateText({
      model: durableModel(modelOf(run), run),
      tools: durableTools(toolsOf(run), run),
      prompt: run.text,
      stopWhen: stepCountIs(5),
    });
    return { did: [text] };
  }
}
