import { IsBoolean, IsOptional, IsString } from 'class-validator';
import type { SkillDefinition } from '../agents/definitions.js';
import type { ApprovalResult, Vote } from '../api/approvals.js';
import { TaskRejectedError } from '../api/skill-errors.js';
import type { SkillRun } from '../api/skill-run.js';
import { pack } from '../lib/stored-value.js';

class ApprovalAnswer {
  @IsBoolean() approved!: boolean;
  @IsOptional() @IsString() reason?: string;
}

/** `@Skill({ requireApproval })`: a question, or with `approvers` a vote. Their names are part of the stored format. */
export async function askApproval(
  run: SkillRun,
  { id, options }: SkillDefinition,
  input: unknown,
): Promise<void> {
  const given = typeof options.requireApproval === 'object' ? options.requireApproval : {};
  const { approvers, approverScopes, ...rules } = given;
  const prompt = given.prompt ?? `Approve running "${options.name ?? id}"?`;
  // A schema may have made a `bigint` or a `Map` of the input, which people see as they see a result.
  const shown = pack(input ?? run.data ?? run.text, 'The input to approve').value;
  const payload = { skill: id, input: shown };
  const { expiresInMs, compare } = given;
  const { approved, reason } = approvers
    ? decidingVote(await run.approval('@approvers', { ...rules, approvers, prompt, payload }))
    : await run.suspend('@approval', {
        prompt,
        payload,
        approverScopes,
        expiresInMs,
        compare,
        schema: ApprovalAnswer,
      });
  if (approved) return;
  throw new TaskRejectedError(reason ? `Approval was denied: ${reason}` : 'Approval was denied.');
}

function decidingVote({ votes }: ApprovalResult): Vote {
  return votes.at(-1) as Vote;
}
