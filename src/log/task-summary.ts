import type { SuspensionData } from '../protocol/extensions.js';
import { dataOf, textOf } from '../protocol/parts.js';
import type { LogEntry, StoredError, SuspendedEntry } from './entries.js';
import { stepOf, type StepView } from './timeline.js';

// What operators are shown of a task as a whole.

export interface QuestionView extends SuspensionData {
  suspensionId: string;
  name: string;
  prompt: string;
  approverScopes?: string[];
  expiresAt?: string;
}

export interface Work {
  /** One, and one more for each crash and each retry by an operator. */
  attempts: number;
  steps: StepView[];
}

/** The open question or the error of a task, from the entry that has its present status. */
export function questionOrErrorOf(entry?: LogEntry): {
  question?: QuestionView;
  error?: StoredError;
} {
  if (entry?.kind === 'suspended') return { question: questionOf(entry) };
  return entry?.kind === 'ended' || entry?.kind === 'blocked' ? { error: entry.error } : {};
}

export function workOf(log: readonly LogEntry[]): Work {
  const steps = new Map<string, StepView>();
  let attempts = 1;
  for (const entry of log) {
    if (entry.kind === 'step') steps.set(entry.name, stepOf(entry));
    if (entry.kind === 'retried' || (entry.kind === 'interrupted' && entry.cause === 'crash')) {
      attempts++;
    }
  }
  return { attempts, steps: [...steps.values()] };
}

function questionOf({ status, suspension }: SuspendedEntry): QuestionView {
  const { id: suspensionId, name, approverScopes, expiresAt } = suspension;
  const parts = status.message?.parts ?? [];
  const { suspendPayload, resumeSchema } = (dataOf(parts) ?? {}) as SuspensionData;
  const prompt = textOf(parts);
  return { suspensionId, name, prompt, suspendPayload, resumeSchema, approverScopes, expiresAt };
}
