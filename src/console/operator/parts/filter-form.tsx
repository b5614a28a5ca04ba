import type { JSX, TargetedSubmitEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { forget, keep, kept } from '../../shared/kept.js';
import { hrefOf } from '../../shared/route.js';
import { refreshAll } from '../../shared/use-polled.js';

export interface Filter {
  /** The route's query parameter. */
  name: string;
  label: string;
  type?: 'date';
  isBroad?: boolean;
  /** It is hidden until it is asked for, or has a value. */
  isRare?: boolean;
  placeholder?: string;
  /** Labels by value. With these it is a choice. */
  choices?: Record<string, string>;
}

interface Props {
  /** The path of the screen that the filters are for. */
  path: string;
  filters: Filter[];
  query: Record<string, string>;
}

/** A screen's filters. They are kept in the address, so a view can be linked to. */
export function FilterForm({ path, filters, query }: Props): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  const draft = `filter ${path} ${JSON.stringify(query)}`;
  const [showsAll, setShowsAll] = useState(false);
  const shown = filters.filter(({ name, isRare }) => showsAll || !isRare || query[name]);
  useLayoutEffect(() => {
    const typed = kept<Record<string, string>>(draft) ?? query;
    for (const { name } of shown) {
      const control = form.current?.elements.namedItem(name) as HTMLInputElement;
      control.value = typed[name] ?? '';
    }
  }, [draft]);

  const valuesOf = (element: HTMLFormElement): Record<string, string> =>
    Object.fromEntries(new FormData(element)) as Record<string, string>;
  const apply = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    forget(draft);
    // A link may bring a parameter that has no control, such as a group of failures.
    const href = hrefOf(path, { ...query, ...valuesOf(event.currentTarget) });
    if (href === hrefOf(path, query)) refreshAll();
    else location.replace(href);
  };
  return (
    <form
      ref={form}
      class="filters"
      role="search"
      onSubmit={apply}
      onInput={(event) => keep(draft, valuesOf(event.currentTarget))}
    >
      {shown.map(({ name, label, type, isBroad, placeholder, choices }) => (
        <div key={name} class={isBroad ? 'field broad' : 'field'}>
          <label class="label" for={`filter-${name}`}>
            {label}
          </label>
          {choices ? (
            <select
              id={`filter-${name}`}
              name={name}
              onChange={() => form.current?.requestSubmit()}
            >
              <option value="">Any</option>
              {Object.entries(choices).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          ) : (
            <input
              id={`filter-${name}`}
              dir="auto"
              autocapitalize="off"
              {...{ name, placeholder }}
              {...(type ? { type } : { type: 'text' })}
            />
          )}
        </div>
      ))}
      <button>Filter</button>
      {shown.length < filters.length && (
        <button type="button" class="quiet" onClick={() => setShowsAll(true)}>
          More
        </button>
      )}
    </form>
  );
}
