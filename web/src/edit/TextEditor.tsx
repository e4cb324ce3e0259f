import type { JSX } from "preact";
import { apiURL, formatOf, getJSON } from "../lib/api";
import { keptFile } from "../lib/files";
import { useLoad } from "../lib/hooks";
import type { Route } from "../lib/route";
import type { Media, NodeInfo } from "../lib/types";
import { nameOf } from "../lib/words";
import { jot, jotting } from "../lib/workplace";
import { Damage, Empty, Spinner } from "../shell/controls";
import { retype } from "./actions";
import { CodeArea } from "./CodeArea";
import { stepAt } from "./steps";

export function isTypable(node: NodeInfo): boolean {
  return node.media.length === 1 && node.media[0]?.kind === "text" && Boolean(formatOf(node.format)?.edits);
}

interface Start {
  text: string;
  isScript: boolean;
  damage: string;
}

/** A script goes on from what was typed last, as compiling it has dropped its comments and names. */
async function startOf(route: Route, signal: AbortSignal): Promise<Start> {
  const media = await getJSON<Media>(apiURL("media", route), signal);
  if (media.kind !== "text") throw new Error(media.error || "It holds no text.");
  if (media.truncated) throw new Error("It is too long for the page. Download it, and drop it back when you have edited it.");
  const step = media.source ? stepAt(route.path, "replace") : undefined;
  const typed = step?.typed ? await keptFile(step.files?.[0]?.id ?? "").catch(() => undefined) : undefined;
  return { text: (await typed?.text()) ?? media.source ?? media.text, isScript: Boolean(media.source), damage: media.error };
}

export function TextEditor({ route }: { route: Route }): JSX.Element {
  const { value: start, error } = useLoad(apiURL("media", route), (signal) => startOf(route, signal));
  if (!start)
    return error ? (
      <Empty icon="failed" title="This cannot be edited here">
        {error}
      </Empty>
    ) : (
      <Spinner />
    );
  const draft = `text ${route.path}`;
  const text = jotting(draft) ?? start.text;
  const changed = text !== start.text;
  const apply = (): void => {
    // The byte-order mark has even plain ASCII encoded like the original, with its line ends, and not put in as it is.
    const file = start.isScript ? new File([text], `${nameOf(route.path)}.bos`) : new File(["\uFEFF", text], `${nameOf(route.path)}.txt`);
    if (changed) void retype(route.path, file, () => jotting(draft) === text && jot(draft));
  };
  return (
    <div class="view">
      <Damage error={start.damage} />
      <CodeArea
        label="Text"
        text={text}
        wraps={!start.isScript}
        onInput={(to) => jot(draft, to === start.text ? undefined : to)}
        onApply={apply}
      />
      <div class="bar">
        <span class="status grow">
          {changed ? "Not in the game yet" : start.isScript ? "It is compiled when you apply it" : "Type to change it"}
        </span>
        {changed && (
          <button class="button" value="discard" onClick={() => jot(draft)}>
            Discard
          </button>
        )}
        <button class="button primary" value="apply" title="Ctrl+Enter" disabled={!changed} onClick={apply}>
          Apply
        </button>
      </div>
    </div>
  );
}
