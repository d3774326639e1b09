// The keyboard never loses its place: when what had the focus is drawn away, its like or its neighbour gets it.
type Focusable = HTMLElement | SVGElement;

const CONTROLS = "button, input, select, textarea, [tabindex='0']";

let last: { element: Element; name: string; around: Element[] } | undefined;

const nameOf = (control: Element): string =>
  `${control.tagName} ${control.getAttribute("aria-label") ?? (control.closest("label")?.firstElementChild ?? control).textContent}`;

export function watchFocus(): void {
  document.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element)) return;
    const around: Element[] = [];
    for (let parent = target.parentElement; parent; parent = parent.parentElement) around.push(parent);
    last = { element: target, name: nameOf(target), around };
  });
  document.addEventListener("pointerdown", () => (last = undefined));
}

export function keepFocus(): void {
  if (!last || last.element.isConnected || document.activeElement !== document.body) return;
  const { name, around } = last;
  last = undefined;
  for (const parent of around.filter((parent) => parent.isConnected)) {
    const controls = [...parent.querySelectorAll<Focusable>(CONTROLS)].filter((control) => control.checkVisibility());
    const heir = controls.find((control) => nameOf(control) === name) ?? (parent.matches(".canvas") ? (parent as Focusable) : controls[0]);
    if (heir) return heir.focus({ preventScroll: true });
  }
  document.querySelector<Focusable>("#forward")?.focus({ preventScroll: true });
}

/** Focuses the match of the first selector that has one. */
export function focus(selectors: string, onlyIfLost: boolean): void {
  if (onlyIfLost && document.activeElement !== document.body) return;
  const matches = selectors.split(", ").map((selector) => document.querySelector<Focusable>(selector));
  const target = matches.find((match) => match !== null);
  target?.focus({ preventScroll: true });
  if (target instanceof HTMLInputElement) target.select();
  if (target instanceof HTMLElement && !onlyIfLost) target.scrollIntoView({ block: "nearest" });
}
