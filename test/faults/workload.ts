// What the skills, the callers and the checks agree on. A skill that is listed twice is sent twice as often.

/** The skills with only steps, streams and questions. */
export const BASIC = ['echo', 'steps', 'steps', 'tell', 'ask', 'expires', 'rejects'];

export const ALL = [
  ...BASIC,
  ...['echo', 'sleeps', 'listens', 'races', 'delegates', 'pays', 'pays', 'votes'],
  ...['limited', 'limited', 'rated', 'rated', 'holds', 'loops', 'amends'],
  ...['exhausts', 'stalls', 'hurries', 'relies', 'abandons', 'hears', 'hears'],
];

/** Who may try a skill's failure again. Each task draws one. */
export const RETRIED_BY = {
  stalls: ['operator'],
  hurries: ['operator', 'step', 'outer step'],
  relies: ['operator', 'step'],
  abandons: ['operator'],
};

/** The skills that differ in the release `changed`, with the code that each must block with there. */
export const CHANGED = {
  renamed: 'DIVERGED',
  extended: 'DIVERGED',
  asksMore: 'DIVERGED',
  approvesMore: 'DIVERGED',
  removed: 'SKILL_REMOVED',
};

/** The skill that differs in the release `patched`. */
export const PATCHED = 'patched';

/** One step in a blocking send, which costs about a tenth of what the others do. */
export const PLAIN = 'plain';

export const SIGNALS = 3;
export const MESSAGES = 8;
export const CHILDREN = 2;
export const ROUNDS = 4;
export const RETRIES = 3;
export const VOTERS = ['ann', 'bob'];
/** The largest amount that the voters of `amends` may agree on. */
export const MOST = 100;
export const ACCOUNTS = 50;

/** For each of `KEYS` keys. */
export const CONCURRENCY = 2;
export const KEYS = 4;
export const RATE = { limit: 4, perMs: 150 };
