import type { TokenUsage } from '../api/run-options.js';
import type { TaskUsage, TokenTotals } from '../api/task-list.js';
import type { LogEntry } from './entries.js';

/** The tokens that a task's descendants have used. */
export interface UsageBelow {
  used: TokenUsage[];
  /** The logs of some descendants could not be decrypted. */
  isPartial?: true;
}

/** The tokens of a task's own steps, and of its tree if anything below it has used some. */
export function usageOf(log: readonly LogEntry[], below: UsageBelow): TaskUsage | undefined {
  const own = log.flatMap((entry) => (entry.kind === 'used' ? entry.usage : []));
  const { used, ...caveat } = below;
  if (used.length === 0 && !below.isPartial) return own.length > 0 ? totalsOf(own) : undefined;
  return { ...totalsOf(own), tree: { ...totalsOf(own.concat(used)), ...caveat } };
}

function totalsOf(all: TokenUsage[]): TokenTotals {
  const totals = { inputTokens: 0, outputTokens: 0 };
  const models = new Map<string | undefined, TokenUsage>();
  for (const { model, inputTokens, outputTokens } of all) {
    const ofModel = models.get(model) ?? { model, inputTokens: 0, outputTokens: 0 };
    models.set(model, ofModel);
    for (const sum of [totals, ofModel]) {
      sum.inputTokens += inputTokens;
      sum.outputTokens += outputTokens;
    }
  }
  return { ...totals, models: [...models.values()] };
}
