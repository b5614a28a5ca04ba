/** The letters of the scripts that run from right to left, and the marks that turn a text around. */
const TURNS_TEXT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}\p{Bidi_Control}]/u;

export function turnsText(text: string): boolean {
  return TURNS_TEXT.test(text);
}

/**
 * Someone's text for use inside a sentence of ours, where no `<bdi>` can go. Without this, two names
 * in Arabic with only a slash between them would change places.
 */
export function isolated(text: string): string {
  return turnsText(text) ? `\u2068${text.replace(/[\u2066-\u2069]/g, '')}\u2069` : text;
}
