import { Inject, Logger } from '@nestjs/common';
import { tool, type LanguageModel } from 'ai';
import { A2AAgent, InjectRemoteAgent, Run, Skill, type SkillRun } from 'nest-a2a';
import { streamAgent } from 'nest-a2a/ai';
import { RemoteAgent } from 'nest-a2a/client';
import { z } from 'zod';
import { WeatherAgent } from '../weather/weather.agent.js';
import { MODEL } from './model.js';

const email = tool({
  description: 'Sends an email.',
  inputSchema: z.object({ to: z.email(), body: z.string() }),
  needsApproval: true,
  execute: ({ to }) => {
    Logger.log(`Pretended to send an email to ${to}`, 'Mail');
    return `Sent an email to ${to}.`;
  },
});

@A2AAgent({
  id: 'assistant',
  name: 'Assistant',
  description: 'Plans trips with a model.',
  whenBusy: 'steer',
})
export class AssistantAgent {
  constructor(
    @Inject(MODEL) private readonly model: LanguageModel,
    @InjectRemoteAgent('booking') private readonly booking: RemoteAgent,
  ) {}

  @Skill({ description: 'Talks a trip over, books it, and mails the plan.', messages: true })
  chat(@Run() run: SkillRun): Promise<void> {
    return streamAgent(run, {
      model: this.model,
      instructions: 'You are a travel assistant. Be brief.',
      tools: { email },
      agents: { weather: WeatherAgent, booking: this.booking },
    });
  }
}
