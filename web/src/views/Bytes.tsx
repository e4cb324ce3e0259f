import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { apiURL, getJSON } from "../lib/api";
import { dispatchKey, useLoad } from "../lib/hooks";
import { indexAt } from "../lib/numbers";
import { adjust, type Route } from "../lib/route";
import type { Field, NodeInfo } from "../lib/types";
import { counted, hex } from "../lib/words";
import { Damage, Name, Segments } from "../shell/controls";
import { Icon } from "../shell/Icon";
import { Rows } from "../shell/Rows";
import { Hex } from "./Hex";

interface Item extends Field {
  parent?: Item;
  depth: number;
  /** The bytes in which its offset counts: 0 for the file, and N for those of the Nth detached field. */
  space: number;
}

/** Lists the fields with each group before its members. */
function flatten(top: Field[]): Item[] {
  const items: Item[] = [];
  let spaces = 0;
  const add = (field: Field, parent?: Item): void => {
    const item = { ...field, parent, depth: parent ? parent.depth + 1 : 0, space: field.detached ? ++spaces : (parent?.space ?? 0) };
    items.push(item);
    for (const child of field.children ?? []) add(child, item);
  };
  for (const field of top) add(field);
  return items;
}

/** Returns a search for the innermost field that holds a byte, and its rank among such fields. */
function finderOf(items: Item[], space: number): (offset: number) => [Item, number] | undefined {
  const leaves = items.filter((item) => item.space === space && !item.children && item.size > 0);
  leaves.sort((a, b) => a.offset - b.offset || b.size - a.size);
  const starts = leaves.map((item) => item.offset);
  return (offset) => {
    // Fields may overlap, so the one that starts last need not reach this far.
    for (let at = indexAt(starts, offset), tries = 0; at >= 0 && tries < 16; at--, tries++) {
      const item = leaves[at];
      if (item && item.offset <= offset && offset < item.offset + item.size) return [item, at];
    }
    return undefined;
  };
}

function tooltipOf({ name, value, size, offset }: Field): string {
  const inHex = value && /^\d\d+$/.test(value) ? ` (0x${BigInt(value).toString(16).toUpperCase()})` : "";
  return `${name}${value === undefined ? "" : `: ${value}`}${inHex}\n${counted(size, "byte")} at 0x${hex(offset)}`;
}

/** A short tree starts wholly open, and a long one with only its first group. */
function openAtFirst(items: Item[]): Item[] {
  return items.length < 200 ? items : items.filter((item) => item.children).slice(0, 1);
}

function Fields({ items, chosen, onChoose }: { items: Item[]; chosen?: Item; onChoose: (item: Item) => void }): JSX.Element {
  const [opened, setOpened] = useState<ReadonlySet<Item>>(() => new Set(openAtFirst(items)));
  useLayoutEffect(() => {
    const all = new Set(opened);
    for (let above = chosen?.parent; above; above = above.parent) all.add(above);
    if (all.size > opened.size) setOpened(all);
  }, [chosen]);
  const setOpen = (item: Item, open: boolean): void =>
    setOpened(new Set(open ? [...opened, item] : [...opened].filter((other) => other !== item)));
  const rows = useMemo(() => {
    const shows = ({ parent }: Item): boolean => !parent || (opened.has(parent) && shows(parent));
    return items.filter(shows);
  }, [items, opened]);
  const at = chosen ? rows.indexOf(chosen) : -1;
  const move = (by: number) => (): void => {
    const next = rows[at + by];
    if (next) onChoose(next);
  };
  const onKeyDown = (event: KeyboardEvent): void =>
    dispatchKey(event, {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      ArrowRight: () => chosen && setOpen(chosen, true),
      ArrowLeft: () => chosen && setOpen(chosen, false),
    });
  const draw = (item: Item): JSX.Element => (
    <div
      class={item.gap ? "row gap" : "row"}
      role="treeitem"
      aria-selected={item === chosen}
      aria-expanded={item.children && opened.has(item)}
      style={{ "--depth": String(item.depth) }}
      title={tooltipOf(item)}
      onClick={() => onChoose(item)}
    >
      <span class="twisty" onClick={() => setOpen(item, !opened.has(item))}>
        {item.children && <Icon name="right" />}
      </span>
      <Name class="field" text={item.name} />
      {item.value === undefined ? <small>{counted(item.size, "byte")}</small> : <code>{item.value}</code>}
    </div>
  );
  return (
    <Rows
      class="tree fields"
      role="tree"
      aria-label="Fields"
      tabIndex={0}
      count={rows.length}
      height={24}
      reveal={at}
      onKeyDown={onKeyDown}
    >
      {(first, end) => rows.slice(first, end).map(draw)}
    </Rows>
  );
}

/** An address's offset is OFFSET in the file or SPACE:OFFSET, where the offset may be left out. */
function positionOf(text: string, usualSpace: number): { space: number; offset: number } {
  const [, space = "0", offset] = /^(?:(\d+):)?(\d*)$/.exec(text) ?? [];
  return { space: text ? Number(space) : usualSpace, offset: offset ? Number(offset) : -1 };
}

/** The hex view, and beside it the fields that the parser read. A choice in either shows in the other. */
export function Bytes({ node, route }: { node: NodeInfo; route: Route }): JSX.Element {
  const url = apiURL("fields", route);
  const parsed = node.format !== "unknown";
  const { value, error } = useLoad(url, async (signal) => (parsed ? getJSON<{ fields: Field[]; error: string }>(url, signal) : undefined));
  const items = useMemo(() => flatten(value?.fields ?? []), [value]);
  const detached = useMemo(() => items.filter((item) => item.detached), [items]);
  const usualSpace = useMemo(() => items.find((item) => !item.gap)?.space ?? 0, [items]);

  const position = positionOf(route.offset, usualSpace);
  const decoded = detached[position.space - 1];
  const [space, size] = decoded ? [position.space, decoded.size] : [0, node.size];
  const cursor = space === position.space && position.offset < size ? position.offset : -1;
  const find = useMemo(() => finderOf(items, space), [items, space]);
  const [picked, setPicked] = useState<Item>();
  const [visit, setVisit] = useState(0);
  const holds = picked && items.includes(picked) && picked.space === space && (picked.offset === cursor || picked.size === 0);
  const chosen = holds ? picked : find(cursor)?.[0];
  const goTo = (within: number, offset: number, item?: Item): void => {
    setPicked(item);
    setVisit(visit + 1);
    adjust({ offset: within > 0 ? `${within}:${offset}` : String(offset) });
  };
  const tintAt = (offset: number): number => {
    const [item, rank = -1] = find(offset) ?? [];
    return item?.value === undefined ? -1 : rank;
  };
  const bytesURL = decoded ? apiURL("decoded", route, { number: space }) : apiURL("raw", route);
  return (
    <>
      <Damage error={node.error ? "" : (error ?? value?.error)} />
      <div class="split">
        {items.some((item) => !item.gap) && (
          <div class="list">
            <Fields key={url} items={items} chosen={chosen} onChoose={(item) => goTo(item.space, item.offset, item)} />
          </div>
        )}
        <Hex
          key={space}
          url={bytesURL}
          size={size}
          cursor={cursor}
          visit={visit}
          onCursor={(offset) => goTo(space, offset)}
          marked={chosen}
          tintAt={tintAt}
        >
          {detached.length > 0 && (
            <Segments
              label="Bytes"
              value={String(space)}
              choices={[
                ["0", "File"],
                [String(space || 1), "Decoded"],
              ]}
              onChange={(to) => adjust({ offset: `${to}:` })}
            />
          )}
        </Hex>
      </div>
    </>
  );
}
