import { Module } from '@nestjs/common';
import { A2AAgentsModule } from '../agents/agents.module.js';
import { A2AAuthModule } from '../auth/auth.module.js';
import { A2ACardsModule } from '../cards/cards.module.js';
import { A2ALibModule } from '../lib/lib.module.js';
import { A2APushModule } from '../push/push.module.js';
import { A2ASchedulerModule } from '../scheduler/scheduler.module.js';
import { A2AStoreModule } from '../store/store.module.js';
import { A2ATasksService } from './a2a-tasks.service.js';
import { Admission } from './admission/admission.js';
import { Operations } from './admission/operations.js';
import { StreamQuota } from './admission/stream-quota.js';
import { AnswerDelivery } from './answer-delivery.js';
import { AppSender } from './app-sender.js';
import { ApprovalVotes } from './approval-votes.js';
import { EventFeed } from './events/event-feed.js';
import { TaskWatcher } from './events/task-watcher.js';
import { MessageCopies } from './message-copies.js';
import { MessageRouter } from './message-router.js';
import { PushConfigService } from './push-config.service.js';
import { BulkWalk } from './repair/bulk-walk.js';
import { DeployCheck } from './repair/deploy-check.js';
import { FailureGroups } from './repair/failure-groups.js';
import { FilterNames } from './repair/filter-names.js';
import { Repairs } from './repair/repairs.js';
import { SkillPauses } from './repair/skill-pauses.js';
import { TaskExport } from './repair/task-export.js';
import { TaskPurge } from './repair/task-purge.js';
import { TaskRetries } from './repair/task-retries.js';
import { TaskAnswers } from './task-answers.js';
import { TaskCanceler } from './task-canceler.js';
import { TaskFinder } from './task-finder.js';
import { TaskMessages } from './task-messages.js';
import { TaskSignals } from './task-signals.js';
import { TaskStarter } from './task-starter.js';
import { TaskPolls } from './task-polls.js';
import { TaskService } from './task.service.js';
import { VoteData } from './vote-data.js';

/** The operations on tasks, for every binding and for the app's own code. */
@Module({
  imports: [
    A2AAgentsModule,
    A2AAuthModule,
    A2ACardsModule,
    A2ALibModule,
    A2APushModule,
    A2ASchedulerModule,
    A2AStoreModule,
  ],
  providers: [
    A2ATasksService,
    Admission,
    AnswerDelivery,
    AppSender,
    ApprovalVotes,
    BulkWalk,
    DeployCheck,
    EventFeed,
    FailureGroups,
    FilterNames,
    MessageRouter,
    Operations,
    PushConfigService,
    Repairs,
    SkillPauses,
    StreamQuota,
    TaskAnswers,
    TaskCanceler,
    TaskExport,
    TaskFinder,
    TaskMessages,
    MessageCopies,
    TaskPurge,
    TaskRetries,
    TaskPolls,
    TaskService,
    TaskSignals,
    TaskStarter,
    TaskWatcher,
    VoteData,
  ],
  exports: [
    A2ATasksService,
    Admission,
    ApprovalVotes,
    BulkWalk,
    DeployCheck,
    EventFeed,
    FailureGroups,
    FilterNames,
    Operations,
    SkillPauses,
    StreamQuota,
    TaskAnswers,
    TaskCanceler,
    TaskExport,
    TaskPurge,
    TaskRetries,
    TaskSignals,
    TaskPolls,
    TaskService,
  ],
})
export class A2ATasksModule {}
