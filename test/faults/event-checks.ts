import { differs, ofKind } from './records.js';

/** `heard` has the listener's calls that returned. A frozen replica may repeat one at any time. */
function* events({ log, heard, children = [] }) {
  const owed = ofKind(log, 'suspended', 'paused', 'blocked', 'ended');
  const firsts: any[] = [...new Map(heard.map((call) => [call.event, call])).values()];
  yield* differs(
    'Its events',
    firsts.map(({ what }) => what),
    owed.map(({ status, code }) => code ?? status.state),
  );
  for (const { task, contexts } of heard) yield* differs("A listener's contexts", contexts, [task]);
  for (const child of children) yield* events(child);
}

export const EVENT_CHECKS = { 'every pause, block and end has its event, in order': events };
