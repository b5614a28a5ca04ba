import { Body, Controller, Get, Post } from '@nestjs/common';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { IsString } from 'class-validator';
import { A2AAgent, Input, Run, Skill } from 'nest-a2a';
import { until } from '../../support/until.js';

export const PLATFORMS: [string, (options?) => any][] = [
  ['Express', () => new ExpressAdapter()],
  ['Fastify', (options) => new FastifyAdapter(options)],
];

/** The texts for which the `held` skill may finish. */
export const released = new Set<string>();

@A2AAgent({ id: 'echo', name: 'Echo', description: 'Repeats.' })
export class EchoAgent {
  @Skill({ description: 'Repeats.', default: true }) echo(@Input() text: string) {
    return text;
  }
  @Skill({ description: 'Waits between two chunks.' }) async *held(@Input() text: string) {
    yield 'first';
    await until(() => released.has(text));
    yield 'last';
  }
  @Skill({ description: 'Says who calls.' }) who(@Run() run) {
    return run.caller;
  }
}

class NoteDto {
  @IsString() text: string;
}

/** The host's own routes, one of them beside ours. */
@Controller()
export class NotesController {
  @Get('health') health() {
    return { ok: true };
  }
  @Post(['notes', 'a2a/settings']) add(@Body() note: NoteDto) {
    return { length: note?.text?.length };
  }
}

export function postJson(url, body, headers = {}) {
  return fetch(url, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'A2A-Version': '1.0', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
}
