const YES = /^(yes|y|ok|okay|approved?|confirm(ed)?|true)[.!]?$/i;
const NO = /^(no|n|deny|denied|declined?|reject(ed)?|false)[.!]?$/i;

/** Whether the words are a yes or a no, or `undefined` if they are neither. */
export function readYesOrNo(text: string): boolean | undefined {
  const words = text.trim();
  return YES.test(words) || (NO.test(words) ? false : undefined);
}
