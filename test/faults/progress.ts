const EVERY_MS = 30_000;

/** Prints how a storm is getting on, until the function that it gives is called. */
export function reportProgress({ tasks, traffic, strikes, checker }) {
  const startedAt = Date.now();
  let last = { at: startedAt, sent: 0 };
  const timer = setInterval(() => {
    const { sent, open } = traffic;
    const now = Date.now();
    const [oldest] = [...open].filter(({ seen }) => !seen.stage);
    const facts = [
      `${sent} of ${tasks} sent`,
      `${Math.round(((sent - last.sent) * 1000) / (now - last.at))} a second`,
      `about ${Math.ceil(((now - startedAt) * (tasks - sent)) / sent / 60_000)} min to go`,
      `${open.size} open${oldest ? ` (a "${oldest.skill}" for ${Math.round((now - oldest.sentAt) / 1000)} s)` : ''}`,
      `fault ${strikes.history.length} of ${strikes.plan.length} (${strikes.history.at(-1)?.strike ?? 'none'})`,
      `${checker.counts.tasks} checked`,
      `${checker.violationCount} violations`,
    ];
    console.log(`  ${Math.round((now - startedAt) / 1000)} s: ${facts.join(', ')}`);
    last = { at: now, sent };
  }, EVERY_MS);
  return () => clearInterval(timer);
}
