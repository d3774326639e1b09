import { withStorage } from "./storage";

const KEY = "lockstep/theme";
const root = document.documentElement;
const darkness = matchMedia("(prefers-color-scheme: dark)");
export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

const systemTheme = (): string => (darkness.matches ? "dark" : "light");
export const theme = (): string => root.style.colorScheme || systemTheme();

export function restoreTheme(): void {
  withStorage((storage) => (root.style.colorScheme = storage.getItem(KEY) ?? ""));
}

export function switchTheme(): void {
  const next = theme() === "dark" ? "light" : "dark";
  root.style.colorScheme = next === systemTheme() ? "" : next;
  withStorage((storage) => storage.setItem(KEY, root.style.colorScheme));
}
