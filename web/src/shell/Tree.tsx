import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { dropsOn, takesFiles } from "../edit/drop";
import { marks } from "../edit/steps";
import { about } from "../lib/api";
import { dispatchKey } from "../lib/hooks";
import { listingOf, type Listing } from "../lib/listing";
import { sentence } from "../lib/messages";
import { isWithin, parentOf } from "../lib/paths";
import { Recent } from "../lib/recent";
import { go, linkTo, placeOf, route, routeTo } from "../lib/route";
import type { Entry } from "../lib/types";
import { nameOf } from "../lib/words";
import { Name } from "./controls";
import { Icon, iconOf } from "./Icon";
import { Rows } from "./Rows";

interface Row {
  entry: Entry;
  depth: number;
  branches: boolean;
  open: boolean;
}

const root: Entry = { path: "", size: 0, format: "", kind: about.folder ? "folder" : "archive", container: true };

/** The last whole listing of each path, which stands in while the next loads, so that the tree does not blink at each edit. */
const settled = new Recent<string, Entry[]>(500);

function entriesOf(path: string, listing: Listing): Entry[] {
  void listing.version.value;
  if (listing.done) settled.set(path, listing.entries);
  return settled.get(path) ?? listing.entries;
}

function flatten(opened: ReadonlySet<string>): { rows: Row[]; listings: Listing[] } {
  const [rows, listings]: [Row[], Listing[]] = [[], []];
  const current = route.value.path;
  const add = (entry: Entry, depth: number): void => {
    const holdsCurrent = entry.path !== current && isWithin(current, entry.path);
    const branches = Boolean(entry.container) || Boolean(entry.parts) || holdsCurrent;
    const open = branches && opened.has(entry.path);
    rows.push({ entry, depth, branches, open });
    if (!open) return;
    const listing = listingOf(placeOf(entry.path));
    listings.push(listing);
    for (const child of entriesOf(entry.path, listing)) add(child, depth + 1);
  };
  add(root, 0);
  return { rows, listings };
}

/** `onChoose` is told of a click or Enter, and not of a move by the arrows. */
export function Tree({ onChoose }: { onChoose: () => void }): JSX.Element {
  const current = route.value.path;
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set([""]));
  useLayoutEffect(() => {
    const all = new Set(opened);
    for (let path = parentOf(current); path; path = parentOf(path)) all.add(path);
    if (all.size > opened.size) setOpened(all);
  }, [current]);

  const { rows, listings } = flatten(opened);
  useEffect(() => {
    const held = listings.map((listing) => listing.hold());
    return () => held.forEach((release) => release());
  });

  const setOpen = (path: string, open: boolean): void => {
    const all = new Set(opened);
    if (open) all.add(path);
    else all.delete(path);
    setOpened(all);
  };
  const at = rows.findIndex((row) => row.entry.path === current);
  const visit = (index: number): void => {
    const row = rows[index];
    if (row) go(routeTo(row.entry.path));
  };
  const onKeyDown = (event: KeyboardEvent): void =>
    dispatchKey(event, {
      ArrowDown: () => visit(at + 1),
      ArrowUp: () => visit(at - 1),
      Enter: onChoose,
      Home: () => visit(0),
      End: () => visit(rows.length - 1),
      ArrowRight: () => (rows[at]?.open ? visit(at + 1) : setOpen(current, true)),
      ArrowLeft: () => (rows[at]?.open ? setOpen(current, false) : go(routeTo(parentOf(current)))),
    });

  const draw = ({ entry, depth, branches, open }: Row): JSX.Element => {
    const mark = marks.value.get(entry.path);
    const link = linkTo(routeTo(entry.path));
    return (
      <div
        key={entry.path}
        class="row"
        role="treeitem"
        aria-level={depth + 1}
        aria-selected={entry.path === current}
        aria-expanded={branches ? open : undefined}
        style={{ "--depth": String(depth) }}
        {...dropsOn(entry.path, takesFiles(entry))}
      >
        <span class="twisty" onClick={() => setOpen(entry.path, !open)}>
          {branches && <Icon name="right" />}
        </span>
        <a
          href={link.href}
          tabIndex={-1}
          title={entry.label ?? nameOf(entry.path)}
          onClick={(event) => {
            link.onClick(event);
            if (branches) setOpen(entry.path, true);
            event.currentTarget.closest<HTMLElement>("[role=tree]")?.focus();
            onChoose();
          }}
        >
          <Icon name={iconOf(entry)} />
          <Name text={nameOf(entry.path)} />
          {entry.label && <small>{entry.label}</small>}
          {mark && <i class="mark" role="img" data-mark={mark} title={sentence(mark)} aria-label={mark} />}
        </a>
      </div>
    );
  };
  return (
    <Rows class="tree" role="tree" aria-label="Files" tabIndex={0} count={rows.length} height={28} reveal={at} onKeyDown={onKeyDown}>
      {(first, end) => rows.slice(first, end).map(draw)}
    </Rows>
  );
}
