export const HANDLE = { taskId: 't1', contextId: 'c1' };

const partOf = (content: unknown) =>
  typeof content === 'string' ? { text: content } : { data: content };

export const message = (...contents: unknown[]) => ({
  messageId: 'm1',
  role: 'ROLE_AGENT',
  parts: contents.map(partOf),
});

export const artifact = (artifactId: string, ...contents: unknown[]) => ({
  artifactId,
  parts: contents.map(partOf),
});

/** A status such as `status('INPUT_REQUIRED', 'Sure?')`. */
export const status = (state: string, ...said: unknown[]) => ({
  state: `TASK_STATE_${state}`,
  ...(said.length > 0 && { message: message(...said) }),
});

/** A task whose artifact `a` holds this text. */
export const task = (state: string | object, text?: string, fields: object = {}) => ({
  id: HANDLE.taskId,
  contextId: HANDLE.contextId,
  status: typeof state === 'string' ? status(state) : state,
  ...(text && { artifacts: [artifact('a', text)] }),
  ...fields,
});

export const update = (state: string, ...said: unknown[]) => ({
  statusUpdate: { ...HANDLE, status: status(state, ...said) },
});

export const chunk = (content: unknown, append = true, artifactId = 'a') => ({
  artifactUpdate: { ...HANDLE, artifact: artifact(artifactId, content), append },
});

export const WORKING = { task: task('WORKING') };
export const DONE = update('COMPLETED');
