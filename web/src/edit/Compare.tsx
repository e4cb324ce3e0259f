import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { apiURL, formatOf, getJSON, type Place } from "../lib/api";
import { Aside, useLoad } from "../lib/hooks";
import { go, parentOf, placeOf, type Route } from "../lib/route";
import type { Media, NodeInfo, Step } from "../lib/types";
import { byteSize } from "../lib/words";
import { steps } from "../lib/workplace";
import { Empty, Spinner } from "../shell/controls";
import { Rows } from "../shell/Rows";
import { Preview } from "../views/Preview";
import { attempt, undo } from "./actions";
import { Report } from "./Report";
import { outcomes } from "./steps";
import { isTypable } from "./TextEditor";
import { WritingOption } from "./WaysOut";

function useLines(place: Place): string[] | undefined {
  const url = apiURL("media", place);
  const { value, error } = useLoad(url, (signal) => getJSON<Media>(url, signal));
  return useMemo(() => (value?.kind === "text" ? (value.source ?? value.text).replace(/\n$/, "").split("\n") : (value ?? error) ? [] : undefined), [value, error]);
}

/** Marks the lines that the other side lacks. */
function Lines({ lines, other }: { lines?: string[]; other?: string[] }): JSX.Element {
  const differs = useMemo(() => {
    const left = new Map<string, number>();
    for (const line of other ?? []) left.set(line, (left.get(line) ?? 0) + 1);
    return (lines ?? []).map((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) ?? 0) < 0);
  }, [lines, other]);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.querySelector(".differs")?.scrollIntoView({ block: "center" }), [differs]);
  if (!lines || !other) return <Spinner />;
  const draw = (first: number, end: number): JSX.Element[] =>
    lines.slice(first, end).map((line, i) => <div class={differs[first + i] ? "line differs" : "line"} data-number={first + i + 1}>{line}</div>);
  if (lines.length <= 5000) return <div ref={box} class="rows text wraps" tabIndex={0}>{draw(0, lines.length)}</div>;
  return <Rows class="text" tabIndex={0} count={lines.length} height={20} reveal={differs.indexOf(true)}>{draw}</Rows>;
}

interface PairProps {
  sizes: (number | undefined)[];
  before: JSX.Element;
  after: JSX.Element;
}

function Pair({ sizes, before, after }: PairProps): JSX.Element {
  const side = (name: string, title: string, size: number | undefined, content: JSX.Element): JSX.Element => (
    <section class={`view ${name}`} aria-label={title}>
      <h3>{title} {size !== undefined && <small>{byteSize(size)}</small>}</h3>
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
      {options.map((option) => <WritingOption option={option} set={set} onChange={setSet} />)}
      <button class="button primary" value="rewrite" disabled={set.join() === (step.set ?? []).join()} onClick={() => void attempt([{ ...step, set }])}>Encode again</button>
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
  const lost = outcome?.changes.some(({ losses }) => losses.length > 0);
  const verdict = !outcome || outcome.error ? "" : !change ? "It comes out as it was" : lost ? "Some of it was lost" : "Nothing was lost";
  return (
    <div class="view compare">
      {node.media[0]?.kind === "text" ? <TextPair sizes={sizes} original={original} edited={edited} /> : <Pair sizes={sizes} before={side(original)} after={side(edited)} />}
      <Report outcome={outcome} />
      {tuning && <Rewriting step={step} format={node.format} />}
      <div class="bar">
        <span class="status grow">{[verdict, !step.typed && `from ${step.files?.map(({ name }) => name).join(", ")}`].filter(Boolean).join(" · ")}</span>
        {isTypable(node) && <button class="button" value="again" onClick={() => go({ ...route, view: "edit" })}>Edit again</button>}
        {tunable && <button class="button" value="options" aria-expanded={tuning} onClick={() => setTuning(!tuning)}>Options</button>}
        <button class="button" value="undo" onClick={() => void undo(step)}>Undo</button>
      </div>
    </div>
  );
}
