import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { apiURL, getJSON } from "../lib/api";
import { dispatchKey, indexAt, useLoad } from "../lib/hooks";
import { adjust, type Route } from "../lib/route";
import type { Field, NodeInfo } from "../lib/types";
import { counted, hex } from "../lib/words";
import { Damage, Name } from "../shell/controls";
import { Icon } from "../shell/Icon";
import { Rows } from "../shell/Rows";
import { Hex } from "./Hex";

interface Item extends Field {
  parent?: Item;
  depth: number;
  /** Its offset counts in the file, and not in other bytes that stand for it. */
  inFile: boolean;
}

/** Lists the fields with each group before its members. */
function flatten(fields: Field[], parent?: Item, items: Item[] = []): Item[] {
  for (const field of fields) {
    const item = { ...field, parent, depth: parent ? parent.depth + 1 : 0, inFile: !parent || (parent.inFile && !parent.detached) };
    items.push(item);
    flatten(field.children ?? [], item, items);
  }
  return items;
}

/** Returns a search for the innermost field that holds a byte, and its rank among such fields. */
function finderOf(items: Item[]): (offset: number) => [Item, number] | undefined {
  const leaves = items.filter((item) => item.inFile && !item.detached && !item.children && item.size > 0).sort((a, b) => a.offset - b.offset || b.size - a.size);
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

function Fields({ items, chosen, onChoose }: { items: Item[]; chosen?: Item; onChoose: (item: Item) => void }): JSX.Element {
  const [opened, setOpened] = useState<ReadonlySet<Item>>(() => new Set(items.length < 200 ? items : items.filter((item) => item.children).slice(0, 1)));
  useLayoutEffect(() => {
    const all = new Set(opened);
    for (let above = chosen?.parent; above; above = above.parent) all.add(above);
    if (all.size > opened.size) setOpened(all);
  }, [chosen]);
  const setOpen = (item: Item, open: boolean): void => setOpened(new Set(open ? [...opened, item] : [...opened].filter((other) => other !== item)));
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
    dispatchKey(event, { ArrowDown: move(1), ArrowUp: move(-1), ArrowRight: () => chosen && setOpen(chosen, true), ArrowLeft: () => chosen && setOpen(chosen, false) });
  const draw = (item: Item): JSX.Element => (
    <div class={item.gap ? "row gap" : "row"} role="treeitem" aria-selected={item === chosen} aria-expanded={item.children && opened.has(item)}
      style={{ "--depth": String(item.depth) }} title={tooltipOf(item)} onClick={() => onChoose(item)}>
      <span class="twisty" onClick={() => setOpen(item, !opened.has(item))}>{item.children && <Icon name="right" />}</span>
      <Name class="field" text={item.name} />
      {item.value === undefined ? <small>{counted(item.size, "byte")}</small> : <code>{item.value}</code>}
    </div>
  );
  return (
    <Rows class="tree fields" role="tree" aria-label="Fields" tabIndex={0} count={rows.length} height={24} reveal={at} onKeyDown={onKeyDown}>
      {(first, end) => rows.slice(first, end).map(draw)}
    </Rows>
  );
}

/** The hex view, and beside it the fields that the parser read. A choice in either shows in the other. */
export function Bytes({ node, route }: { node: NodeInfo; route: Route }): JSX.Element {
  const cursor = route.offset && Number(route.offset) < node.size ? Number(route.offset) : -1;
  const url = apiURL("fields", route);
  const parsed = node.format !== "unknown";
  const { value, error } = useLoad(url, async (signal) => (parsed ? getJSON<{ fields: Field[]; error: string }>(url, signal) : undefined));
  const items = useMemo(() => flatten(value?.fields ?? []), [value]);
  const find = useMemo(() => finderOf(items), [items]);
  const [picked, setPicked] = useState<Item>();
  const chosen = picked && items.includes(picked) && (!picked.inFile || picked.offset === cursor || picked.size === 0) ? picked : find(cursor)?.[0];
  const choose = (item: Item): void => {
    setPicked(item);
    if (item.inFile) adjust({ offset: String(item.offset) });
  };
  const onCursor = (offset: number): void => {
    setPicked(undefined);
    adjust({ offset: String(offset) });
  };
  const tintAt = (offset: number): number => {
    const [item, rank = -1] = find(offset) ?? [];
    return item?.value === undefined ? -1 : rank;
  };
  return (
    <>
      <Damage error={node.error ? "" : (error ?? value?.error)} />
      <div class="split">
        {items.some((item) => !item.gap) && <div class="list"><Fields key={url} items={items} chosen={chosen} onChoose={choose} /></div>}
        <Hex url={apiURL("raw", route)} size={node.size} cursor={cursor} onCursor={onCursor} marked={chosen?.inFile ? chosen : undefined} tintAt={tintAt} />
      </div>
    </>
  );
}
