import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentView, Page, PausedSkill } from '../../../admin/replies.js';
import { ConfirmButton } from '../../shared/confirm-button.js';
import { ActionStatus, Badge } from '../../shared/notices.js';
import { hrefOf } from '../../shared/route.js';
import { RelativeTime } from '../../shared/time.js';
import { useAction } from '../../shared/use-action.js';
import { refreshAll, usePolled } from '../../shared/use-polled.js';
import { Folded } from '../../shared/values.js';
import { countOf } from '../../shared/words.js';
import { skillOf } from '../parts/names.js';
import { useOperator } from '../parts/use-operator.js';

type Skill = Pick<PausedSkill, 'agent' | 'skill'>;

function pathOf({ agent, skill }: Skill): string {
  return `/agents/${encodeURIComponent(agent)}/skills/${encodeURIComponent(skill)}`;
}

export function PausedSkills({ of }: { of: PausedSkill[] }): JSX.Element | null {
  if (of.length === 0) return null;
  return (
    <section class="card stack" aria-label="Paused skills">
      {of.map((pause) => (
        <Paused key={pathOf(pause)} pause={pause} />
      ))}
    </section>
  );
}

function Paused({ pause }: { pause: PausedSkill }): JSX.Element {
  const { api, account } = useOperator();
  const action = useAction();
  const { agent, skill, by, since, waiting } = pause;
  const resume = (): void =>
    void action.run(() => api.post(`${pathOf(pause)}/resume`)).then(refreshAll);
  return (
    <div class="stack tight">
      <div class="row">
        <Badge tone="amber">Paused</Badge>
        <strong>{skillOf(pause)}</strong>
        <span class="muted">
          by <bdi>{by}</bdi>, <RelativeTime at={since} />
        </span>
        <a href={hrefOf('tasks', { agent, skill, queued: 'true' })}>
          {countOf(waiting, 'task waits', 'tasks wait')}
        </a>
        {account.canAct && (
          <span class="end">
            <ConfirmButton
              label="Resume"
              look="plain"
              question={`Resume ${skillOf(pause)}?`}
              yes="Yes, resume it"
              no="Keep it paused"
              onConfirm={resume}
            >
              <p>The tasks that wait for it go on.</p>
            </ConfirmButton>
          </span>
        )}
      </div>
      <ActionStatus of={action} pending="Resuming…" />
    </div>
  );
}

export function PauseForm({ paused }: { paused: PausedSkill[] }): JSX.Element {
  const { api } = useOperator();
  const action = useAction();
  const [chosen, setChosen] = useState('');
  const { value } = usePolled(() => api.get<Page<AgentView>>('/agents'), [], { everyMs: 60_000 });
  const running = (value?.items ?? [])
    .flatMap(({ id: agent, skills }) => skills.map(({ id }): Skill => ({ agent, skill: id })))
    .filter((one) => !paused.some((other) => pathOf(other) === pathOf(one)));
  const skill = running.find((one) => pathOf(one) === chosen);
  const post = async (): Promise<void> => {
    await api.post(`${chosen}/pause`);
    setChosen('');
  };
  return (
    <Folded summary="Pause a skill">
      <div class="card stack tight">
        <p class="muted">
          Pause a skill while something that it needs is down. Its tasks are still taken, and wait.
        </p>
        <div class="list-row pause">
          <select
            aria-label="Skill to pause"
            value={skill ? chosen : ''}
            onChange={(event) => setChosen(event.currentTarget.value)}
          >
            <option value="">Choose…</option>
            {running.map((one) => (
              <option key={pathOf(one)} value={pathOf(one)}>
                {skillOf(one)}
              </option>
            ))}
          </select>
          <ConfirmButton
            label="Pause"
            disabled={!skill || action.isBusy}
            question={`Pause ${skill && skillOf(skill)}?`}
            yes="Yes, pause it"
            no="Keep it running"
            onConfirm={() => void action.run(post).then(refreshAll)}
          >
            <p>None of its tasks starts or wakes until someone resumes it.</p>
          </ConfirmButton>
        </div>
        <ActionStatus of={action} pending="Pausing…" />
      </div>
    </Folded>
  );
}
