import type { Provider } from '@nestjs/common';
import { AgentExplorer } from './agents/agent-explorer.js';
import { AgentRegistry } from './agents/agent-registry.js';
import { HandlerFactory } from './agents/handler-factory.js';
import { Authenticator } from './auth/authenticator.js';
import { CallerCards } from './auth/caller-cards.js';
import { CardService } from './cards/card.service.js';
import { GrpcAddress } from './cards/grpc-address.js';
import { GrpcServer } from './grpc/grpc-server.js';
import { BodyReader } from './http/body-reader.js';
import { ProtocolHandler } from './http/protocol-handler.js';
import { SseStreams } from './http/sse.js';
import { Clock } from './lib/clock.js';
import { OutboundHttp } from './lib/outbound-http.js';
import { RoutePaths } from './lib/route-paths.js';
import { SecretBox } from './lib/secret-box.js';
import { WebhookSender } from './push/webhook-sender.js';
import { Webhooks } from './push/webhooks.js';
import { RemoteRegistry } from './remotes/remote-registry.js';
import { Background } from './scheduler/background.js';
import { BacklogLimit } from './scheduler/backlog-limit.js';
import { ChildTasks } from './scheduler/changes/child-tasks.js';
import { Effects } from './scheduler/changes/effects.js';
import { TaskBlocks } from './scheduler/changes/task-blocks.js';
import { TaskChanges } from './scheduler/changes/task-changes.js';
import { TaskDrafts } from './scheduler/changes/task-drafts.js';
import { DeployWatch } from './scheduler/deploy-watch.js';
import { EarlyRuns } from './scheduler/early-runs.js';
import { Housekeeping } from './scheduler/housekeeping.js';
import { DelegationCanceler } from './scheduler/jobs/delegation-canceler.js';
import { DelegationWorker } from './scheduler/jobs/delegation-worker.js';
import { RemoteTasks } from './scheduler/jobs/remote-tasks.js';
import { Launcher } from './scheduler/launcher.js';
import { LeaseKeeper } from './scheduler/lease-keeper.js';
import { PauseWatch } from './scheduler/pause-watch.js';
import { RunDispatcher } from './scheduler/run-dispatcher.js';
import { RunMetrics } from './scheduler/run-metrics.js';
import { RunRecovery } from './scheduler/run-recovery.js';
import { ApprovalHost } from './scheduler/runs/approval-host.js';
import { Conversations } from './scheduler/runs/conversations.js';
import { Replays } from './scheduler/runs/replays.js';
import { ReplicaHost } from './scheduler/runs/replica-host.js';
import { RunContext } from './scheduler/runs/run-context.js';
import { RunStores } from './scheduler/runs/run-stores.js';
import { Runner } from './scheduler/runs/runner.js';
import { Slots } from './scheduler/runs/slots.js';
import { ApprovalRepository } from './store/approval.repository.js';
import { AuditRepository } from './store/audit.repository.js';
import { Database } from './store/connection/database.js';
import { Hints } from './store/connection/hints.js';
import { CredentialRepository } from './store/credential.repository.js';
import { InboxRepository } from './store/inbox.repository.js';
import { JobQueue } from './store/jobs/job-queue.js';
import { PauseRepository } from './store/pause.repository.js';
import { ReceiptRepository } from './store/receipt.repository.js';
import { BlockRepository } from './store/task/block.repository.js';
import { FailureSearch } from './store/task/failure-search.js';
import { OpenTasks } from './store/task/open-tasks.js';
import { TaskRecords } from './store/task/task-records.js';
import { LeaseRepository } from './store/task/lease.repository.js';
import { LabelRepository } from './store/task/label.repository.js';
import { TaskActivity } from './store/task/task-activity.js';
import { TaskBatches } from './store/task/task-batches.js';
import { TaskCallers } from './store/task/task-callers.js';
import { TaskCounts } from './store/task/task-counts.js';
import { TaskQueue } from './store/task/task-queue.js';
import { LogCache } from './store/task/log-cache.js';
import { LogReader } from './store/task/log-reader.js';
import { TaskReader } from './store/task/task-reader.js';
import { TaskSearch } from './store/task/task-search.js';
import { TaskWriter } from './store/task/task-writer.js';
import { DeliveryRepository } from './store/webhooks/delivery.repository.js';
import { PushConfigRepository } from './store/webhooks/push-config.repository.js';
import { Admission } from './tasks/admission/admission.js';
import { Operations } from './tasks/admission/operations.js';
import { StreamQuota } from './tasks/admission/stream-quota.js';
import { AnswerDelivery } from './tasks/answer-delivery.js';
import { ApprovalVotes } from './tasks/approval-votes.js';
import { EventFeed } from './tasks/events/event-feed.js';
import { TaskWatcher } from './tasks/events/task-watcher.js';
import { PushConfigService } from './tasks/push-config.service.js';
import { BulkWalk } from './tasks/repair/bulk-walk.js';
import { DeployCheck } from './tasks/repair/deploy-check.js';
import { FailureGroups } from './tasks/repair/failure-groups.js';
import { FilterNames } from './tasks/repair/filter-names.js';
import { Repairs } from './tasks/repair/repairs.js';
import { SkillPauses } from './tasks/repair/skill-pauses.js';
import { TaskExport } from './tasks/repair/task-export.js';
import { TaskRetries } from './tasks/repair/task-retries.js';
import { TaskAnswers } from './tasks/task-answers.js';
import { TaskCanceler } from './tasks/task-canceler.js';
import { TaskFinder } from './tasks/task-finder.js';
import { TaskSignals } from './tasks/task-signals.js';
import { TaskStarter } from './tasks/task-starter.js';
import { TaskService } from './tasks/task.service.js';

