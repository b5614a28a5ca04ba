import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, Run, Skill } from 'nest-a2a';

@A2AAgent({ id: 'echo', name: 'Echo', description: 'Gives its parts back.', default: true })
export class EchoAgent {
  @Skill({ description: 'Echoes, after what "ask", "slow" or "hang" asks for.' })
  async echo(@Run() run) {
    if (run.text === 'ask') await run.suspend('what', { prompt: 'What?' });
    if (run.text === 'slow') await run.progress('Thinking.').then(() => sleep(50));
    if (run.text === 'hang') await new Promise(() => {});
    await run.artifact({ parts: run.lastMessage.parts });
  }
}

@A2AAgent({
  id: 'plain',
  name: 'Plain',
  description: 'Has no capability, and requires an extension.',
  capabilities: { streaming: false, pushNotifications: false },
  extensions: [{ uri: 'https://extensions.test/audit/v1', required: true }],
})
export class PlainAgent {
  @Skill({ description: 'Lists the active extensions.' })
  extensions(@Run() run) {
    return { extensions: run.extensions };
  }
}
