import type { HandlerWatch, SkillDefinition } from '../agents/definitions.js';
import { readInput } from '../agents/skill-input.js';
import { asStored } from '../lib/as-stored.js';
import { never } from '../lib/deferred.js';
import { FieldError } from '../protocol/error-details.js';
import type { Driver } from './driver.js';
import { DurableRun } from './durable-run.js';
import { isChunks } from './output/chunks.js';
import { askApproval } from './require-approval.js';
import type { RunParts } from './run-parts.js';

/** Calls a task's skill from its top, and resolves to what it returns. */
export async function invoke(
  skill: SkillDefinition,
  parts: RunParts,
  watch: HandlerWatch,
): Promise<unknown> {
  const { opened } = parts;
  const { caller, extensions, acceptedOutputModes } = opened;
  // A copy, since the reply to a blocking send shares the original.
  const message = asStored(opened.message);
  const metadata = opened.metadata && asStored(opened.metadata);
  const opening = { message, caller, extensions, metadata, acceptedOutputModes };
  const run = new DurableRun(opening, parts);
  const input = await readInput(skill, message).catch((error: unknown) =>
    unfit(parts.driver, error),
  );
  if (skill.options.requireApproval) await askApproval(run, skill, input);
  const request = { caller, user: caller, message, input, run, headers: {} };
  let result = await skill.handler(request, watch);
  if (isChunks(result)) {
    parts.driver.send({ is: 'streaming' });
    result = await parts.output.streamResult(result);
  }
  if (parts.questions) await parts.questions.settleWithin(parts.driver.state.root);
  return result;
}

/** The input passed when the task was made, so a deploy has changed the schema. */
function unfit(driver: Driver, error: unknown): Promise<never> {
  if (!(error instanceof FieldError) || driver.state.rules.purpose === 'undo') throw error;
  driver.send({ is: 'unfit', message: unfitMessage(error) });
  return never();
}

export function unfitMessage({ message }: FieldError): string {
  return `The skill no longer takes the input that the task has stored. ${message} Roll the deploy back, or have the schema take such input again.`;
}
