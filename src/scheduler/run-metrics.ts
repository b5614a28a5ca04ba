import { Injectable } from '@nestjs/common';
import type { Attributes, ObservableResult } from '@opentelemetry/api';
import { AgentRegistry } from '../agents/agent-registry.js';
import { meter } from '../lib/telemetry.js';
import { measureOf } from '../log/traits.js';
import { PauseRepository } from '../store/pause.repository.js';
import { skillName, type SkillRef } from '../store/task/task-row.js';
import { TaskRepository } from '../store/task/task.repository.js';

/** The metrics of tasks and runs. Counters count what this replica has committed. */
@Injectable()
export class RunMetrics {
  private readonly createdTasks = meter().createCounter('a2a.tasks.created', { unit: '{task}' });
  private readonly counters = {
    settled: meter().createCounter('a2a.tasks.settled', {
      unit: '{task}',
      description: 'Pauses and ends, by state.',
    }),
    waits: meter().createCounter('a2a.waits.opened', {
      unit: '{wait}',
      description: 'Waits other than questions, by kind.',
    }),
    undos: meter().createCounter('a2a.undos', {
      unit: '{undo}',
      description: 'Undos, by outcome.',
    }),
    messages: meter().createCounter('a2a.messages', {
      unit: '{message}',
      description: 'Messages to working tasks, each time that one comes into a state.',
    }),
    tokens: meter().createCounter('a2a.model.tokens', {
      unit: '{token}',
      description: 'What model calls consumed, by model and direction.',
    }),
  };
  private readonly blocked = meter().createCounter('a2a.tasks.blocked', {
    unit: '{task}',
    description: 'Tasks that were blocked, by the reason.',
  });
  private readonly duration = meter().createHistogram('a2a.run.duration', {
    unit: 's',
    description: 'From the top of a skill to a wait, an end or a stop.',
    advice: { explicitBucketBoundaries: [0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 30, 120, 600] },
  });
  private readonly backlog = meter().createObservableGauge('a2a.runs.backlog', {
    unit: '{run}',
    description: 'Runs that wait for a replica, over all replicas.',
  });
  private readonly blockedNow = meter().createObservableGauge('a2a.runs.blocked', {
    unit: '{task}',
    description: 'Tasks that are blocked now, over all replicas.',
  });
  private readonly paused = meter().createObservableGauge('a2a.skills.paused', {
    unit: '{skill}',
    description: '1 for a skill that an operator has paused, and otherwise 0.',
  });
  /** This replica's skills, and those of other replicas that a gauge has shown. */
  private readonly seen = new Map<string, SkillRef>();

  constructor(
    private readonly tasks: TaskRepository,
    private readonly pauses: PauseRepository,
    private readonly registry: AgentRegistry,
  ) {
    tasks.writer.onCommit((task, events) => {
      for (const { entry } of events) {
        if (entry.kind === 'blocked')
          this.blocked.add(1, Object.assign(attributesOf(task), { 'a2a.block.code': entry.code }));
        for (const { counter, count, attributes } of measureOf(entry)) {
          this.counters[counter].add(count, Object.assign(attributesOf(task), attributes));
        }
      }
    });
  }

  start(): void {
    this.backlog.addCallback(this.observeBacklog);
    this.blockedNow.addCallback(this.observeBlocked);
    this.paused.addCallback(this.observePaused);
  }

  async stop(): Promise<void> {
    this.backlog.removeCallback(this.observeBacklog);
    this.blockedNow.removeCallback(this.observeBlocked);
    this.paused.removeCallback(this.observePaused);
  }

  created(task: SkillRef): void {
    this.createdTasks.add(1, attributesOf(task));
  }

  acknowledged(task: SkillRef): void {
    const attributes = Object.assign(attributesOf(task), { 'a2a.message.state': 'unread' });
    this.counters.messages.add(1, attributes);
  }

  ran(task: SkillRef, state: string, ms: number): void {
    this.duration.record(ms / 1000, Object.assign(attributesOf(task), { 'a2a.task.state': state }));
  }

  /** The backlog is counted only when metrics are collected, since that costs more as it grows. */
  private readonly observeBacklog = async (result: ObservableResult): Promise<void> => {
    const skills = await this.tasks.queue.backlog().catch(() => undefined);
    if (skills) result.observe(skills.reduce((sum, { count }) => sum + count, 0));
  };

  private readonly observeBlocked = async (result: ObservableResult): Promise<void> => {
    const blocked = await this.tasks.counts.blocked().catch(() => undefined);
    if (blocked) this.observeBySkill(result, blocked);
  };

  private readonly observePaused = async (result: ObservableResult): Promise<void> => {
    const paused = await this.pauses.list().catch(() => undefined);
    if (paused)
      this.observeBySkill(
        result,
        paused.map((one) => ({ ...one, count: 1 })),
      );
  };

  /** A gauge goes on showing the last value of a series, so each skill is observed, with 0 if need be. */
  private observeBySkill(result: ObservableResult, counts: (SkillRef & { count: number })[]): void {
    for (const skill of [...this.registry.skills, ...counts])
      this.seen.set(skillName(skill), skill);
    for (const skill of this.seen.values()) {
      const own = counts.filter((one) => skillName(one) === skillName(skill));
      result.observe(
        own.reduce((sum, { count }) => sum + count, 0),
        attributesOf(skill),
      );
    }
  }
}

function attributesOf({ agent, skill }: SkillRef): Attributes {
  return { 'a2a.agent': agent, 'a2a.skill': skill };
}
