import type { ComponentChildren, JSX } from 'preact';
import type { Page } from '../../admin/replies.js';
import { useSession } from '../sign-in/session.js';
import { useKept } from './kept.js';
import { ReadStatus } from './notices.js';
import { usePolled } from './use-polled.js';

interface Props<Item> {
  path: string;
  query?: Record<string, string>;
  /** Shown in place of a list with no items. */
  empty: ComponentChildren;
  /** The query may cost the server much, and is then read less often. */
  isCostly?: boolean;
  children: (items: Item[], refresh: () => void) => ComponentChildren;
}

/** A route's items, kept up to date, with a button for more. */
export function PagedList<Item>(props: Props<Item>): JSX.Element {
  // Another query starts afresh, so that the old one's items are never shown as its result.
  return <Pages key={JSON.stringify([props.path, props.query])} {...props} />;
}

function Pages<Item>({ path, query, empty, isCostly, children }: Props<Item>): JSX.Element {
  const { api } = useSession();
  const [count, setCount] = useKept(`pages ${JSON.stringify([path, query])}`, 1);
  const list = usePolled<Page<Item> & { count: number }>(
    async () => {
      const items: Item[] = [];
      let nextCursor: string | null = '';
      for (let index = 0; index < count && nextCursor !== null; index++) {
        const page: Page<Item> = await api.get(path, { ...query, cursor: nextCursor });
        items.push(...page.items);
        nextCursor = page.nextCursor ?? null;
      }
      return { items, nextCursor, count };
    },
    [count],
    { everyMs: 3000 * count, isCostly },
  );
  const { value } = list;
  return (
    <>
      <ReadStatus of={list} />
      {value && (value.items.length > 0 ? children(value.items, list.refresh) : empty)}
      {value?.nextCursor && (
        <div class="row">
          <button type="button" onClick={() => setCount(value.count + 1)}>
            Show more
          </button>
        </div>
      )}
    </>
  );
}
