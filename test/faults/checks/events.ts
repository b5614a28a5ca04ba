import { HEARD } from '../workload.js';
import { differs, forEachTask, ofKind } from './records.js';

/** `heard` has the listener's calls that returned. A frozen replica may repeat one at any time. */
function* events({ agent, log, heard }) {
  const owed = agent === HEARD ? ofKind(log, 'suspended', 'paused', 'blocked', 'ended') : [];
  const firsts: any[] = [...new Map(heard.map((call) => [call.event, call])).values()];
  yield* differs(
    'Its events',
    firsts.map(({ what }) => what),
    owed.map(({ status, code }) => code ?? status.state),
  );
}

export const EVENT_CHECKS = {
  'every pause, block and end has its event, in order': forEachTask(events),
};
