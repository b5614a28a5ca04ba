/**
 * Why a card was refused:
 * - `CARD_UNSIGNED`: it has no signature, and one is required.
 * - `CARD_UNTRUSTED`: no signature is a trusted key's over this card.
 * - `CARD_KEYS_UNAVAILABLE`: keys could not be fetched, so a later attempt may succeed.
 */
export type CardSignatureErrorCode = 'CARD_UNSIGNED' | 'CARD_UNTRUSTED' | 'CARD_KEYS_UNAVAILABLE';

/**
 * A card failed signature verification.
 *
 * @example
 * if (error instanceof CardSignatureError && error.code === 'CARD_KEYS_UNAVAILABLE') retryLater();
 */
export class CardSignatureError extends Error {
  override readonly name: string = 'CardSignatureError';

  constructor(
    /** The stable name to branch on. */
    readonly code: CardSignatureErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
