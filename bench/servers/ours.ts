import type { Server } from 'node:http';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AAgent, A2AModule, Input, Run, Skill, type A2AOptions, type SkillRun } from 'nest-a2a';
import { chunksOf, ticks } from '../work.js';
import { report } from './probe.js';

@A2AAgent({ id: 'bench', name: 'Bench', description: 'Does what the first word says.' })
class BenchAgent {
  @Skill({ description: 'Echoes, streams or pauses.' })
  async work(@Input() text: string, @Run() run: SkillRun): Promise<unknown> {
    const [verb, count = 0, size = 0] = text.split(' ');
    if (verb === 'chunks') return chunksOf(Number(count), Number(size));
    if (verb !== 'pause' && verb !== 'ticks') return text;
    const answer = await run.suspend('go', { prompt: 'Go on?' });
    return verb === 'ticks' ? ticks(Number(count)) : answer;
  }
}

@Module({
  imports: [A2AModule.forRoot(JSON.parse(process.argv[2] ?? '') as A2AOptions)],
  providers: [BenchAgent],
})
class BenchModule {}

const app = await NestFactory.create(BenchModule, { logger: ['error'] });
report((await app.listen(0, '127.0.0.1')) as Server);
