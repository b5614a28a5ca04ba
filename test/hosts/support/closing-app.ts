// Serves until its stdin ends, then closes the app. Nothing here ends the process.
import { once } from 'node:events';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AAgent, A2AModule, Run, Skill } from 'nest-a2a';
import { EchoAgent, PLATFORMS } from './host.js';

@A2AAgent({ id: 'idle', name: 'Idle', description: 'Never finishes.' })
class IdleAgent {
  @Skill({ description: 'Runs until it is stopped.', default: true, timeoutMs: 600_000 })
  async work(@Run() run) {
    await once(run.signal, 'abort');
  }
  @Skill({ description: 'Pauses.' }) ask(@Run() run) {
    return run.suspend('go', { prompt: 'Go?', expiresInMs: 600_000 });
  }
}

@Module({
  imports: [A2AModule.forRoot(JSON.parse(process.env.OPTIONS))],
  providers: [EchoAgent, IdleAgent],
})
class AppModule {}

const adapter = new Map(PLATFORMS).get(process.env.PLATFORM);
const app = await NestFactory.create(AppModule, adapter(), { logger: ['error'] });
await app.listen(0, '127.0.0.1');
console.log(await app.getUrl());
await once(process.stdin.resume(), 'end');
await app.close();
