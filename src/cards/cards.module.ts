import { Module } from '@nestjs/common';
import { A2AAgentsModule } from '../agents/agents.module.js';
import { A2ALibModule } from '../lib/lib.module.js';
import { CardService } from './card.service.js';
import { GrpcAddress } from './grpc-address.js';

/** Builds and signs the agent cards. */
@Module({
  imports: [A2AAgentsModule, A2ALibModule],
  providers: [CardService, GrpcAddress],
  exports: [CardService, GrpcAddress],
})
export class A2ACardsModule {}
