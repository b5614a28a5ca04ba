import { Module } from '@nestjs/common';
import { A2AStoreModule } from '../store/store.module.js';
import { A2ATasksModule } from '../tasks/tasks.module.js';
import { ApprovalViews } from './approval-views.js';

/** What the approvers' controllers need. */
@Module({
  imports: [A2AStoreModule, A2ATasksModule],
  providers: [ApprovalViews],
  exports: [ApprovalViews],
})
export class A2AApprovalsModule {}
