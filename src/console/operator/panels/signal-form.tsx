import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type {
  EventView,
  Page,
  SentSignal,
  SignalView,
  TaskDetail,
} from '../../../admin/replies.js';
import { AnswerForm } from '../../forms/answer-form.js';
import { TextBox } from '../../forms/text-box.js';
import { forget, useKept } from '../../shared/kept.js';
import { ActionStatus, Notice } from '../../shared/notices.js';
import { plainProblems } from '../../shared/plain-errors.js';
import { useAction } from '../../shared/use-action.js';
import { refreshAll, usePolled } from '../../shared/use-polled.js';
import { Folded, Json } from '../../shared/values.js';
import { quoted } from '../parts/names.js';
import { useOperator } from '../parts/use-operator.js';
import type { PanelProps } from './panel.js';

/** Sends a signal, and says what became of it. What was typed stays, in case it must be corrected. */
export function SignalSender({
  task,
  events,
  takesSignals,
}: PanelProps & { takesSignals: boolean }): JSX.Element {
  const { api } = useOperator();
  const action = useAction();
  const draft = `signal ${task.id}/`;
  const [isOpen, setOpen] = useKept(`${draft}open`, false);
  const [sent, setSent] = useState<SentSignal>();
  const post = async (body: object): Promise<void> => {
    setSent(undefined);
    setSent((await api.post<{ signal: SentSignal }>(`/tasks/${task.id}/signal`, body)).signal);
  };
  const close = (): void => {
    setOpen(false);
    forget(draft);
  };
  return (
    <>
      {isOpen && takesSignals && (
        <SignalForm
          {...{ task, draft }}
          disabled={action.isBusy}
          onSend={(body) => void action.run(() => post(body)).then(refreshAll)}
        />
      )}
      <ActionStatus of={action} pending="Sending…" />
      {sent?.outcome === 'repeated' && (
        <Notice tone="red">
          This signal was dropped, since the task has already had one with this topic and id.
        </Notice>
      )}
      {sent?.id && <Fate key={sent.id} id={sent.id} {...{ task, events }} onTaken={close} />}
      {takesSignals && (
        <div class="row">
          <button type="button" onClick={isOpen ? close : () => setOpen(true)}>
            {isOpen ? 'Close the form' : 'Send a signal'}
          </button>
        </div>
      )}
    </>
  );
}

interface FormProps {
  task: TaskDetail;
  draft: string;
  disabled: boolean;
  onSend: (body: object) => void;
}

/** For a topic that a wait is open on, the data's fields are those of that wait's schema. */
function SignalForm({ task, draft, disabled, onSend }: FormProps): JSX.Element {
  const waits = task.waits.filter(({ kind }) => kind === 'signal');
  const topics = [...new Set(waits.map(({ topic = '' }) => topic))];
  // The wait may close while the person types, and their form must not change with it.
  const [first] = useState(topics[0] ?? '');
  const [schemas] = useState(() => new Map<string, object | undefined>());
  const [topic, setTopic] = useKept(`${draft}topic`, first);
  const [id, setId] = useKept(`${draft}id`, '');
  const wait = waits.find((one) => one.topic === topic);
  if (wait) schemas.set(topic, wait.schema);
  const schema = schemas.get(topic);
  const dataDraft = `${draft}data ${schema ? encodeURIComponent(topic) : ''}/`;
  return (
    <div class="stack fields">
      <div class="field">
        <label class="label" for="signal-topic">
          Topic
        </label>
        <input
          id="signal-topic"
          list="signal-topics"
          dir="auto"
          autocomplete="off"
          autocapitalize="off"
          value={topic}
          onInput={(event) => setTopic(event.currentTarget.value)}
        />
        <datalist id="signal-topics">
          {topics.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
        <span class="hint">
          {wait
            ? `The wait ${quoted(wait.name)} is open on it.`
            : 'No wait is open on this topic now.'}
        </span>
      </div>
      {schema && (
        <Folded summary="The wait’s schema">
          <Json value={schema} />
        </Folded>
      )}
      <AnswerForm
        key={dataDraft}
        draft={dataDraft}
        schema={schema ?? {}}
        label="Data"
        isOptional={!schema}
        submit="Send signal"
        disabled={disabled}
        onAnswer={(data) => onSend({ topic, data, id: id || undefined })}
      >
        <div class="field">
          <label class="label" for="signal-id">
            Signal id <span class="muted">(optional)</span>
          </label>
          <TextBox id="signal-id" value={id} onChange={setId} />
          <span class="hint">
            A second signal with this topic and id is dropped, unless it corrects one that was
            passed over.
          </span>
        </div>
      </AnswerForm>
    </div>
  );
}

interface FateProps {
  id: string;
  task: TaskDetail;
  events: EventView[];
  onTaken: () => void;
}

/** A signal that is no longer among the untaken ones was taken, unless a wait had passed it over. */
function Fate({ id, task, events, onTaken }: FateProps): JSX.Element {
  const { api } = useOperator();
  const [isTaken, setTaken] = useState(false);
  const passed = events.findLast(({ signalId }) => signalId === id);
  const read = async (): Promise<void> => {
    const query = { cursor: String(BigInt(id) - 1n), limit: '1' };
    const { items } = await api.get<Page<SignalView>>(`/tasks/${task.id}/signals`, query);
    if (items[0]?.id === id) return;
    setTaken(true);
    onTaken();
  };
  usePolled(read, [events.length], { enabled: !isTaken && !passed });
  if (passed) {
    return (
      <Notice tone="red">
        The wait {quoted(passed.name)} passed this signal over. {plainProblems(passed.reason ?? '')}
      </Notice>
    );
  }
  return (
    <Notice tone={isTaken ? 'green' : 'grey'}>
      {isTaken ? 'The task took the signal.' : 'The signal is stored. No wait has taken it yet.'}
    </Notice>
  );
}
