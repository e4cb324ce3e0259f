import { effect, signal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Pending } from "../edit/Pending";
import { preference, useKeys } from "../lib/hooks";
import { host } from "../lib/host";
import { adjust, go, linkTo, route, routeTo } from "../lib/route";
import { nameOf } from "../lib/words";
import { IconButton } from "./controls";
import { Icon } from "./Icon";
import { lastGallery } from "./state";

function mediaQuery(query: string): { readonly value: boolean } {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => (matches.value = list.matches));
  return matches;
}

const systemIsDark = mediaQuery("(prefers-color-scheme: dark)");
const chosenTheme = preference("theme", "");
export const theme = signal("");
effect(() => void (theme.value = document.documentElement.dataset.theme = chosenTheme.value || (systemIsDark.value ? "dark" : "light")));

// In a narrow window the two sides are drawers, of which at most one is out.
type Side = "tree" | "panel";
const narrow = mediaQuery("(max-width: 900px)");
const docked = { tree: preference("tree", "shown"), panel: preference("panel", "shown") };
export const drawer = signal<Side | undefined>(undefined);

export function closeDrawer(): void {
  drawer.value = undefined;
}

// It comes before every other use of the key, and works from a control in the drawer too.
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !drawer.value || document.querySelector("dialog[open], .menu")) return;
  event.preventDefault();
  event.stopPropagation();
  closeDrawer();
}, true);
effect(() => void (narrow.value || closeDrawer()));

export function isShown(side: Side): boolean {
  return narrow.value ? drawer.value === side : docked[side].value === "shown";
}

function toggle(side: Side): void {
  if (narrow.value) drawer.value = isShown(side) ? undefined : side;
  else docked[side].value = isShown(side) ? "hidden" : "shown";
}

const shortcuts = [
  ["/", "Search names and contents"],
  ["← ↑ ↓ →", "Move in the gallery or the tree"],
  ["Enter", "Open"],
  ["Esc", "Back to the gallery, or up"],
  ["[ ]", "Previous or next asset (also ← →)"],
  ["Space", "Play or pause; in the gallery, select"],
  ["A", "Select all"],
  [", .", "Step a frame, a second or a function"],
  ["Home", "To the start"],
  ["+ − 0 1", "Zoom in, out, to fit, to actual size"],
  ["E", "Review and save the pending edits"],
  ["Ctrl Enter", "Apply what is typed"],
  ["T I", "Show or hide the tree, the side panel"],
];

function Crumbs(): JSX.Element {
  const names = route.value.path.split("/").filter(Boolean);
  const paths = ["", ...names.map((_, i) => names.slice(0, i + 1).join("/"))];
  return (
    <nav class="crumbs" aria-label="Path">
      {paths.map((path) => (
        <>
          {path && <Icon name="right" />}
          <a {...linkTo(routeTo(path))}>{nameOf(path)}</a>
        </>
      ))}
    </nav>
  );
}

export function Header({ inGallery }: { inGallery: boolean }): JSX.Element {
  const search = useRef<HTMLInputElement>(null);
  const help = useRef<HTMLDialogElement>(null);
  useKeys({ "/": () => search.current?.select(), "?": () => help.current?.showModal() });
  useKeys({ t: () => toggle("tree"), i: () => toggle("panel") }, true);
  const scope = inGallery ? route.value.path : (lastGallery.value?.route.path ?? "");
  const onInput = (text: string): void => {
    if (inGallery || route.value.search) adjust({ search: text });
    else go(routeTo(scope, { view: "gallery", search: text }));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") adjust({ search: "" });
    if (["Escape", "Enter", "ArrowDown"].includes(event.key)) search.current?.blur();
  };
  const other = theme.value === "dark" ? "light" : "dark";
  return (
    <header>
      <a class="brand" {...linkTo(routeTo(""))}>
        <img src="icon.svg" alt="" />
        <span>Trowel</span>
      </a>
      <IconButton icon="tree" label="Tree" pressed={isShown("tree")} onClick={() => toggle("tree")} />
      <Crumbs />
      <label class="search">
        <Icon name="search" />
        <input ref={search} aria-label="Search" placeholder={`Search ${nameOf(scope)}`} spellcheck={false} value={route.value.search}
          onInput={(event) => onInput(event.currentTarget.value)} onKeyDown={onKeyDown} />
        <kbd>/</kbd>
      </label>
      <Pending />
      {host.close && <IconButton icon="folder" label="Open another game" onClick={() => host.close?.()} />}
      <IconButton icon="keys" label="Keyboard" onClick={() => help.current?.showModal()} />
      <IconButton icon={other === "dark" ? "moon" : "sun"} label="Switch theme" onClick={() => (chosenTheme.value = other)} />
      <IconButton icon="panel" label="Side panel" pressed={isShown("panel")} onClick={() => toggle("panel")} />
      <dialog ref={help} onClick={() => help.current?.close()} onKeyDown={(event) => event.stopPropagation()}>
        <h2>Keyboard</h2>
        <dl>{shortcuts.map(([keys = "", action]) => <><dt>{keys.split(" ").map((key) => <kbd>{key}</kbd>)}</dt><dd>{action}</dd></>)}</dl>
      </dialog>
    </header>
  );
}
