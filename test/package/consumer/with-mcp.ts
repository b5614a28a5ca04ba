// The app once it has installed the MCP SDK. It was compiled before that, so our types need none of it.
import assert from 'node:assert/strict';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AModule } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { BookingAgent } from '../../../examples/booking/booking.agent.js';
import { FlightsService } from '../../../examples/booking/flights.service.js';

@Module({
  imports: [
    A2AModule.forRoot({
      database: JSON.parse(process.argv[2] ?? ''),
      schema: process.argv[3],
      encryptionKey: 'none',
      auth: 'none',
    }),
    A2AMcpModule.forRoot({ waitMs: 600_000 }),
  ],
  providers: [BookingAgent, FlightsService],
})
class AppModule {}

async function main(): Promise<void> {
  const app = await NestFactory.create(AppModule, { logger: ['warn', 'error'] });
  await app.setGlobalPrefix('api').listen(0, '127.0.0.1');
  try {
    const params = { name: 'booking_book', arguments: { to: 'Paris' } };
    const response = await fetch(`${await app.getUrl()}/api/mcp`, {
      method: 'POST',
      headers: {
        'Content-Type': 'application/json',
        Accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    });
    assert.match(await response.text(), /"state":"TASK_STATE_INPUT_REQUIRED"/);
  } finally {
    await app.close();
  }
  console.log('The flight was offered over MCP.');
}

void main();
