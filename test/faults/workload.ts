// What the skills, the callers and the checks agree on.

/** The skills with only steps, streams and questions. One that is listed twice is sent twice as often. */
export const BASIC = ['echo', 'steps', 'steps', 'tell', 'ask', 'expires', 'rejects'];

const COMMON = [
  ...BASIC,
  ...['echo', 'sleeps', 'listens', 'races', 'pays', 'pays', 'votes', 'serves'],
  ...['limited', 'rated', 'holds', 'stalls', 'orders'],
];

/** Each of these takes several runs, tasks or many requests. */
const COSTLY = [
  ...['delegates', 'loops', 'amends', 'hears', 'exhausts', 'hurries', 'relies', 'abandons'],
  ...['blocks', 'overruns', 'outsources', 'advises', 'chats'],
];

export const ALL = [...COMMON, ...COMMON, ...COSTLY];

/** Who may try a skill's failure again. Each task draws one. */
export const RETRIED_BY = {
  stalls: ['operator'],
  breaks: ['operator'],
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

/** The agent that has a listener, and its share of the mixed tasks. */
export const HEARD = 'heard';
export const HEARD_SHARE = 0.2;

/** By skill, how many messages its caller sends while it works. */
export const MESSAGES = { hears: 8, advises: 3 };

export const LEASE_MS = 2000;
export const SIGNALS = 3;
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

/** Each caller has a namesake in every other tenant. */
export const TENANTS = ['north', 'east', 'south', 'west'];

/** A caller's bearer token, which also stands for the owner of their tasks. */
export const tokenOf = (tenant, id) => `${tenant}/${id}`;

/** From a caller's id or token, that of the caller in whose name their task starts other tasks. */
export const helperOf = (caller) => `${caller}-helper`;

/** What a run keeps in its async context. */
export const contextOf = (taskId, owner) => `${taskId} of ${owner}`;
