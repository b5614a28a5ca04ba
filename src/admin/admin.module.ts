import { Module } from '@nestjs/common';
import { A2AAgentsModule } from '../agents/agents.module.js';
import { A2ACardsModule } from '../cards/cards.module.js';
import { A2ARemotesModule } from '../remotes/remotes.module.js';
import { A2ASchedulerModule } from '../scheduler/scheduler.module.js';
import { A2AStoreModule } from '../store/store.module.js';
import { A2ATasksModule } from '../tasks/tasks.module.js';
import { Deliveries } from './deliveries.js';
import { A2AHealthIndicator } from './health.indicator.js';
import { ListenerAdmin } from './listener-admin.js';
import { Overview } from './overview.js';
import { PageServer } from './pages/page-server.js';
import { SignInProvider } from './pages/sign-in-provider.js';
import { TrailingSlash } from './pages/trailing-slash.js';
import { BulkActions } from './tasks/bulk-actions.js';
import { TaskActions } from './tasks/task-actions.js';
import { Timeline } from './tasks/timeline.js';

/** What the operators' controllers and pages need. */
@Module({
  imports: [
    A2AAgentsModule,
    A2ACardsModule,
    A2ARemotesModule,
    A2ASchedulerModule,
    A2AStoreModule,
    A2ATasksModule,
  ],
  providers: [
    A2AHealthIndicator,
    BulkActions,
    Deliveries,
    ListenerAdmin,
    Overview,
    PageServer,
    SignInProvider,
    TaskActions,
    Timeline,
    TrailingSlash,
  ],
  exports: [
    A2AHealthIndicator,
    BulkActions,
    Deliveries,
    ListenerAdmin,
    Overview,
    PageServer,
    TaskActions,
    Timeline,
  ],
})
export class A2AAdminModule {}
