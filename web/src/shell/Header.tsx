import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Pending } from "../edit/Pending";
import { useKeys } from "../lib/hooks";
import { host } from "../lib/host";
import { isWithin } from "../lib/paths";
import { adjust, go, linkTo, route, routeTo } from "../lib/route";
import { nameOf } from "../lib/words";
import { IconButton } from "./controls";
import { Icon } from "./Icon";
import { isShown, switchTheme, theme, toggle } from "./layout";
import { lastGallery } from "./state";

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

/** Returns the path of the gallery that led to a file, or else that of the whole game. */
function galleryAround(path: string): string {
  const last = lastGallery.value?.route.path ?? "";
  return isWithin(path, last) ? last : "";
}

export function Header({ inGallery }: { inGallery: boolean }): JSX.Element {
  const search = useRef<HTMLInputElement>(null);
  const help = useRef<HTMLDialogElement>(null);
  useKeys({ "/": () => search.current?.select(), "?": () => help.current?.showModal() });
  useKeys({ t: () => toggle("tree"), i: () => toggle("panel") }, true);
  const scope = inGallery ? route.value.path : galleryAround(route.value.path);
  const onInput = (text: string): void => {
    if (inGallery || route.value.search) adjust({ search: text });
    else go(routeTo(scope, { view: "gallery", search: text }));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") adjust({ search: "" });
    if (["Escape", "Enter", "ArrowDown"].includes(event.key)) search.current?.blur();
  };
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
        <input
          ref={search}
          aria-label="Search"
          placeholder={`Search ${nameOf(scope)}`}
          spellcheck={false}
          value={route.value.search}
          onInput={(event) => onInput(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <kbd>/</kbd>
      </label>
      <Pending />
      {host.close && <IconButton icon="folder" label="Open another game" onClick={() => host.close?.()} />}
      <IconButton icon="keys" label="Keyboard" onClick={() => help.current?.showModal()} />
      <IconButton icon={theme.value === "dark" ? "sun" : "moon"} label="Switch theme" onClick={switchTheme} />
      <IconButton icon="panel" label="Side panel" pressed={isShown("panel")} onClick={() => toggle("panel")} />
      <dialog ref={help} onClick={() => help.current?.close()} onKeyDown={(event) => event.stopPropagation()}>
        <h2>Keyboard</h2>
        <dl>
          {shortcuts.map(([keys = "", action]) => (
            <>
              <dt>
                {keys.split(" ").map((key) => (
                  <kbd>{key}</kbd>
                ))}
              </dt>
              <dd>{action}</dd>
            </>
          ))}
        </dl>
      </dialog>
    </header>
  );
}
