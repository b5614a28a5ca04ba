export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="8" fill="#4f46e5"/>
<path d="M11 21 21 11" stroke="#fff" stroke-width="2.5"/>
<circle cx="10.5" cy="21.5" r="4" fill="#fff"/>
<circle cx="21.5" cy="10.5" r="3" fill="#4f46e5" stroke="#fff" stroke-width="2.5"/>
</svg>`;

/** `folder` leads from the page's address to its files. It is relative, so any prefix works. */
export function pageHtml(folder: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>A2A console</title>
<link rel="icon" href="${folder}icon.svg">
<link rel="stylesheet" href="${folder}style.css">
<script type="module" src="${folder}app.js"></script>
</head>
<body><noscript>The console needs JavaScript.</noscript></body>
</html>
`;
}
