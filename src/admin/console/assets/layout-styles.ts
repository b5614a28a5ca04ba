/** Colours, the page's frame, and controls. */
export const LAYOUT_STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6fa, #0f1117);
  --card: light-dark(#ffffff, #181b24);
  --sunken: light-dark(#f5f6fa, #12141c);
  --line: light-dark(#e2e5ee, #2a2f3d);
  --edge: light-dark(#aab1c2, #505870);
  --text: light-dark(#171a26, #e8eaf2);
  --muted: light-dark(#5b6378, #9aa2b8);
  --accent: light-dark(#4f46e5, #a5b0ff);
  --green: light-dark(#0b7443, #5fd39b);
  --amber: light-dark(#955206, #f2b95c);
  --red: light-dark(#bb2532, #ff8f96);
  --blue: light-dark(#1a5fc4, #7db6ff);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'Liberation Mono', monospace;
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 14px/1.5 -apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif;
}
h1, h2, p, dl, dd, ol, pre { margin: 0; padding: 0; }
h1 { font-size: 22px; letter-spacing: -0.02em; }
h2 { font-size: 15px; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
[tabindex='-1']:focus { outline: none; }
code, pre, .mono { font: 12.5px/1.5 var(--mono); }
pre {
  padding: 10px 12px; max-height: 320px; overflow: auto; white-space: pre-wrap;
  background: var(--sunken); border-radius: 8px;
}
summary { cursor: pointer; color: var(--muted); width: fit-content; }
details[open] > summary { margin-bottom: 6px; }
time { white-space: nowrap; }
.muted { color: var(--muted); }
.prose { white-space: pre-wrap; }

.bar { background: var(--card); border-bottom: 1px solid var(--line); }
.bar > div, main { max-width: 1120px; margin: 0 auto; padding: 0 24px; }
.bar > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 12px; }
.brand { display: flex; align-items: center; gap: 10px; font-weight: 700; font-size: 15px; }
nav { display: flex; margin: 0 auto 0 16px; }
nav a {
  padding: 17px 14px 15px; color: var(--muted); font-weight: 600; outline-offset: -6px !important;
  border-bottom: 2px solid transparent;
}
nav a:hover { color: var(--text); text-decoration: none; }
nav a[aria-current] { color: var(--text); border-color: var(--accent); }
main { padding-block: 24px 64px; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; align-content: start; }
.stack.tight { gap: 8px; }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 10px; }
.row > .end { margin-left: auto; }
.card {
  background: var(--card); border: 1px solid var(--line); border-radius: 12px; padding: 20px;
  box-shadow: 0 1px 2px #1018280a;
}

button, input, select, textarea {
  font: inherit; color: inherit; background: var(--card); min-height: 36px;
  border: 1px solid var(--edge); border-radius: 8px; padding: 6px 10px;
}
input, select, textarea { width: 100%; }
textarea { resize: vertical; }
button { padding: 6px 16px; font-weight: 600; cursor: pointer; white-space: nowrap; }
button:hover { background: var(--sunken); }
button.primary { background: #4f46e5; border-color: #4f46e5; color: #fff; }
button.primary:hover { background: #4338ca; }
button.danger { color: var(--red); }
button.quiet { border-color: transparent; color: var(--muted); padding-inline: 10px; }
:disabled:is(button, input, select, textarea), [aria-disabled='true'] { opacity: 0.55; cursor: default; }
fieldset { margin: 0; padding: 0; border: 0; min-width: 0; }
fieldset.group { padding: 8px 12px 12px; border: 1px solid var(--line); border-radius: 8px; }
label { display: grid; gap: 4px; }
.label, legend { font-size: 13px; font-weight: 600; }
:is(.label, legend) .muted { font-weight: 400; }
dialog { max-width: 420px; color: inherit; }
dialog::backdrop { background: #0f111799; }

.green { --tone: var(--green); }
.amber { --tone: var(--amber); }
.red { --tone: var(--red); }
.blue { --tone: var(--blue); }
.grey { --tone: var(--muted); }
.badge, .notice { color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, var(--card)); }
.badge {
  display: inline-flex; align-items: center; gap: 6px; padding: 2px 10px; border-radius: 99px;
  font-size: 12px; font-weight: 600; white-space: nowrap;
}
.badge::before { content: ''; width: 6px; height: 6px; border-radius: 50%; background: currentColor; }
.notice { padding: 10px 14px; border-radius: 8px; }
.notice button { color: var(--text); }
.placeholder { padding: 48px 20px; text-align: center; justify-items: center; }
.spinner {
  width: 22px; height: 22px; border: 2px solid var(--line); border-top-color: var(--accent);
  border-radius: 50%; animation: spin 0.8s linear infinite;
}
@keyframes spin { to { rotate: 1turn; } }
@media (prefers-reduced-motion: reduce) { * { animation: none !important; } }
`;
