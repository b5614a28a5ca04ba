import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { FailureGroup, Stats } from '../../../admin/replies.js';
import { Heading } from '../../shared/frame.js';
import { Empty, FocusedNotice, ReadStatus } from '../../shared/notices.js';
import { PagedList } from '../../shared/paged-list.js';
import { hrefOf } from '../../shared/route.js';
import { usePolled } from '../../shared/use-polled.js';
import { useOperator } from '../parts/use-operator.js';
import { FailureCard, type Report } from './failure-card.js';
import { Keys } from './keys.js';
import { PausedSkills, PauseForm } from './paused-skills.js';
import { Pointers, pointersOf } from './pointers.js';

const HOUR_MS = 3_600_000;

/** By the number of hours. */
const PERIODS: Record<string, string> = { 24: 'Last 24 hours', 168: 'Last 7 days' };

/** What needs a person: failed and blocked tasks in groups, paused skills, and the way to the rest. */
export function Overview({ query }: { query: Record<string, string> }): JSX.Element {
  const { api, account } = useOperator();
  const stats = usePolled(() => api.get<Stats>('/stats'));
  const [report, setReport] = useState<Report>();
  const hours = Object.hasOwn(PERIODS, query.hours ?? '') ? (query.hours as string) : '';
  const since = useMemo(
    () => hours && new Date(Date.now() - Number(hours) * HOUR_MS).toISOString(),
    [hours],
  );
  const pointers = stats.value ? pointersOf(stats.value) : [];
  const paused = stats.value?.pausedSkills ?? [];
  const lacksKey = stats.value?.encryption.keys.some(({ position }) => position === null);
  const isCalm = !lacksKey && pointers.length === 0 && paused.length === 0 && !hours;
  const empty = isCalm ? (
    <Empty
      title="Nothing needs you"
      hint="No task has failed, is blocked or waits for an answer."
    />
  ) : (
    <>
      <GroupsHeading hours={hours} />
      <p class="card muted">No task has failed or been blocked{hours && ' in this time'}.</p>
    </>
  );
  return (
    <>
      <Heading title="Overview" hint="What needs a person." />
      <ReadStatus of={stats} />
      {report && (
        <FocusedNotice key={report} tone={report.tone}>
          {report.text}
        </FocusedNotice>
      )}
      <Pointers of={pointers} />
      <PausedSkills of={paused} />
      {stats.value && <Keys of={stats.value.encryption} />}
      {stats.value && (
        <PagedList<FailureGroup> path="/failures" query={{ since }} empty={empty} isCostly>
          {(groups) => (
            <>
              <GroupsHeading hours={hours} />
              {groups.map((group) => (
                <FailureCard key={keyOf(group)} group={group} onReport={setReport} />
              ))}
            </>
          )}
        </PagedList>
      )}
      {account.canAct && stats.value && <PauseForm paused={paused} />}
    </>
  );
}

function GroupsHeading({ hours }: { hours: string }): JSX.Element {
  return (
    <div class="row section">
      <h2>Failed and blocked tasks</h2>
      <select
        class="end period"
        aria-label="Period"
        value={hours}
        onChange={(event) => location.replace(hrefOf('', { hours: event.currentTarget.value }))}
      >
        <option value="">Any time</option>
        {Object.entries(PERIODS).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

function keyOf({ agent, skill, filter }: FailureGroup): string {
  return `${filter.failure} ${agent} ${skill}`;
}
