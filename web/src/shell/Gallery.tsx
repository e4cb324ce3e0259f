import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { dropsOn, takesFiles } from "../edit/drop";
import { marks } from "../edit/steps";
import { formatOf } from "../lib/api";
import { useKeys, useSize } from "../lib/hooks";
import { useListing, type Listing } from "../lib/listing";
import { clamp } from "../lib/numbers";
import { parentOf } from "../lib/paths";
import { adjust, go, href, linkTo, placeOf, routeTo, type Route } from "../lib/route";
import type { Entry } from "../lib/types";
import { caption, counted, grouped, nameOf } from "../lib/words";
import { Damage, Empty, Name, Segments, Spinner } from "./controls";
import { Census, Chips, Menus, sift, tallyText } from "./filters";
import { Icon, iconOf } from "./Icon";
import { Matches, useMatches } from "./Matches";
import { Rows } from "./Rows";
import { lastGallery, lastOpened, selectIn, selectionIn, usePanelSection, type Selection } from "./state";
import { Thumbnail } from "./Thumbnail";

// These match gallery.css.
const gap = 14;
const margins = 34;
const captionHeight = 44;

const narrowestTile = 152;
const thumbnailHeight = (width: number): number => Math.round(width * 0.75);

interface TileProps {
  entry: Entry;
  route: Route;
  listing: Listing;
  width: number;
  cursor: boolean;
  selected: boolean;
  onSelect: (range: boolean) => void;
}

function badgeOf({ kind, facts, parts = 0, found }: Entry): string {
  const frames = kind === "image" ? Number(facts?.frames ?? 1) : 1;
  if (parts > 1) return counted(parts, "part");
  if (frames > 1) return counted(frames, "frame");
  return found ? "Found" : "";
}

