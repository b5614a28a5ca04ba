/** Whether a text has only white space and control characters, which some models' providers refuse. */
export function isBlank(text: string): boolean {
  return !/[^\s\p{Cc}]/u.test(text);
}
