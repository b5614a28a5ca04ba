import { Module } from '@nestjs/common';
import { A2AAgentsModule } from '../agents/agents.module.js';
import { A2ALibModule } from '../lib/lib.module.js';
import { A2APushModule } from '../push/push.module.js';
import { A2ARemotesModule } from '../remotes/remotes.module.js';
import { A2AStoreModule } from '../store/store.module.js';
import { Background } from './background.js';
import { BacklogLimit } from './backlog-limit.js';
import { CacheSweeper } from './cache-sweeper.js';
import { ChildTasks } from './changes/child-tasks.js';
import { Effects } from './changes/effects.js';
import { TaskBlocks } from './changes/task-blocks.js';
import { TaskChanges } from './changes/task-changes.js';
import { TaskDrafts } from './changes/task-drafts.js';
import { TaskEraser } from './changes/task-eraser.js';
import { UnreadMessages } from './changes/unread-messages.js';
import { DeployWatch } from './deploy-watch.js';
import { EarlyRuns } from './early-runs.js';
import { Housekeeping } from './housekeeping.js';
import { DelegationCanceler } from './jobs/delegation-canceler.js';
import { DelegationWorker } from './jobs/delegation-worker.js';
import { RemoteTasks } from './jobs/remote-tasks.js';
import { Launcher } from './launcher.js';
import { LeaseKeeper } from './lease-keeper.js';
import { FilterCheck } from './listeners/filter-check.js';
import { Listeners } from './listeners/listeners.js';
import { PauseWatch } from './pause-watch.js';
import { Retention } from './retention.js';
import { RunDispatcher } from './run-dispatcher.js';
import { RunMetrics } from './run-metrics.js';
import { RunRecovery } from './run-recovery.js';
import { ApprovalHost } from './runs/approval-host.js';
import { Conversations } from './runs/conversations.js';
import { Replays } from './runs/replays.js';
import { ReplicaHost } from './runs/replica-host.js';
import { RunContext } from './runs/run-context.js';
import { RunStores } from './runs/run-stores.js';
import { Runner } from './runs/runner.js';
import { Slots } from './runs/slots.js';
import { UndecryptedRuns } from './undecrypted-runs.js';

/** Decides which run goes where and when, and what follows from each write. */
@Module({
  imports: [A2AAgentsModule, A2ALibModule, A2APushModule, A2ARemotesModule, A2AStoreModule],
  providers: [
    ApprovalHost,
    Background,
    BacklogLimit,
    CacheSweeper,
    ChildTasks,
    Conversations,
    DelegationCanceler,
    DelegationWorker,
    DeployWatch,
    EarlyRuns,
    Effects,
    FilterCheck,
    Housekeeping,
    Launcher,
    LeaseKeeper,
    Listeners,
    PauseWatch,
    RemoteTasks,
    Replays,
    ReplicaHost,
    Retention,
    RunContext,
    RunDispatcher,
    RunMetrics,
    RunRecovery,
    RunStores,
    Runner,
    Slots,
    TaskBlocks,
    TaskChanges,
    TaskDrafts,
    TaskEraser,
    UndecryptedRuns,
    UnreadMessages,
  ],
  exports: [
    Background,
    Conversations,
    EarlyRuns,
    Effects,
    Launcher,
    Listeners,
    PauseWatch,
    Replays,
    RunContext,
    RunMetrics,
    Runner,
    TaskBlocks,
    TaskChanges,
    TaskDrafts,
    TaskEraser,
  ],
})
export class A2ASchedulerModule {}
