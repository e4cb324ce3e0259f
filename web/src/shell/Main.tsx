import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { ChangeMenu } from "../edit/ChangeMenu";
import { Compare } from "../edit/Compare";
import { Describe } from "../edit/Describe";
import { dropsOn, takesFiles } from "../edit/drop";
import { stepAt } from "../edit/steps";
import { Strings } from "../edit/Strings";
import { isTypable, TextEditor } from "../edit/TextEditor";
import { formatOf, readingOf } from "../lib/api";
import { useKeys } from "../lib/hooks";
import { useListing } from "../lib/listing";
import { parentOf } from "../lib/paths";
import { adjust, go, placeOf, routeTo, type Route } from "../lib/route";
import type { NodeInfo } from "../lib/types";
import { grouped, nameOf } from "../lib/words";
import { Bytes } from "../views/Bytes";
import { Code } from "../views/Code";
import { Guesses } from "../views/Guesses";
import { Preview } from "../views/Preview";
import { Damage, IconButton, Select } from "./controls";
import { DownloadMenu } from "./Download";
import { Gallery } from "./Gallery";
import { lastGallery, lastOpened, selectionIn } from "./state";
import { Verify } from "./Verify";

const titles = {
  gallery: "Gallery",
  preview: "Preview",
  edit: "Edit",
  compare: "Compare",
  code: "Code",
  guesses: "Guesses",
  describe: "Description",
  strings: "Strings",
  verify: "Verify",
  hex: "Hex",
};
type View = keyof typeof titles;

/** Returns the views that suit a node, the best first. */
function viewsOf(node: NodeInfo, route: Route): View[] {
  const [first] = node.media;
  const playsAsIs = formatOf(node.format)?.copied && ["image", "sound", "movie", "model"].includes(node.kind);
  const views: View[] = [];
  if (first || playsAsIs) views.push("preview");
  if (node.container || (node.parts ?? 0) > 1) {
    const leads = first && (first.path === node.path || first.kind === "movie");
    views.splice(leads ? 1 : 0, 0, "gallery");
  }
  if (node.code) views.unshift("code");
  const reading = readingOf({ ...route, path: node.path });
  const isRaw = ["unknown", "section"].includes(node.format) && node.size > 0;
  if (isRaw || reading?.as || reading?.using) views.push("guesses", "describe");
  if (isTypable(node)) views.push("edit");
  if (stepAt(node.path, "replace")) views.push("compare");
  // A section's strings are translated with those of its program, which alone knows their room.
  if (node.code || takesFiles(node) || (isRaw && node.format !== "section")) views.push("strings");
  if (takesFiles(node) && node.kind !== "folder" && !reading?.as && !reading?.using) views.push("verify");
  if (node.kind !== "folder") views.push("hex");
  return views;
}

export function viewOf(node: NodeInfo, route: Route): View {
  const views = viewsOf(node, route);
  return views.find((view) => view === route.view) ?? views[0] ?? "gallery";
}

/** Steps through the gallery that led here, or else through the folder. */
function Stepper({ route, view }: { route: Route; view: View }): JSX.Element | null {
  const folder = useListing(placeOf(parentOf(route.path), route));
  const gallery = lastGallery.value;
  const inGallery = useMemo(() => gallery?.entries.findIndex((entry) => entry.path === route.path) ?? -1, [gallery, route.path]);
  const entries = gallery && inGallery >= 0 ? gallery.entries : folder.entries;
  const at = inGallery >= 0 ? inGallery : entries.findIndex((entry) => entry.path === route.path);
  const step = (by: number) => (): void => {
    const next = entries[at + by];
    if (next) go(routeTo(next.path, { view: route.view === "hex" ? "hex" : "" }));
  };
  const arrows = view === "preview" || view === "guesses";
  const ticked = view === "gallery" && selectionIn(route.path).size > 0; // Escape clears the ticks first
  useKeys({
    "[": step(-1),
    "]": step(1),
    ArrowLeft: arrows ? step(-1) : undefined,
    ArrowRight: arrows ? step(1) : undefined,
    Escape: ticked ? undefined : () => go(gallery && inGallery >= 0 ? gallery.route : routeTo(parentOf(route.path))),
  });
  return at < 0 || entries.length < 2 ? null : (
    <div class="stepper">
      <IconButton icon="left" label="Previous" disabled={at === 0} onClick={step(-1)} />
      <span class="status">
        {grouped(at + 1)} of {grouped(entries.length)}
      </span>
      <IconButton icon="right" label="Next" disabled={at === entries.length - 1} onClick={step(1)} />
    </div>
  );
}

