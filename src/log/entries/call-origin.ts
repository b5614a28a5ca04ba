/**
 * The scopes around a call, outermost first: a step, a branch of a race, or a round of a loop.
 * `[['pay-or-late', 'pay'], ['charge']]` is inside the step "charge", in the branch "pay" of a race.
 */
export type ScopePath = [call: string, part?: string | number][];

/** What a call asks of a person or an agent, such as a prompt and a payload. See `asks.ts`. */
export type Asks = Record<string, string>;

/** Where in the skill a call was made, and what it asked. A replay is compared with both. */
export interface CallOrigin {
  scope?: ScopePath;
  asks?: Asks;
}
