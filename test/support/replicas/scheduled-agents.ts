import { Injectable } from '@nestjs/common';
import { Cron, ScheduleModule } from '@nestjs/schedule';
import { A2AAgent, A2ATasksService, Input, Run, Skill } from 'nest-a2a';
import { note } from './settings.js';

const description = 'For tests.';

@A2AAgent({ id: 'work', name: 'Work', description })
class ReportAgent {
  @Skill({ description })
  report(@Input() period: string, @Run() run) {
    note(run, 'ran', { period });
  }
}

@Injectable()
class Reports {
  constructor(private readonly tasks: A2ATasksService) {}

  @Cron('* * * * * *')
  async fire() {
    const period = new Date().toISOString().slice(0, 19);
    const { id } = await this.tasks.start({
      agent: 'work',
      text: period,
      messageId: `report-${period}`,
    });
    note({ taskId: id }, 'fired', { period });
  }
}

export const imports = [ScheduleModule.forRoot()];
export const providers = [ReportAgent, Reports];
