import { createInterface } from 'node:readline';
import {
  A2AError,
  RemoteAgent,
  type Part,
  type RemoteHandle,
  type RemoteResult,
  type RemoteStream,
} from '../client/index.js';
import { spokenText } from '../client/reply-text.js';
import { takesMessages } from '../protocol/extensions.js';
import { isJsonObject, parseJson } from '../protocol/json.js';
import { isNotice } from '../protocol/receipts.js';
import { isSettled } from '../protocol/task-state.js';
import { parseAgentArguments } from './agent-arguments.js';
import { ChatInput, type Steer } from './chat-input.js';
import { printable, printError } from './terminal.js';

type OnTask = (handle: RemoteHandle) => void;

/** Sends each line of stdin to an agent: as a new task, as an answer, or to the task that is at work. */
export async function chat(args: string[]): Promise<void> {
  const agent = new RemoteAgent(parseAgentArguments(args));
  const card = await agent.getCallableCard();
  const interactive = process.stdin.isTTY;
  const screen = new Screen();
  if (interactive) screen.note(`Talking to ${card.name}. Ctrl+D ends the chat.`);

  const lines = createInterface({
    input: process.stdin,
    output: interactive ? process.stderr : undefined,
  });
  let isOpen = interactive;
  lines.on('close', () => (isOpen = false));
  lines.on('SIGINT', () => process.exit(130));
  if (isOpen) lines.prompt();

  const input = new ChatInput(lines, takesMessages(card) ? steering(agent, screen) : undefined);
  let last: RemoteResult | undefined;
  /** The tasks that unread lines have started, in the order in which they run. */
  const forwarded: RemoteHandle[] = [];
  const show = async (open: (onTask: OnTask) => Promise<RemoteStream>): Promise<void> => {
    let result = await input.during(async (onTask) => screen.show(await open(onTask)));
    for (last = result; result.approvalId; last = result) {
      const { handle } = result;
      const later = await input.during((onTask) => agent.wait({ handle, onTask }));
      result = screen.showRest(result, later);
    }
    forwarded.push(...tasksStartedBy(result));
    if (!interactive && !hasSucceeded(result)) process.exitCode = 1;
  };

  for (let line; (line = await input.next()) !== undefined;) {
    try {
      const said = line;
      if (said) await show((onTask) => send(agent, said, last, onTask));
      while (forwarded.length > 0 && last?.finishReason !== 'suspended') {
        const handle = forwarded.shift();
        await show((onTask) => agent.resumeStream(undefined, { handle, onTask }));
      }
    } catch (error) {
      screen.endLine();
      // Piped input stops here, since its next line may be the answer to a question that never
      // came.
      if (!interactive) {
        process.stdin.destroy();
        throw error;
      }
      printError(error);
    }
    if (isOpen) lines.prompt();
  }
  if (last?.finishReason === 'suspended') {
    screen.note(`Task ${last.handle?.taskId} still waits for an answer.`);
  }
}

function send(
  agent: RemoteAgent,
  line: string,
  last: RemoteResult | undefined,
  onTask: OnTask,
): Promise<RemoteStream> {
  if (last?.finishReason === 'suspended')
    return agent.resumeStream(contentOf(line), { handle: last.handle, onTask });
  const contextId = (last?.task ?? last?.message)?.contextId || undefined;
  return agent.stream(contentOf(line), { contextId, onTask });
}

/** A line that the task does not take, or that comes after its end, is kept for the next turn. */
function steering(agent: RemoteAgent, screen: Screen): Steer {
  return async (line, handle) => {
    try {
      await agent.steer(contentOf(line), { handle });
      screen.note('[sent to the task at work]');
    } catch (error) {
      if (error instanceof A2AError && error.reason === 'UNSUPPORTED_OPERATION') return false;
      screen.endLine();
      printError(error);
      if (!process.stdin.isTTY) process.exitCode = 1;
    }
    return true;
  };
}

