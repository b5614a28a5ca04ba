export type Child = Node | string | false | null | undefined;

type Attributes = Record<string, string | number | boolean | undefined>;

/** Makes an element. A string child is always a text node, so callers' text cannot become markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  const all = typeof attributes === 'string' ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value === undefined || value === false) continue;
    element.setAttribute(name, value === true ? '' : String(value));
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill<T extends Element>(element: T, ...children: Child[]): T {
  element.replaceChildren(...(children.filter((child) => !!child) as (Node | string)[]));
  return element;
}

/** While its action is in progress it ignores clicks, but keeps the keyboard's focus. */
export function button(label: string, style: string, action: () => unknown): HTMLButtonElement {
  const element = h('button', { type: 'button', class: style }, label);
  element.addEventListener('click', () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = 'true';
    void Promise.resolve(action()).finally(() => (element.ariaDisabled = null));
  });
  return element;
}

export function onSubmit(form: HTMLFormElement, action: () => unknown): HTMLFormElement {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void action();
  });
  return form;
}

/** Calls `work` now, and again `ms` after each call ends, until the signal aborts. */
export async function repeat(
  ms: number,
  signal: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    if (isFirst || !document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, ms));
  }
}
