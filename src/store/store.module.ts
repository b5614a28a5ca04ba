import { Module } from '@nestjs/common';
import { A2ALibModule } from '../lib/lib.module.js';
import { ApprovalRepository } from './approval.repository.js';
import { AuditRepository } from './audit.repository.js';
import { Database } from './connection/database.js';
import { Hints } from './connection/hints.js';
import { CredentialRepository } from './credential.repository.js';
import { ContentCipher } from './encryption/content-cipher.js';
import { KeysInUse } from './encryption/keys-in-use.js';
import { SecretBox } from './encryption/secret-box.js';
import { SharedHashes } from './encryption/shared-hashes.js';
import { InboxRepository } from './inbox.repository.js';
import { JobQueue } from './jobs/job-queue.js';
import { MessageRepository } from './message.repository.js';
import { PassedSignals } from './passed-signals.js';
import { RemoteJobs } from './jobs/remote-jobs.js';
import { PauseRepository } from './pause.repository.js';
import { ReceiptRepository } from './receipt.repository.js';
import { SignalSearch } from './signal-search.js';
import { BlockRepository } from './task/block.repository.js';
import { EntryCodec } from './task/entry-codec.js';
import { EventTimes } from './task/event-times.js';
import { FailureSearch } from './task/failure-search.js';
import { LabelRepository } from './task/label.repository.js';
import { LeaseRepository } from './task/lease.repository.js';
import { LogCache } from './task/log-cache.js';
import { LogReader } from './task/log-reader.js';
import { OpenTasks } from './task/open-tasks.js';
import { ReportedEnds } from './task/reported-ends.js';
import { TaskActivity } from './task/task-activity.js';
import { TaskBatches } from './task/task-batches.js';
import { TaskCallers } from './task/task-callers.js';
import { TaskCounts } from './task/task-counts.js';
import { TaskQueue } from './task/task-queue.js';
import { TaskReader } from './task/task-reader.js';
import { TaskRecords } from './task/task-records.js';
import { TaskSearch } from './task/task-search.js';
import { TaskTrees } from './task/task-trees.js';
import { TaskWriter } from './task/task-writer.js';
import { TaskRepository } from './task/task.repository.js';
import { TreeUsage } from './task/tree-usage.js';
import { DeliverySearch } from './webhooks/delivery-search.js';
import { DeliveryRepository } from './webhooks/delivery.repository.js';
import { ListenerRepository } from './webhooks/listener.repository.js';
import { PushConfigRepository } from './webhooks/push-config.repository.js';

/** All the SQL. Tasks and their logs are reached through `TaskRepository` alone. */
@Module({
  imports: [A2ALibModule],
  providers: [
    ApprovalRepository,
    AuditRepository,
    BlockRepository,
    ContentCipher,
    CredentialRepository,
    Database,
    DeliveryRepository,
    DeliverySearch,
    EntryCodec,
    EventTimes,
    FailureSearch,
    Hints,
    InboxRepository,
    JobQueue,
    KeysInUse,
    LabelRepository,
    LeaseRepository,
    ListenerRepository,
    LogCache,
    LogReader,
    MessageRepository,
    OpenTasks,
    PassedSignals,
    PauseRepository,
    PushConfigRepository,
    ReceiptRepository,
    RemoteJobs,
    SecretBox,
    SharedHashes,
    SignalSearch,
    ReportedEnds,
    TaskActivity,
    TaskBatches,
    TaskCallers,
    TaskCounts,
    TaskQueue,
    TaskReader,
    TaskRecords,
    TaskRepository,
    TaskSearch,
    TaskTrees,
    TaskWriter,
    TreeUsage,
  ],
  exports: [
    ApprovalRepository,
    AuditRepository,
    CredentialRepository,
    Database,
    DeliveryRepository,
    DeliverySearch,
    Hints,
    InboxRepository,
    JobQueue,
    KeysInUse,
    ListenerRepository,
    MessageRepository,
    PassedSignals,
    PauseRepository,
    PushConfigRepository,
    ReceiptRepository,
    RemoteJobs,
    SharedHashes,
    SignalSearch,
    TaskRepository,
  ],
})
export class A2AStoreModule {}
