import type { Server } from 'node:http';
import { Body, Controller, HttpCode, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Message } from 'nest-a2a';
import pg from 'pg';
import { Batcher } from '../../src/lib/batcher.js';
import { timeOrderedId } from '../../src/lib/ids.js';
import { report } from './probe.js';

// The least that durable work can cost on Nest: one batched write for the task, one for each step and
// one for the end. It has no validation, no log, no lease and no index but the key.

const { url } = JSON.parse(process.argv[2] ?? '') as { url: string };
// Or the plan that is made for the empty table would scan the full one.
const pool = new pg.Pool({ connectionString: url, options: '-c enable_seqscan=off' });
await pool.query(
  'CREATE TABLE IF NOT EXISTS floor (id uuid PRIMARY KEY, message text, result text)',
);

function batched(name: string, text: string): Batcher<[string, unknown], unknown> {
  return new Batcher(
    async (rows) => {
      const values = [rows.map(([id]) => id), rows.map(([, value]) => JSON.stringify(value))];
      return (await pool.query({ name, text, values })).rows;
    },
    { weight: () => 0, failsAll: () => true },
  );
}

const inserts = batched('insert', 'INSERT INTO floor SELECT * FROM unnest($1::uuid[], $2::text[])');
const updates = batched(
  'update',
  'UPDATE floor SET result = u.result FROM unnest($1::uuid[], $2::text[]) u(id, result) WHERE floor.id = u.id',
);

@Controller('a2a')
class FloorController {
  @Post('bench')
  @HttpCode(200)
  async send(
    @Body() { id, params }: { id: number; params: { message: Message } },
  ): Promise<object> {
    const taskId = timeOrderedId();
    await inserts.add([taskId, params.message]);
    let text = params.message.parts[0]?.text ?? '';
    for (const step of text.startsWith('steps ') ? ['a', 'b', 'c'] : []) {
      await updates.add([taskId, (text += step)]);
    }
    const artifacts = [{ artifactId: 'result', parts: [{ text }] }];
    await updates.add([taskId, artifacts]);
    const task = {
      id: taskId,
      status: { state: 'TASK_STATE_COMPLETED' },
      artifacts,
      history: [params.message],
    };
    return { jsonrpc: '2.0', id, result: { task } };
  }
}

@Module({ controllers: [FloorController] })
class FloorModule {}

const app = await NestFactory.create(FloorModule, { logger: ['error'] });
report((await app.listen(0, '127.0.0.1')) as Server);
