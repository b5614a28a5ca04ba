import { Module } from '@nestjs/common';
import { A2AAdminModule } from '../admin/admin.module.js';
import { A2AAuthModule } from '../auth/auth.module.js';
import { A2ACardsModule } from '../cards/cards.module.js';
import { A2ATasksModule } from '../tasks/tasks.module.js';
import { GrpcServer } from './grpc-server.js';

/** The gRPC server, which starts only if the options ask for it. */
@Module({
  imports: [A2AAdminModule, A2AAuthModule, A2ACardsModule, A2ATasksModule],
  providers: [GrpcServer],
  exports: [GrpcServer],
})
export class A2AGrpcModule {}