/** Takes what is ticked, or else what the filters let through, or else all. */
function GalleryDownload({ node, route }: { node: NodeInfo; route: Route }): JSX.Element | null {
  const ticked = [...selectionIn(route.path).values()];
  if (ticked.length > 0) return <DownloadMenu title="Download selection" count={grouped(ticked.length)} place={route} entries={ticked} />;
  if (!route.search && !route.kind && !route.format)
    return <DownloadMenu title="Download" place={route} entries={[node]} inside={node.media} />;
  const shown = lastGallery.value?.entries ?? [];
  return shown.length === 0 ? null : <DownloadMenu title="Download shown" count={grouped(shown.length)} place={route} entries={shown} />;
}

export function Main({ node, route }: { node: NodeInfo; route: Route }): JSX.Element {
  const view = viewOf(node, route);
  const part = node.media.find((entry) => nameOf(entry.path) === route.part) ?? node.media[0];
  const choosesPart = view === "preview" && node.media.length > 1;
  useLayoutEffect(() => {
    document.title = `${nameOf(node.path)} · Trowel`;
    if (view !== "gallery") lastOpened.value = node.path;
  }, [node.path, view]);
  const asset = choosesPart && part && part.path !== node.path ? part : node;
  const replaced = stepAt(node.path, "replace");
  return (
    <div class="view page" {...dropsOn(asset.path, takesFiles(node))}>
      <div class="toolbar">
        <div class="tabs" role="tablist">
          {viewsOf(node, route).map((name) => (
            <button key={name} role="tab" value={name} aria-selected={name === view} onClick={() => go({ ...route, view: name })}>
              {titles[name]}
            </button>
          ))}
        </div>
        <div class="tools">
          {choosesPart && (
            <Select
              label={part?.kind === "movie" ? "Channel" : "Part"}
              value={nameOf(part?.path ?? "")}
              onChange={(name) => adjust({ part: name })}
              choices={node.media.map((entry) => [nameOf(entry.path), entry.label ?? nameOf(entry.path)])}
            />
          )}
          <span class="grow" />
          {node.path !== "" && <Stepper route={route} view={view} />}
          <ChangeMenu node={node} route={route} asset={asset.path} inGallery={view === "gallery"} />
          {view === "gallery" ? (
            <GalleryDownload node={node} route={route} />
          ) : (
            <DownloadMenu title="Download" place={route} entries={[asset]} inside={choosesPart ? [] : node.media} />
          )}
        </div>
      </div>
      {!["preview", "describe"].includes(view) && <Damage error={node.error} />}
      {view === "gallery" && <Gallery key={node.path} route={route} />}
      {view === "preview" && (
        <Preview key={part?.path ?? node.path} place={placeOf(part?.path ?? node.path, route)} asIs={part ? undefined : node.kind} />
      )}
      {view === "code" && <Code key={node.path} route={route} />}
      {view === "guesses" && <Guesses key={node.path} node={node} route={route} />}
      {view === "hex" && <Bytes key={node.path} node={node} route={route} />}
      {view === "edit" && <TextEditor key={node.path} route={route} />}
      {view === "compare" && replaced && <Compare key={node.path} node={node} route={route} step={replaced} />}
      {view === "strings" && <Strings key={node.path} route={route} />}
      {view === "describe" && <Describe key={node.path} route={route} />}
      {view === "verify" && <Verify key={node.path} route={route} />}
    </div>
  );
}