/** The module's private providers, a folder at a time, from the bottom up. */
export const PROVIDERS: Provider[] = [
  [Clock, OutboundHttp, RoutePaths, SecretBox],
  [
    ApprovalRepository,
    AuditRepository,
    BlockRepository,
    CredentialRepository,
    Database,
    DeliveryRepository,
    FailureSearch,
    Hints,
    InboxRepository,
    JobQueue,
    LeaseRepository,
    OpenTasks,
    PauseRepository,
    PushConfigRepository,
    ReceiptRepository,
    LabelRepository,
    TaskActivity,
    TaskBatches,
    TaskCallers,
    TaskCounts,
    TaskQueue,
    LogCache,
    LogReader,
    TaskReader,
    TaskRecords,
    TaskSearch,
    TaskWriter,
  ],
  [RemoteRegistry],
  [AgentExplorer, AgentRegistry, HandlerFactory],
  [ChildTasks, Effects, TaskBlocks, TaskChanges, TaskDrafts],
  [ApprovalHost, Conversations, ReplicaHost, Replays, RunContext, Runner, RunStores, Slots],
  [DelegationCanceler, DelegationWorker, RemoteTasks],
  [
    Background,
    BacklogLimit,
    DeployWatch,
    EarlyRuns,
    Housekeeping,
    Launcher,
    LeaseKeeper,
    PauseWatch,
    RunDispatcher,
    RunMetrics,
    RunRecovery,
  ],
  [WebhookSender, Webhooks],
  [CardService, GrpcAddress],
  [EventFeed, TaskWatcher],
  [
    AnswerDelivery,
    ApprovalVotes,
    PushConfigService,
    TaskAnswers,
    TaskCanceler,
    TaskFinder,
    TaskService,
    TaskSignals,
    TaskStarter,
  ],
  [BulkWalk, DeployCheck, FailureGroups, FilterNames],
  [Repairs, SkillPauses, TaskExport, TaskRetries],
  [Authenticator, CallerCards],
  [Admission, Operations, StreamQuota],
  [BodyReader, ProtocolHandler, SseStreams],
  [GrpcServer],
].flat();
