import type { Page } from '../replies.js';

export const DEFAULT_PAGE_SIZE = 50;

/**
 * Reads a page of rows, with the last one's id as the cursor. It asks for one row more, to know
 * whether another page follows.
 */
export async function pageOf<Row extends { id: string }>(
  size: number | undefined,
  read: (limit: number) => Promise<Row[]>,
): Promise<Page<Row>> {
  const limit = size ?? DEFAULT_PAGE_SIZE;
  const rows = await read(limit + 1);
  const items = rows.slice(0, limit);
  return { items, nextCursor: (rows.length > limit && items.at(-1)?.id) || null };
}
