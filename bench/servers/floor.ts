import type { Server } from 'node:http';
import { Body, Controller, HttpCode, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Message } from 'nest-a2a';
import { floorWrites } from './floor-writes.js';
import { report } from './probe.js';

// The floor: bare Nest, which validates nothing and makes only the writes that the work needs.

const { url, schema } = JSON.parse(process.argv[2] ?? '') as { url: string; schema: string };
const work = await floorWrites(url, schema);

@Controller('a2a')
class FloorController {
  @Post('bench')
  @HttpCode(200)
  async send(
    @Body() { id, params }: { id: number; params: { message: Message } },
  ): Promise<object> {
    return { jsonrpc: '2.0', id, result: { task: await work(params.message) } };
  }
}

@Module({ controllers: [FloorController] })
class FloorModule {}

const app = await NestFactory.create(FloorModule, { logger: ['error'] });
report((await app.listen(0, '127.0.0.1')) as Server);
