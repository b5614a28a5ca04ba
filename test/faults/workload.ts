// What the skills, the callers and the checks agree on. A skill that is listed twice is sent twice as often.

/** The skills with only steps, streams and questions. */
export const BASIC = ['echo', 'steps', 'steps', 'tell', 'ask', 'expires', 'rejects'];

export const ALL = [
  ...BASIC,
  ...['echo', 'sleeps', 'listens', 'races', 'delegates', 'pays', 'pays', 'votes'],
  ...['limited', 'limited', 'rated'],
];

/** One step in a blocking send, which costs about a tenth of what the others do. */
export const PLAIN = 'plain';

export const SIGNALS = 3;
export const CHILDREN = 2;
export const VOTERS = ['ann', 'bob'];
export const ACCOUNTS = 50;

/** For each of `KEYS` keys. */
export const CONCURRENCY = 2;
export const KEYS = 4;
export const RATE = { limit: 4, perMs: 150 };
