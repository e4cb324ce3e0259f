import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { apiURL, messageOf, readLines, request } from "../lib/api";
import { Recent } from "../lib/recent";
import { linkTo, routeTo, type Route } from "../lib/route";
import { counted, grouped, hex, nameOf } from "../lib/words";
import { Name } from "./controls";
import { Rows } from "./Rows";

interface Match {
  path: string;
  line: number;
  offset: number;
  text: string;
}

interface End {
  end: true;
  truncated: boolean;
  problems: string[];
}

export interface Found {
  matches: Match[];
  end?: End;
}

const fewestLetters = 3;
const isHex = (search: string): boolean => /^([\da-f?]{2} )+[\da-f?]{2}$/i.test(search);
const searched = new Recent<string, Found>(20);

async function search(url: string, signal: AbortSignal, show: (found: Found) => void): Promise<void> {
  let found: Found = { matches: [] };
  for await (const lines of readLines<Match | End>(await request(url, { signal }))) {
    found = { matches: [...found.matches, ...lines.filter((line) => "path" in line)], end: lines.find((line) => "end" in line) };
    show(found);
  }
  if (!found.end) throw new Error("The search broke off.");
  searched.set(url, found);
}

/** Searches the contents of all that a gallery holds, once the typing has paused. A short search gives nothing. */
export function useMatches(route: Route): Found | undefined {
  const text = route.search.trim();
  const wanted = text.length >= fewestLetters || (text !== "" && /[^ -\u2E7F]/.test(text)); // one ideograph is a word
  const url = wanted ? apiURL("search", route, { [isHex(text) ? "hex" : "text"]: text }) : "";
  const [state, setState] = useState<{ url: string; found: Found }>();
  useLayoutEffect(() => {
    if (!url || searched.get(url)) return;
    const controller = new AbortController();
    const show = (found: Found): void => {
      if (!controller.signal.aborted) setState({ url, found });
    };
    const fail = (error: unknown): void => show({ matches: [], end: { end: true, truncated: false, problems: [messageOf(error)] } });
    const pause = setTimeout(() => void search(url, controller.signal, show).catch(fail), 350);
    return () => {
      clearTimeout(pause);
      controller.abort();
    };
  }, [url]);
  return url ? (searched.get(url) ?? (state?.url === url ? state.found : { matches: [] })) : undefined;
}

function Excerpt({ text, sought }: { text: string; sought: string }): JSX.Element {
  const at = text.toLowerCase().indexOf(sought.toLowerCase());
  if (at < 0) return <code>{text}</code>;
  return (
    <code>
      {at > 24 && "…"}
      {text.slice(Math.max(at - 24, 0), at)}
      <mark>{text.slice(at, at + sought.length)}</mark>
      {text.slice(at + sought.length)}
    </code>
  );
}

export function Matches({ found: { matches, end }, route }: { found: Found; route: Route }): JSX.Element {
  const count = end?.truncated ? `the first ${grouped(matches.length)}` : end ? grouped(matches.length) : "searching…";
  const draw = ({ path, line, offset, text }: Match): JSX.Element => (
    <a class="row" title={path} {...linkTo(routeTo(path, line > 0 ? { line: String(line) } : { view: "hex", offset: String(offset) }))}>
      <Name text={path.slice(route.path.length).replace(/^\//, "") || nameOf(path)} />
      <small>{line > 0 ? `line ${line}` : `0x${hex(offset)}`}</small>
      <Excerpt text={text} sought={route.search.trim()} />
    </a>
  );
  return (
    <section class="matches" aria-label="In contents" aria-busy={!end} style={{ "--count": String(matches.length) }}>
      <h3>
        In contents <small>{count}</small>
      </h3>
      {end?.problems[0] && (
        <small title={end.problems.slice(0, 20).join("\n")}>
          {counted(end.problems.length, "file")} could not be searched whole: {end.problems[0]}
        </small>
      )}
      {matches.length > 0 && (
        <Rows count={matches.length} height={28}>
          {(first, last) => matches.slice(first, last).map(draw)}
        </Rows>
      )}
    </section>
  );
}
