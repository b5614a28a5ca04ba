/** The sign-in form, the inbox, the task list and a task's page. */
export const VIEW_STYLES = `
.sign-in { max-width: 420px; margin: 16vh auto 0; padding: 32px; }

.stats { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 12px; }
.stat { display: grid; padding: 12px 16px; color: var(--muted); font-size: 13px; }
.stat strong { font-size: 24px; line-height: 1.3; color: var(--tone, var(--text)); }
a.stat:hover { text-decoration: none; border-color: var(--accent); }

.question { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 20px 28px; }
.question h2 { font-size: 17px; letter-spacing: -0.01em; }
.question > :last-child { padding-left: 28px; border-left: 1px solid var(--line); }
.question form fieldset { gap: 12px; }
.facts { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: 4px 20px; }
.facts dt { color: var(--muted); }
.payload { padding: 10px 14px; background: var(--sunken); border-radius: 8px; max-height: 320px; overflow: auto; }

.filters { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 12px; align-items: end; }
.filters :is(input, select, button) { height: 36px; }
.table { padding: 0; overflow-x: auto; }
table { width: 100%; min-width: 720px; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 10px 16px; text-align: left; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
th { color: var(--muted); font-size: 12px; font-weight: 600; }
th:nth-child(1) { width: 110px; }
th:nth-child(2), th:nth-child(6) { width: 150px; }
th:nth-child(4) { width: 13%; }
th:nth-child(5) { width: 27%; }
td { border-top: 1px solid var(--line); }
tbody tr:is(:hover, :focus-within) { background: var(--sunken); }

.columns { display: grid; grid-template-columns: minmax(0, 1fr) 420px; gap: 16px; align-items: start; }
.timeline { list-style: none; }
.timeline > li { position: relative; padding: 0 0 18px 26px; gap: 4px; }
.timeline > li:last-child { padding-bottom: 0; }
.timeline > li::before, .timeline > li:not(:last-child)::after { content: ''; position: absolute; }
.timeline > li::before {
  left: 0; top: 5px; width: 11px; height: 11px; border-radius: 50%; background: var(--tone);
  box-shadow: 0 0 0 3px color-mix(in srgb, var(--tone) 16%, var(--card));
}
.timeline > li::after { left: 5px; top: 23px; bottom: 2px; width: 1px; background: var(--line); }
.timeline .prose { max-height: 320px; overflow: auto; }
.error-text { color: var(--red); }

@media (max-width: 800px) {
  .bar > div, main { padding-inline: 14px; }
  .question, .columns { grid-template-columns: minmax(0, 1fr); }
  .question > :last-child { padding: 0; border: 0; }
}
`;
