import type { TokenUsage } from '../api/run-options.js';
import type { SuspensionData } from '../protocol/extensions.js';
import { dataOf, textOf } from '../protocol/parts.js';
import type { LogEntry, StoredError, SuspendedEntry } from './entries.js';
import { stepOf, type StepView } from './timeline.js';

// What operators are shown of a task as a whole.

export interface Question extends SuspensionData {
  suspensionId: string;
  name: string;
  prompt: string;
  approverScopes?: string[];
  expiresAt?: string;
}

/** The tokens that a task's own steps recorded. Its children have their own. */
export interface Usage extends Omit<TokenUsage, 'model'> {
  models: TokenUsage[];
}

export interface Work {
  /** One, and one more for each crash and each retry by an operator. */
  attempts: number;
  steps: StepView[];
  usage?: Usage;
}

/** What the entry that has a task's status adds to that status. */
export function standingOf(entry?: LogEntry): { question?: Question; error?: StoredError } {
  if (entry?.kind === 'suspended') return { question: questionOf(entry) };
  return entry?.kind === 'ended' || entry?.kind === 'blocked' ? { error: entry.error } : {};
}

export function workOf(log: readonly LogEntry[]): Work {
  const steps = new Map<string, StepView>();
  const models = new Map<string | undefined, TokenUsage>();
  let attempts = 1;
  for (const entry of log) {
    if (entry.kind === 'step') steps.set(entry.name, stepOf(entry));
    if (entry.kind === 'used') {
      const { model } = entry.usage;
      models.set(model, { model, ...sumOf([models.get(model) ?? [], entry.usage].flat()) });
    }
    if (entry.kind === 'retried' || (entry.kind === 'interrupted' && entry.cause === 'crash')) {
      attempts++;
    }
  }
  const used = [...models.values()];
  const usage = used.length > 0 ? { ...sumOf(used), models: used } : undefined;
  return { attempts, steps: [...steps.values()], usage };
}

function sumOf(all: TokenUsage[]): Omit<TokenUsage, 'model'> {
  return {
    inputTokens: all.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
    outputTokens: all.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
  };
}

function questionOf({ status, suspension }: SuspendedEntry): Question {
  const { id: suspensionId, name, approverScopes, expiresAt } = suspension;
  const parts = status.message?.parts ?? [];
  const { suspendPayload, resumeSchema } = (dataOf(parts) ?? {}) as SuspensionData;
  const prompt = textOf(parts);
  return { suspensionId, name, prompt, suspendPayload, resumeSchema, approverScopes, expiresAt };
}
