// What the page tells the worker that draws the tokens' flights.

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Values of the style sheet, as a canvas takes them. */
export interface Look {
  fill: string;
  edge: string;
  ink: string;
  font: string;
  corners: number[];
}

/** Places are those of the stage at full size. */
export interface Flight {
  label: string;
  /** The time that it has left, or nothing. */
  badge: string;
  course: "comes" | "shifts" | "goes";
  look: Look;
  /** The colour of the stage beneath the token's own place. */
  ground: string;
  place: Point & Size;
  farEnd: Point;
}

export type Order =
  | { canvas: OffscreenCanvas }
  | { size: Size }
  /** These take the place of any that are still in the air. */
  | { flights: Flight[]; scale: number; scrolled: Point; density: number };
