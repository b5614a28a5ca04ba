import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Facts, type Fact } from '../../shared/values.js';
import { ErrorText } from '../parts/error-text.js';
import { hasEnded } from '../parts/states.js';
import { Queued, UndoBadge, Wait } from '../parts/waits.js';
import { tokensOf } from '../tasks/event-titles.js';
import { Panel, type PanelProps } from './panel.js';

const FIRST_WAITS = 10;

export function Waiting({ task: { waits, queued } }: PanelProps): JSX.Element | null {
  const [showsAll, setShowsAll] = useState(false);
  if (waits.length === 0 && !queued) return null;
  const shown = showsAll ? waits : waits.slice(0, FIRST_WAITS);
  return (
    <Panel title="Waits for" isLeading>
      <div class="stack tight">
        {queued && <Queued of={queued} />}
        {shown.map((wait) => (
          <Wait key={wait.name} of={wait} />
        ))}
      </div>
      {shown.length < waits.length && (
        <div class="row">
          <button type="button" onClick={() => setShowsAll(true)}>
            Show all {waits.length}
          </button>
        </div>
      )}
    </Panel>
  );
}

export function Undos({ task: { undos, state } }: PanelProps): JSX.Element | null {
  if (undos.length === 0) return null;
  return (
    <Panel title="Undos" isLeading={hasEnded(state)}>
      {!hasEnded(state) && (
        <p class="muted">These run, in this order, unless the task completes.</p>
      )}
      {undos.map(({ name, state: undoState, tries = 0, error }) => (
        <div key={name} class="stack tight">
          <div class="row">
            <UndoBadge state={undoState} />
            <bdi>{name}</bdi>
            {tries > 1 && <span class="muted">{tries} tries</span>}
          </div>
          {error && undoState === 'failed' && <ErrorText of={error} />}
        </div>
      ))}
    </Panel>
  );
}

export function Tokens({ task: { usage } }: PanelProps): JSX.Element | null {
  if (!usage) return null;
  const { models, tree } = usage;
  const facts = (tree?.models ?? models).map((one): Fact => [
    one.model ?? 'Unnamed model',
    tokensOf(one),
  ]);
  if (tree) facts.push(['This task alone', tokensOf(usage)], ['With its children', tokensOf(tree)]);
  else if (models.length > 1) facts.push(['In all', tokensOf(usage)]);
  return (
    <Panel title="Tokens">
      <Facts of={facts} />
      {tree?.isPartial && <p class="muted">A child is left out, since it cannot be decrypted.</p>}
    </Panel>
  );
}
