import type { Api } from '../../shared/api.js';

/** Saves a task's record as a file. A plain link could not send the token. */
export async function downloadRecord(api: Api, id: string): Promise<void> {
  const json = JSON.stringify(await api.getWhole(`/tasks/${id}/export`), null, 2);
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([json], { type: 'application/json' }));
  link.download = `task-${id}.json`;
  link.click();
  // A browser may read the address only once its "Save as" has been answered.
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}
