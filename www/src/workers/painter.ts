// Draws the tokens in flight, on a canvas over the stage. The page has each token in its new place at once, where it can
// be clicked, so that place is painted over until the flight has ended.
import type { Flight, Order, Point, Size } from "../flight";

const FLIGHT_MS = 220;
/** Of a token that is within a tile. */
const SMALLEST = 0.6;
const FAINTEST = { comes: 0.5, shifts: 1, goes: 0 };
/** At most this much of the stage lies under the badge that the style sheet puts on a token's corner. */
const BADGE = { x: -3, y: -7, letter: 6, sides: 10, height: 13 };
/** This keeps the canvas off the GPU. WebKitGTK can crash the tab when a worker draws there. */
const IN_SOFTWARE = { willReadFrequently: true };

let pen: OffscreenCanvasRenderingContext2D | null = null;
let size: Size = { width: 0, height: 0 };
let nextFrame = 0;

const between = (from: number, to: number, share: number): number => from + (to - from) * share;
/** It sets off at once, and slows down as it lands. */
const eased = (share: number): number => 1 - (1 - share) ** 2;

function cover(pen: OffscreenCanvasRenderingContext2D, { place, badge, ground, look }: Flight): void {
  pen.fillStyle = ground;
  pen.beginPath();
  pen.roundRect(place.x - 1, place.y - 1, place.width + 2, place.height + 2, look.corners);
  if (badge) pen.rect(place.x + BADGE.x, place.y + BADGE.y, badge.length * BADGE.letter + BADGE.sides, BADGE.height);
  pen.fill();
}

function drawToken(pen: OffscreenCanvasRenderingContext2D, { label, course, look, place, farEnd }: Flight, progress: number): void {
  const nearness = course === "goes" ? 1 - progress : progress;
  const { width, height } = place;
  const scale = course === "shifts" ? 1 : between(SMALLEST, 1, nearness);
  pen.save();
  pen.translate(between(farEnd.x, place.x + width / 2, nearness), between(farEnd.y, place.y + height / 2, nearness));
  pen.scale(scale, scale);
  pen.globalAlpha = between(FAINTEST[course], 1, nearness);
  pen.fillStyle = look.fill;
  pen.strokeStyle = look.edge;
  pen.beginPath();
  pen.roundRect((1 - width) / 2, (1 - height) / 2, width - 1, height - 1, look.corners);
  pen.fill();
  pen.stroke();
  pen.fillStyle = look.ink;
  pen.font = look.font;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillText(label, 0, 0);
  pen.restore();
}

function fly(pen: OffscreenCanvasRenderingContext2D, flights: Flight[], scale: number, scrolled: Point, density: number): void {
  const began = performance.now();
  const drawFrame = (): void => {
    const progress = (performance.now() - began) / FLIGHT_MS;
    pen.reset();
    if (progress >= 1 || flights.length === 0) return;
    pen.scale(density, density);
    pen.translate(-scrolled.x, -scrolled.y);
    pen.scale(scale, scale);
    flights.filter(({ course }) => course !== "goes").forEach((flight) => cover(pen, flight));
    flights.forEach((flight) => drawToken(pen, flight, eased(progress)));
    nextFrame = requestAnimationFrame(drawFrame);
  };
  cancelAnimationFrame(nextFrame);
  drawFrame();
}

/** A canvas that is given a size is made anew, also if it had that size. */
function fit(canvas: OffscreenCanvas, density: number): void {
  const width = Math.round(size.width * density);
  const height = Math.round(size.height * density);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

addEventListener("message", ({ data: order }: MessageEvent<Order>) => {
  if ("canvas" in order) pen = order.canvas.getContext("2d", IN_SOFTWARE);
  else if ("size" in order) size = order.size;
  else if (pen) {
    fit(pen.canvas, order.density);
    fly(pen, order.flights, order.scale, order.scrolled, order.density);
  }
});
