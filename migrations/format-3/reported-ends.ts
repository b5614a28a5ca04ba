/** The event as of which an MCP client was told that a task had ended, though it may go on. */
export const reportedEnds = (s: string): string[] => [
  `CREATE TABLE ${s}.reported_end (
  task_id uuid PRIMARY KEY REFERENCES ${s}.task ON DELETE CASCADE,
  seq int NOT NULL
)`,
];
