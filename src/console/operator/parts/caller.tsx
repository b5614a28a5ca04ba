import type { JSX } from 'preact';
import { hrefOf } from '../../shared/route.js';

interface Props {
  of: { callerId: string; tenant?: string | null };
  /** With it the caller is a link to this screen, with its filter narrowed to them. */
  within?: [path: string, query: Record<string, string>];
}

/** Whose a task is. */
export function Caller({ of: { callerId, tenant }, within }: Props): JSX.Element {
  const name = <bdi>{callerId}</bdi>;
  const narrowed = { ...within?.[1], caller: callerId, ...(tenant && { tenant }) };
  return (
    <>
      {within ? <a href={hrefOf(within[0], narrowed)}>{name}</a> : name}
      {tenant && (
        <span class="muted">
          {' '}
          · <bdi>{tenant}</bdi>
        </span>
      )}
    </>
  );
}
