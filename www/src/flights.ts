// Hands the tokens' flights to a worker. Even an animation that the compositor runs would cost this thread four more frames.
import type { Flight, Look, Order, Point } from "./flight";
import { reducedMotion, theme } from "./theme";
import { hasCoreToSpare } from "./worker";

const looks = new Map<string, Look>();

/** How the style sheet draws a token or a group with some classes. */
function lookOf(classes: string): Look {
  const key = `${theme()} ${classes}`;
  const known = looks.get(key);
  if (known) return known;
  const sample = document.body.appendChild(Object.assign(document.createElement("button"), { className: classes }));
  const style = getComputedStyle(sample);
  const corners = [style.borderTopLeftRadius, style.borderTopRightRadius, style.borderBottomRightRadius, style.borderBottomLeftRadius];
  const font = `${style.fontSize} ${style.fontFamily}`;
  const look = { fill: style.backgroundColor, edge: style.borderTopColor, ink: style.color, font, corners: corners.map(parseFloat) };
  sample.remove();
  looks.set(key, look);
  return look;
}

export class Sky {
  private painter: Worker | undefined;
  private canvas: HTMLCanvasElement | undefined;
  private isHandedOver = false;
  private isClear = true;
  private scrolled: Point = { x: 0, y: 0 };
  private announced: Flight[] = [];
  private readonly sizes = new ResizeObserver((entries) => entries.forEach((entry) => this.fit(entry)));

  /** For the next call of `fly`. */
  add(label: string, badge: string, course: Flight["course"], classes: string, tint: string, places: Int32Array): void {
    // While a search has every other core, to draw them would make the next click wait.
    if (reducedMotion.matches || !hasCoreToSpare()) return;
    const [x = 0, y = 0, width = 0, height = 0, farX = 0, farY = 0] = places;
    const ground = lookOf(`group ${tint}`).fill;
    this.announced.push({ label, badge, course, look: lookOf(classes), ground, place: { x, y, width, height }, farEnd: { x: farX, y: farY } });
  }

  fly(canvas: HTMLCanvasElement, scale: number): void {
    const flights = this.announced.splice(0);
    // A stage that has just come into sight has no past.
    if (canvas !== this.canvas) this.adopt(canvas);
    else this.launch(flights, scale);
  }

  private adopt(canvas: HTMLCanvasElement): void {
    this.canvas = canvas;
    this.isHandedOver = false;
    this.scrolled = { x: 0, y: 0 };
    this.sizes.disconnect();
    this.sizes.observe(canvas);
    const stage = canvas.parentElement?.querySelector(".stage");
    stage?.addEventListener("scroll", () => {
      this.scrolled = { x: stage.scrollLeft, y: stage.scrollTop };
      this.launch([], 1);
    });
  }

  /** With reduced motion the canvas has no size, and so no worker is started. */
  private fit({ contentRect }: ResizeObserverEntry): void {
    if (contentRect.width === 0 || !this.canvas) return;
    this.painter ??= new Worker(new URL("painter.js", import.meta.url));
    if (!this.isHandedOver) {
      this.isHandedOver = true;
      const canvas = this.canvas.transferControlToOffscreen();
      this.tell({ canvas }, [canvas]);
    }
    this.tell({ size: { width: contentRect.width, height: contentRect.height } });
  }

  private launch(flights: Flight[], scale: number): void {
    if (flights.length === 0 && this.isClear) return;
    this.isClear = flights.length === 0;
    this.tell({ flights, scale, scrolled: this.scrolled, density: devicePixelRatio });
  }

  private tell(order: Order, transfer: Transferable[] = []): void {
    this.painter?.postMessage(order, transfer);
  }
}
