import type { AgentCard } from '../../protocol/card.js';
import {
  CardSignatureError,
  decodeCard,
  verifyCard,
  type VerifySignatureOptions,
} from '../../protocol/index.js';

export type Policies = readonly VerifySignatureOptions[];

/** Reads a card that must pass every policy. Under any, it says whether it is `verified`. */
export async function checkSignatures(raw: unknown, policies: Policies): Promise<AgentCard> {
  const results = await Promise.all(policies.map((policy) => verifyCard(raw, policy)));
  // A verifier leaves out what its signature did not cover, so the smallest card is the safe one.
  const size = ({ card }: { card: AgentCard }): number => JSON.stringify(card).length;
  const [smallest] = results.toSorted((a, b) => size(a) - size(b));
  return smallest ? { ...smallest.card, verified: smallest.verified } : decodeCard(raw);
}

/**
 * Throws for an unsigned card, unless every policy has `required: false`. Whoever can change a card
 * can also strip its signatures.
 */
export function requireSignature({ verified }: AgentCard, policies: Policies): void {
  if (verified || policies.every(({ required }) => required === false)) return;
  throw new CardSignatureError(
    'CARD_UNSIGNED',
    'The card has no signature. To call agents with unsigned cards too, set "required: false" in "verifySignature".',
  );
}
