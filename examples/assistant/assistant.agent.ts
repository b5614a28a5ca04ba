import { Inject, Logger } from '@nestjs/common';
import { isStepCount, streamText, tool, type Tool } from 'ai';
import { A2AAgent, InjectRemoteAgent, Run, Skill, type SkillRun } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { durable, type Model } from './durable-model.js';

export const MODEL = Symbol('MODEL');

@A2AAgent({ id: 'assistant', name: 'Assistant', description: 'Plans trips with a model.' })
export class AssistantAgent {
  constructor(
    @Inject(MODEL) private readonly model: Model,
    @InjectRemoteAgent('weather') private readonly weather: RemoteAgent,
    @InjectRemoteAgent('booking') private readonly booking: RemoteAgent,
  ) {}

  @Skill({ description: 'Talks a trip over, books it, and mails the plan.' })
  async *chat(@Run() run: SkillRun): AsyncIterable<string> {
    const { stream } = streamText({
      model: durable(this.model, run),
      instructions: 'You are a travel assistant. Be brief.',
      messages: [...(await run.conversation()), { role: 'user', content: run.text }],
      tools: {
        weather: await this.weather.asTool({ run }),
        booking: await this.booking.asTool({ run }),
        email: emailTool(run),
      },
      stopWhen: isStepCount(10),
      abortSignal: run.signal,
    });
    for await (const part of stream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') yield part.text;
      if (part.type === 'text-end') yield '\n';
    }
  }
}

/** A tool that waits for a person's approval. It only pretends to send. */
function emailTool(run: SkillRun): Tool {
  return tool({
    description: 'Sends an email.',
    inputSchema: z.object({ to: z.email(), body: z.string() }),
    async execute(email, { toolCallId }) {
      const { approved } = await run.suspend(`approve:${toolCallId}`, {
        prompt: `Send this email to ${email.to}?`,
        payload: email,
        schema: z.object({ approved: z.boolean() }),
      });
      if (!approved) return 'The user declined.';
      await run.step(`send:${toolCallId}`, () =>
        Logger.log(`Sent an email to ${email.to}`, 'Mail'),
      );
      return 'Sent.';
    },
  });
}
