import { TabNotes } from './tab-storage.js';

const unread = new TabNotes('nest-a2a:unread:');

/** Notes that this tab is in the middle of a task's reply, which may end before the page resumes. */
export function markUnread(taskId: string): void {
  unread.set(taskId, '1');
}

export function markRead(taskId: string): void {
  unread.set(taskId);
}

export function isUnread(taskId: string): boolean {
  return unread.get(taskId) !== undefined;
}
