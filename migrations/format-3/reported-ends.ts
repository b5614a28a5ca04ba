/**
 * For a task that may yet be retried: the event at which an MCP client was told that it had ended.
 */
export const reportedEnds = (s: string): string[] => [
  `CREATE TABLE ${s}.reported_end (
  task_id uuid PRIMARY KEY REFERENCES ${s}.task ON DELETE CASCADE,
  seq int NOT NULL
)`,
];
