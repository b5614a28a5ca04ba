import { Module } from '@nestjs/common';
import { A2AAgentsModule } from '../agents/agents.module.js';
import { A2ALibModule } from '../lib/lib.module.js';
import { A2ATasksModule } from '../tasks/tasks.module.js';
import { BodyReader } from './body-reader.js';
import { ExpressRequests } from './express-requests.js';
import { ProtocolHandler } from './protocol-handler.js';
import { SseStreams } from './sse.js';

/** What the JSON-RPC and REST controllers need. */
@Module({
  imports: [A2AAgentsModule, A2ALibModule, A2ATasksModule],
  providers: [BodyReader, ExpressRequests, ProtocolHandler, SseStreams],
  exports: [BodyReader, ProtocolHandler, SseStreams],
})
export class A2AHttpModule {}
