export function element(name: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

/** Focuses the match of the first selector that has one. */
export function focus(selectors: string, onlyIfLost: boolean): void {
  if (onlyIfLost && document.activeElement !== document.body) return;
  const matches = selectors.split(", ").map((selector) => document.querySelector<HTMLElement | SVGElement>(selector));
  const target = matches.find((match) => match !== null);
  target?.focus({ preventScroll: true });
  if (target instanceof HTMLInputElement) target.select();
  if (target instanceof HTMLElement && !onlyIfLost) target.scrollIntoView({ block: "nearest" });
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
