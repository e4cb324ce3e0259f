// The theme, and which of the two sides of the page show.
import { effect, signal } from "@preact/signals";
import { preference } from "../lib/hooks";

function mediaQuery(query: string): { readonly value: boolean } {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => (matches.value = list.matches));
  return matches;
}

const systemIsDark = mediaQuery("(prefers-color-scheme: dark)");
const chosenTheme = preference("theme", "");
export const theme = signal("");
effect(() => {
  const shown = chosenTheme.value || (systemIsDark.value ? "dark" : "light");
  theme.value = document.documentElement.dataset.theme = shown;
});

export function switchTheme(): void {
  chosenTheme.value = theme.value === "dark" ? "light" : "dark";
}

// In a narrow window the two sides are drawers, of which at most one is out.
type Side = "tree" | "panel";
const narrow = mediaQuery("(max-width: 900px)");
const docked = { tree: preference("tree", "shown"), panel: preference("panel", "shown") };
export const drawer = signal<Side | undefined>(undefined);

export function closeDrawer(): void {
  drawer.value = undefined;
}

// It comes before every other use of the key, and works from a control in the drawer too.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape" || !drawer.value || document.querySelector("dialog[open], .menu")) return;
    event.preventDefault();
    event.stopPropagation();
    closeDrawer();
  },
  true,
);
effect(() => {
  if (!narrow.value) closeDrawer();
});

export function isShown(side: Side): boolean {
  return narrow.value ? drawer.value === side : docked[side].value === "shown";
}

export function toggle(side: Side): void {
  if (narrow.value) drawer.value = isShown(side) ? undefined : side;
  else docked[side].value = isShown(side) ? "hidden" : "shown";
}
