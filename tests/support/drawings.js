/** To be run in the page before it starts. `window.drawings` then has how often each component has been drawn. */
export function countDrawings() {
  window.drawings = new Map();
  window.onLockstepDrawing = (name) => window.drawings.set(name, (window.drawings.get(name) ?? 0) + 1);
}
