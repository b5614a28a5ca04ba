/** One of the settings that the server writes into the page, if it is there. */
export function settingOf<Value>(name: string): Value | undefined {
  const meta = document.querySelector<HTMLMetaElement>(`meta[name="${name}"]`);
  return meta ? (JSON.parse(decodeURIComponent(meta.content)) as Value) : undefined;
}