function Tile({ entry, route, listing, width, cursor, selected, onSelect }: TileProps): JSX.Element {
  const link = linkTo(routeTo(entry.path));
  const badge = badgeOf(entry);
  const folder = parentOf(entry.path).slice(route.path.length).replace(/^\//, "");
  const mark = marks.value.get(entry.path);
  const height = thumbnailHeight(width);
  return (
    <div
      class="tile"
      role="gridcell"
      {...dropsOn(entry.path, takesFiles(entry))}
      data-cursor={cursor || undefined}
      aria-selected={selected}
    >
      <a
        href={link.href}
        tabIndex={-1}
        title={entry.error ?? entry.path}
        onClick={(event) => {
          if (!event.shiftKey) return link.onClick(event);
          event.preventDefault();
          onSelect(true);
        }}
      >
        <div class="thumb" data-kind={entry.kind} style={{ height: `${height}px` }}>
          {formatOf(entry.format)?.decodes ? (
            <Thumbnail
              place={placeOf(entry.path, route)}
              icon={iconOf(entry)}
              width={width}
              height={height}
              onDamage={(error) => listing.fail(entry, error)}
            />
          ) : (
            <Icon name={iconOf(entry)} />
          )}
          {entry.error ? <span class="badge failed">Failed</span> : badge && <span class="badge">{badge}</span>}
          {mark && <span class="badge edited">{mark === "added" ? "Added" : "Edited"}</span>}
          {entry.kind === "movie" && !entry.error && (
            <span class="badge corner">
              <Icon name="play" />
            </span>
          )}
        </div>
        <Name class="name" text={nameOf(entry.path)} />
        <div class="detail">
          <Name text={entry.label ?? (folder || entry.format)} />
          <span>{caption(entry)}</span>
        </div>
      </a>
      <button class="tick" tabIndex={-1} aria-label={`Select ${nameOf(entry.path)}`} onClick={(event) => onSelect(event.shiftKey)}>
        <Icon name="check" />
      </button>
    </div>
  );
}

function useEntries(route: Route): Listing {
  const scope: Record<string, string> = route.scope === "here" ? {} : { deep: "" };
  const whole = useListing(route, scope);
  const listing = useListing(route, whole.truncated && route.search ? { ...scope, search: route.search } : scope);
  useEffect(() => {
    if (!listing.done || listing.checked) return;
    const controller = new AbortController();
    const afterThumbnails = setTimeout(() => void listing.check(controller.signal), 300);
    return () => {
      clearTimeout(afterThumbnails);
      controller.abort();
    };
  }, [listing, listing.done]);
  return listing;
}

function progressOf(listing: Listing): string {
  if (!listing.done) return "reading…";
  if (listing.truncated) return `only the first ${grouped(listing.entries.length)} are listed; search or open a folder for the rest`;
  return listing.checked ? "" : "checking…";
}

export function Gallery({ route }: { route: Route }): JSX.Element {
  const listing = useEntries(route);
  const sifted = useMemo(() => sift(listing.entries, route), [listing, listing.version.value, route]);
  const { shown } = sifted;
  useLayoutEffect(() => void (lastGallery.value = { route, entries: shown }), [shown]);
  usePanelSection(useMemo(() => <Census sifted={sifted} route={route} />, [sifted]));

  const box = useRef<HTMLDivElement>(null);
  const room = useSize(box).width - margins + gap;
  const columns = Math.max(Math.floor(room / (narrowestTile + gap)), 2);
  const width = room / columns - gap;

  const [cursorPath, setCursorPath] = useState(lastOpened.peek());
  const selection = selectionIn(route.path);
  const setSelection = (chosen: Selection): void => selectIn(route.path, chosen);
  const cursor = useMemo(() => shown.findIndex((entry) => entry.path === cursorPath), [shown, cursorPath]);
  const move = (by: number) => (): void => {
    const to = cursor < 0 ? 0 : clamp(cursor + by, 0, shown.length - 1);
    setCursorPath(shown[to]?.path ?? "");
  };
  const select = (index: number, range: boolean): void => {
    const from = range && cursor >= 0 ? cursor : index;
    const chosen = new Map(selection);
    for (const entry of shown.slice(Math.min(from, index), Math.max(from, index) + 1)) {
      if (range || !chosen.delete(entry.path)) chosen.set(entry.path, entry);
    }
    setSelection(chosen);
    setCursorPath(shown[index]?.path ?? "");
  };
  const selectAll = (): void => setSelection(new Map([...selection, ...shown.map((entry) => [entry.path, entry] as const)]));
  useKeys({
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    ArrowUp: move(-columns),
    ArrowDown: move(columns),
    PageUp: move(-4 * columns),
    PageDown: move(4 * columns),
    Home: move(-Infinity),
    End: move(Infinity),
    Enter: cursor < 0 ? undefined : () => go(routeTo(cursorPath)),
    " ": cursor < 0 ? undefined : (event) => select(cursor, event.shiftKey),
    a: selectAll,
    Escape: selection.size > 0 ? () => setSelection(new Map()) : undefined,
  });

  const draw = (entry: Entry, index: number): JSX.Element => (
    <Tile
      key={entry.path}
      entry={entry}
      route={route}
      listing={listing}
      width={width}
      cursor={index === cursor}
      selected={selection.has(entry.path)}
      onSelect={(range) => select(index, range)}
    />
  );
  const found = useMatches(route);
  const progress = progressOf(listing);
  return (
    <div
      class="view gallery"
      ref={box}
      data-done={listing.checked || undefined}
      style={{ "--columns": String(columns), "--tile": `${width}px` }}
    >
      <Chips sifted={sifted} route={route} />
      <Damage error={listing.error}>
        <button class="link" onClick={() => listing.retry()}>
          Try again
        </button>
      </Damage>
      {shown.length > 0 && width > 0 ? (
        <Rows
          role="grid"
          innerRole="row"
          aria-label="Gallery"
          aria-multiselectable
          tabIndex={0}
          count={Math.ceil(shown.length / columns)}
          height={thumbnailHeight(width) + captionHeight + gap}
          reveal={Math.floor(cursor / columns)}
          memory={href(route)}
        >
          {(first, end) => shown.slice(first * columns, end * columns).map((entry, i) => draw(entry, first * columns + i))}
        </Rows>
      ) : found?.matches.length ? null : listing.done ? (
        <Empty icon="search" title={listing.entries.length > 0 ? "Nothing matches" : "There is nothing here"} />
      ) : (
        <Spinner />
      )}
      {found && <Matches found={found} route={route} />}
      <div class="bar">
        <Segments
          label="Scope"
          value={route.scope}
          choices={[
            ["", "Everything below"],
            ["here", "This folder"],
          ]}
          onChange={(scope) => adjust({ scope })}
        />
        <span class="status grow">
          {selection.size > 0 ? `${grouped(selection.size)} selected` : tallyText(sifted.total, true)}
          {progress && ` · ${progress}`}
        </span>
        <Menus sifted={sifted} route={route} />
        {selection.size > 0 && (
          <button class="button" onClick={() => setSelection(new Map())}>
            Clear
          </button>
        )}
        {shown.some((entry) => !selection.has(entry.path)) && (
          <button class="button" onClick={selectAll}>
            Select all
          </button>
        )}
      </div>
    </div>
  );
}
