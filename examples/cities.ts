import type { SkillRun } from 'nest-a2a';
import { z } from 'zod';

const CITIES = ['Berlin', 'Lisbon', 'London', 'Madrid', 'New York', 'Paris', 'Rome', 'Tokyo'];
const NAME_AFTER_TO_OR_IN = /\b(?:to|in) (\p{Lu}\p{L}+(?: \p{Lu}\p{L}+)*)/u;

/** The city that a text is about. A real agent would ask a model. */
function cityIn(text: string): string | undefined {
  const words = text.replace(/\s+/g, ' ');
  const known = CITIES.find((city) => new RegExp(`(?<!from )\\b${city}\\b`, 'i').test(words));
  return known ?? NAME_AFTER_TO_OR_IN.exec(words)?.[1];
}

/** The city that the task's opening message names. If it names none, the run pauses to ask. */
export async function cityOf(run: SkillRun): Promise<string> {
  const named = cityIn(run.text);
  if (named) return named;
  const answer = await run.suspend('city', {
    prompt: 'Which city?',
    schema: z.string().trim().min(1).max(80),
  });
  return cityIn(answer) ?? answer;
}
