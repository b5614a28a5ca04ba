export const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Assistant</title>
<link rel="icon" href="data:,">
<style>
  :root {
    color-scheme: light dark;
    --page: light-dark(#fff, #16181d);
    --panel: light-dark(#f2f4f7, #23262e);
    --line: light-dark(#d5d9e0, #3b404b);
    --muted: light-dark(#59616e, #a2a9b5);
    --accent: #2257c9;
    --bad: light-dark(#b42318, #ff9a8f);
  }
  * { box-sizing: border-box; }
  body { margin: 0; background: var(--page); font: 16px/1.5 system-ui, sans-serif; }
  #chat { display: flex; flex-direction: column; max-width: 46rem; height: 100dvh; margin: auto; }
  header, form, .buttons { display: flex; gap: .5rem; align-items: center; }
  header { justify-content: space-between; padding: .75rem 1rem; border-bottom: 1px solid var(--line); }
  h1 { margin: 0; font-size: 1.1rem; }
  /* The reversed column keeps the newest line in view. */
  main { flex: 1; display: flex; flex-direction: column-reverse; overflow-y: auto; padding: 1rem; }
  main > div { margin-bottom: auto; }
  article { margin-bottom: 1rem; overflow-wrap: anywhere; }
  article:empty { display: none; }
  article p { margin: 0 0 .5rem; white-space: pre-wrap; }
  .user { width: fit-content; max-width: 85%; margin-left: auto; text-align: end; }
  .user p { margin: 0; padding: .5rem .9rem; border-radius: 1rem; background: var(--panel); text-align: start; }
  .question { margin-bottom: .5rem; padding: .75rem; border: 1px solid var(--line); border-radius: .5rem; }
  .question p:last-child { margin: 0; }
  .note { color: var(--muted); font-size: .875rem; }
  .error { color: var(--bad); }
  li { margin-bottom: .5rem; }
  form { padding: .75rem 1rem; border-top: 1px solid var(--line); }
  input, button { padding: .45rem .9rem; border: 1px solid var(--line); border-radius: .5rem; background: none; color: inherit; font: inherit; }
  input { flex: 1; min-width: 0; }
  button { cursor: pointer; }
  .primary { border-color: var(--accent); background: var(--accent); color: #fff; }
  .link { padding: 0; border: 0; color: var(--muted); font-size: .875rem; text-decoration: underline; }
  li .link { color: LinkText; font-size: inherit; text-align: start; }
</style>
<div id="chat"></div>
<script type="module" src="chat.js"></script>
</html>`;
