// Keeps the member that ran in sight.
import { reducedMotion } from "./theme";

/** The panes that the user has scrolled away from their start. A step leaves those where they are. */
const scrolledByHand = new WeakSet<Element>();

/** The pane that the user last touched, if that was not to press a button in it. */
let touched: Element | null = null;

function noteScroll({ target }: Event): void {
  if (!touched || target !== touched) return;
  if (touched.scrollTop + touched.scrollLeft > 0) scrolledByHand.add(touched);
  else scrolledByHand.delete(touched);
}

function noteTouch({ target, type }: Event): void {
  const mayScroll = target instanceof Element && (type === "wheel" || !target.closest("button"));
  touched = mayScroll ? target.closest(".scroller") : null;
  touched?.addEventListener("scroll", noteScroll);
}

export function watchScrolling(): void {
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, noteTouch, { capture: true, passive: true });
}

/** How far to scroll so that a stretch lies within another, or at least starts there. */
function shortfall([start, end]: [number, number], [first, last]: [number, number]): number {
  return start < first ? start - first : Math.max(0, Math.min(start - first, end - last));
}

/** Reads where a pane must scroll to, and gives what scrolls it. The page itself never scrolls. */
function planScroll(part: Element | null | undefined, column: Element | null = null): () => void {
  const pane = part?.closest(".scroller");
  // A card that the user is working on stays where it is.
  if (!part || !pane || scrolledByHand.has(pane) || part.matches(":hover, :focus-within")) return () => undefined;
  const [inner, outer, heading] = [part, pane, column ?? pane].map((element) => element.getBoundingClientRect()) as [DOMRect, DOMRect, DOMRect];
  const top = shortfall([inner.top, inner.bottom], [outer.top, outer.bottom]);
  // The rows' names stay in sight if the column has room beside them.
  const left = column ? Math.max(0, heading.right - outer.right + pane.scrollLeft) - pane.scrollLeft : 0;
  return () => {
    if (top !== 0) pane.scrollTop += top;
    if (left !== 0) pane.scrollLeft += left;
  };
}

/** The same for the new messages on the cards, which fly there from their senders. */
function planFlights(cards: Element): () => void {
  const chips = reducedMotion.matches ? [] : [...cards.querySelectorAll<HTMLElement>(".message[data-from]")].slice(0, 24);
  const flights = chips.map((chip) => {
    const from = (document.getElementById(`card-${chip.dataset.from}`) ?? chip).getBoundingClientRect();
    const to = chip.getBoundingClientRect();
    return { chip, translate: `${from.left + from.width / 2 - to.left}px ${from.top + from.height / 2 - to.top}px` };
  });
  return () => flights.forEach(({ chip, translate }) => chip.animate([{ translate, scale: 1.3 }, { translate: "0 0", scale: 1 }], { duration: 420, easing: "ease-in-out" }));
}

/** To be called once all is drawn. It reads the layout, which the next frame needs anyway, and only then writes. */
export function showStep(): void {
  const column = document.querySelector(".tables th.active");
  const writes = [planScroll(column?.closest(".section"), column)];
  const cards = document.querySelector(".cards");
  if (cards) {
    const candidates = [".card.ran:focus-within", ".card.ran", ".card:has(.suggested)"].map((selector) => cards.querySelector(selector));
    writes.push(planScroll(candidates.find((card) => card !== null)), planFlights(cards));
  }
  writes.forEach((write) => write());
}