function contentOf(line: string): string | object {
  const json = parseJson(line);
  return isJsonObject(json) ? json : line;
}

function tasksStartedBy({ receipts = [], handle }: RemoteResult): RemoteHandle[] {
  const ids = new Set(receipts.flatMap(({ taskId }) => taskId ?? []));
  return [...ids].map((taskId) => ({ taskId, contextId: handle?.contextId ?? '' }));
}

function hasSucceeded({ finishReason, receipts = [] }: RemoteResult): boolean {
  const isOver = finishReason !== 'stop' && finishReason !== 'suspended';
  return !isOver && receipts.every(({ state }) => state !== 'refused');
}

/** Puts what the agent says on stdout, and notes about its task on stderr. */
class Screen {
  private isMidLine = false;

  async show({ fullStream, result }: RemoteStream): Promise<RemoteResult> {
    let artifactId: string | undefined;
    for await (const event of fullStream) {
      if (event.type === 'text-delta' && event.artifactId !== undefined) {
        if (event.artifactId !== artifactId) this.endLine();
        artifactId = event.artifactId;
        this.write(event.text);
      } else if (event.type === 'part') {
        this.line(describe(event.part));
      } else if (event.type === 'reset') {
        this.note('[the agent started again]');
      } else if (event.type === 'status' && !isSettled(event.status.state)) {
        const progress = spokenText(event.status.message?.parts);
        if (progress) this.note(`[${progress}]`);
      }
    }
    this.showEnd(await result);
    return result;
  }

  /** Shows what a task has added since an earlier result. */
  showRest(earlier: RemoteResult, result: RemoteResult): RemoteResult {
    for (const { artifactId, parts } of result.artifacts) {
      const old = earlier.artifacts.find((a) => a.artifactId === artifactId)?.parts ?? [];
      const [text, shown] = [spokenText(parts), spokenText(old)];
      this.line(text.startsWith(shown) ? text.slice(shown.length) : text);
      for (const part of parts.slice(old.length))
        if (part.text === undefined) this.line(describe(part));
    }
    this.showEnd(result);
    return result;
  }

  note(text: string): void {
    this.endLine();
    process.stderr.write(`${printable(text)}\n`);
  }

  endLine(): void {
    if (this.isMidLine) this.write('\n');
  }

  private showEnd({ finishReason, task, message, ...result }: RemoteResult): void {
    this.endLine();
    if (finishReason === 'stop') {
      const parts = (message ?? task?.status.message)?.parts ?? [];
      if (!result.artifacts.some((a) => spokenText(a.parts))) this.line(result.text);
      for (const part of parts) if (part.text === undefined) this.line(describe(part));
      for (const { text } of parts.filter(isNotice)) this.note(`[${text}]`);
    } else if (finishReason === 'suspended') {
      const { statusText, prompt = '', suspendPayload, resumeSchema, approvalId } = result;
      const isShown = result.artifacts.some((a) => spokenText(a.parts) === prompt);
      this.line(statusText ?? (isShown ? '' : prompt));
      if (approvalId) return this.note('[waiting for approval by other people]');
      const payload = JSON.stringify(suspendPayload ?? {});
      if (payload !== '{}') this.line(payload);
      const need = task?.status.state === 'TASK_STATE_AUTH_REQUIRED' ? 'credentials' : 'an answer';
      this.note(`[waiting for ${need}${resumeSchema ? `: ${JSON.stringify(resumeSchema)}` : ''}]`);
    } else {
      this.note(`[${finishReason}] ${result.statusText ?? ''}`.trim());
    }
  }

  private line(text: string): void {
    this.endLine();
    this.write(text);
    this.endLine();
  }

  private write(text: string): void {
    process.stdout.write(printable(text));
    if (text) this.isMidLine = !text.endsWith('\n');
  }
}

function describe({ data, filename, url, mediaType }: Part): string {
  if (data !== undefined) return JSON.stringify(data);
  return `[${['file', filename, mediaType, url].filter(Boolean).join(' ')}]`;
}
