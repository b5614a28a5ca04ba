import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Part } from '../../../protocol/model.js';
import { isolated } from '../../shared/direction.js';
import { Json } from '../../shared/values.js';

/** A message's or an artifact's parts. A file is named and never loaded: its address is the caller's. */
export function Parts({ of }: { of: Part[] }): JSX.Element {
  // A literal answer has its text as data too.
  const parts = of.filter(
    ({ data }) => data === undefined || !of.some(({ text }) => text === data),
  );
  return (
    <>
      {parts.map(({ text, data, filename, mediaType, url }, index) => {
        if (text !== undefined) return <GrowingText key={index} text={text} />;
        if (data !== undefined) return <Json key={index} value={data} />;
        return (
          <p key={index} class="muted">
            {['File', filename && isolated(filename), mediaType, url].filter(Boolean).join(' · ')}
          </p>
        );
      })}
    </>
  );
}

/** Text in a box that scrolls. As it grows the box follows its end, unless the reader scrolled up. */
function GrowingText({ text }: { text: string }): JSX.Element {
  const box = useRef<HTMLParagraphElement>(null);
  const shown = useRef({ text, scrollTop: 0 });
  const isFollowing = useRef(true);
  const before = box.current;
  // Measured while the box still has the old text.
  if (before && before.scrollTop !== shown.current.scrollTop) {
    isFollowing.current = before.scrollHeight - before.scrollTop - before.clientHeight < 8;
  }
  useLayoutEffect(() => {
    if (!box.current) return;
    if (isFollowing.current && text !== shown.current.text) {
      box.current.scrollTop = box.current.scrollHeight;
    }
    shown.current = { text, scrollTop: box.current.scrollTop };
  });
  return (
    <p ref={box} class="prose scrolls" dir="auto">
      {text}
    </p>
  );
}
