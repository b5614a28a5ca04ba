import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { Caller } from '../../api/caller.js';
import type { PausedSkill } from '../../api/repair.js';
import { A2AError } from '../../protocol/errors.js';
import { isStorable } from '../../protocol/validation/rules.js';
import { PauseWatch } from '../../scheduler/pause-watch.js';
import { AuditRepository, type AuditAction } from '../../store/audit.repository.js';
import { Database, type Transaction } from '../../store/connection/database.js';
import { Hints } from '../../store/connection/hints.js';
import { PauseRepository } from '../../store/pause.repository.js';
import { skillName, type SkillRef } from '../../store/task/task-row.js';

/** Pauses and resumes skills. A repeat changes nothing, and is not recorded again. */
@Injectable()
export class SkillPauses {
  constructor(
    private readonly database: Database,
    private readonly pauses: PauseRepository,
    private readonly watch: PauseWatch,
    private readonly registry: AgentRegistry,
    private readonly audit: AuditRepository,
    private readonly hints: Hints,
  ) {}

  async pause(by: Caller, skill: SkillRef): Promise<void> {
    await this.change(by, 'skill.pause', skill, (tx) => this.pauses.add(tx, skill, by.id));
  }

  async resume(by: Caller, skill: SkillRef): Promise<void> {
    await this.change(by, 'skill.resume', skill, (tx) => this.pauses.remove(tx, skill));
    this.hints.tellAll('ready', skillName(skill));
  }

  async find(skill: SkillRef): Promise<PausedSkill | undefined> {
    return (await this.pauses.describe()).find((one) => skillName(one) === skillName(skill));
  }

  private async change(
    by: Caller,
    action: AuditAction,
    skill: SkillRef,
    write: (tx: Transaction) => Promise<boolean>,
  ): Promise<void> {
    await this.assertKnown(skill);
    await this.database.transaction(async (tx) => {
      if (!(await write(tx))) return;
      await this.audit.record(tx, [{ actor: by.id, action, taskId: null, details: { ...skill } }]);
    });
    await this.watch.refresh();
    this.hints.tellOthers('paused', skillName(skill));
  }

  /** A misspelled skill must not look as if it were paused. */
  private async assertKnown(skill: SkillRef): Promise<void> {
    const name = skillName(skill);
    if (this.registry.findSkill(skill)) return;
    if (isStorable(name) && ((await this.pauses.isServed(skill)) || (await this.find(skill))))
      return;
    const known = this.registry.skills.map(skillName).join(', ');
    throw new A2AError(
      'AGENT_NOT_FOUND',
      `No replica has the skill "${name.slice(0, 200)}". This one has ${known}.`,
    );
  }
}
