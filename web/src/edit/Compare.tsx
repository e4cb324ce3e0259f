import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { apiURL, formatOf, getJSON, type Place } from "../lib/api";
import { Aside, useLoad } from "../lib/hooks";
import { parentOf } from "../lib/paths";
import { go, placeOf, type Route } from "../lib/route";
import type { Change, Media, NodeInfo, Outcome, Step } from "../lib/types";
import { byteSize, joined } from "../lib/words";
import { steps } from "../lib/workplace";
import { Empty, Spinner } from "../shell/controls";
import { Preview } from "../views/Preview";
import { linesOf, NumberedLines } from "../views/Text";
import { attempt, undo } from "./actions";
import { Report } from "./Report";
import { outcomes } from "./steps";
import { isTypable } from "./TextEditor";
import { WritingOption } from "./WaysOut";

/** Returns the media at a place, which is of the kind "other" if there is none. */
function useMedia(place: Place, wanted = true): Media | undefined {
  const url = wanted ? apiURL("media", place) : "";
  const { value, error } = useLoad(url, async (signal) => (url ? getJSON<Media>(url, signal) : undefined));
  return error ? { kind: "other", error, warnings: [] } : value;
}

function useLines(place: Place): string[] | undefined {
  const media = useMedia(place);
  return useMemo(() => media && (media.kind === "text" ? linesOf(media.source ?? media.text) : []), [media]);
}

/** Tells for each line whether the other side lacks it, or has it less often. */
function missingFrom(other: string[], lines: string[]): boolean[] {
  const unmatched = new Map<string, number>();
  for (const line of other) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  return lines.map((line) => {
    const left = unmatched.get(line) ?? 0;
    unmatched.set(line, left - 1);
    return left <= 0;
  });
}

function Lines({ lines, other }: { lines?: string[]; other?: string[] }): JSX.Element {
  const differs = useMemo(() => missingFrom(other ?? [], lines ?? []), [lines, other]);
  if (!lines || !other) return <Spinner />;
  return <NumberedLines lines={lines} reveal={differs.indexOf(true)} markOf={(i) => (differs[i] ? { class: "line differs" } : {})} />;
}

function pixelsOf(media?: Media): string | undefined {
  const size = media?.kind === "image" ? media.bounds : media?.kind === "movie" ? media : undefined;
  return size && `${size.width} × ${size.height}`;
}

/** Remarks on a picture or a movie of another size, which the two sides hide, as each is zoomed to fit. */
function useResizing(node: NodeInfo, original: Place, edited: Place): string | undefined {
  const hasPixels = ["image", "movie"].includes(node.media[0]?.kind ?? "");
  const before = pixelsOf(useMedia(original, hasPixels));
  const after = pixelsOf(useMedia(edited, hasPixels));
  return before && after && before !== after ? `It is now ${after} pixels, and was ${before}` : undefined;
}

function verdictOf(outcome: Outcome | undefined, change: Change | undefined): string {
  if (!outcome || outcome.error) return "";
  if (!change) return "It comes out as it was";
  return outcome.changes.some(({ losses }) => losses.length > 0) ? "Some of it was lost" : "Nothing was lost";
}

interface PairProps {
  sizes: (number | undefined)[];
  before: JSX.Element;
  after: JSX.Element;
}

function Pair({ sizes, before, after }: PairProps): JSX.Element {
  const side = (name: string, title: string, size: number | undefined, content: JSX.Element): JSX.Element => (
    <section class={`view ${name}`} aria-label={title}>
      <h3>
        {title} {size !== undefined && <small>{byteSize(size)}</small>}
      </h3>
      {content}
    </section>
  );
  return (
    <div class="pair">
      <Aside.Provider value={true}>{side("before", "Original", sizes[0], before)}</Aside.Provider>
      {side("after", "In the game", sizes[1], after)}
    </div>
  );
}

function TextPair({ sizes, original, edited }: { sizes: PairProps["sizes"]; original: Place; edited: Place }): JSX.Element {
  const [before, after] = [useLines(original), useLines(edited)];
  return <Pair sizes={sizes} before={<Lines lines={before} other={after} />} after={<Lines lines={after} other={before} />} />;
}

function Rewriting({ step, format }: { step: Step; format: string }): JSX.Element {
  const [set, setSet] = useState(step.set ?? []);
  const options = formatOf(format)?.options?.filter((option) => option.for_writing) ?? [];
  return (
    <div class="rewriting">
      {options.map((option) => (
        <WritingOption option={option} set={set} onChange={setSet} />
      ))}
      <button
        class="button primary"
        value="rewrite"
        disabled={set.join() === (step.set ?? []).join()}
        onClick={() => void attempt([{ ...step, set }])}
      >
        Encode again
      </button>
    </div>
  );
}

/** An edited asset as the game will have it, beside the original. */
export function Compare({ node, route, step }: { node: NodeInfo; route: Route; step: Step }): JSX.Element {
  const [tuning, setTuning] = useState(false);
  const outcome = outcomes.value[steps.value.indexOf(step)];
  const change = outcome?.changes.find(({ path }) => path === (node.part ? parentOf(node.path) : node.path));
  const edited = placeOf(node.path, route);
  const original = { ...edited, edits: "" };
  const sizes = node.part ? [] : [change?.old_size, change?.size];
  const format = formatOf(node.format);
  const tunable = !step.raw && format?.options?.some((option) => option.for_writing);
  const asIs = node.media.length === 0 && format?.copied ? node.kind : undefined;
  const side = (place: Place): JSX.Element =>
    node.media.length > 0 || asIs ? <Preview place={place} asIs={asIs} bare /> : <Empty icon="other" title="It has nothing to show" />;
  const resizing = useResizing(node, original, edited);
  const origin = !step.typed && `from ${step.files?.map(({ name }) => name).join(", ")}`;
  return (
    <div class="view compare">
      {node.media[0]?.kind === "text" ? (
        <TextPair sizes={sizes} original={original} edited={edited} />
      ) : (
        <Pair sizes={sizes} before={side(original)} after={side(edited)} />
      )}
      <Report outcome={outcome} resizing={resizing} />
      {tuning && <Rewriting step={step} format={node.format} />}
      <div class="bar">
        <span class="status grow">{joined(" · ", verdictOf(outcome, change), origin)}</span>
        {isTypable(node) && (
          <button class="button" value="again" onClick={() => go({ ...route, view: "edit" })}>
            Edit again
          </button>
        )}
        {tunable && (
          <button class="button" value="options" aria-expanded={tuning} onClick={() => setTuning(!tuning)}>
            Options
          </button>
        )}
        <button class="button" value="undo" onClick={() => void undo(step)}>
          Undo
        </button>
      </div>
    </div>
  );
}
