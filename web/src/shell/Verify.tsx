import type { JSX } from "preact";
import { marks } from "../edit/steps";
import { apiURL, getJSON } from "../lib/api";
import { useLoad } from "../lib/hooks";
import { plain, sentence } from "../lib/messages";
import { parentOf, pathBelow } from "../lib/paths";
import { Recent } from "../lib/recent";
import { linkTo, routeTo, type Route } from "../lib/route";
import { grouped, nameOf } from "../lib/words";
import { Empty, Spinner } from "./controls";
import { Icon, type IconName } from "./Icon";

type Verdict = "good" | "wrong" | "warning" | "unchecked";

interface Verification {
  path: string;
  verdict: Verdict;
  findings: { verdict: Verdict; check: string; text: string; files: string[] }[];
}

const icons: Record<Verdict, IconName> = { good: "check", wrong: "failed", warning: "failed", unchecked: "minus" };
const verdicts: Record<Verdict, string> = {
  good: "shows no fault",
  wrong: "is faulty",
  warning: "has warnings",
  unchecked: "cannot be checked in full",
};
const mostFiles = 30;

/** Checking reads the whole disc, which is worth doing only once. */
const checked = new Recent<string, Verification[]>(20);

async function verify(url: string, signal: AbortSignal): Promise<Verification[]> {
  const results = checked.get(url) ?? (await getJSON<{ verifications: Verification[] }>(url, signal)).verifications;
  checked.set(url, results);
  return results;
}

function Result({ path, verdict, findings }: Verification): JSX.Element {
  return (
    <section>
      <h2 class={verdict}>
        <Icon name={icons[verdict]} /> {nameOf(path)} {verdicts[verdict]}
      </h2>
      <ul>
        {findings.map(({ verdict, check, text, files }) => (
          <li class={verdict}>
            <span role="img" aria-label={verdict}>
              <Icon name={icons[verdict]} />
            </span>
            <b>{sentence(check)}</b>
            <p>
              {plain(text)}
              {files.slice(0, mostFiles).map((file) => (
                <a class="link" {...linkTo(routeTo(pathBelow(path, file)))}>
                  {file}
                </a>
              ))}
              {files.length > mostFiles && <small>and {grouped(files.length - mostFiles)} more</small>}
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Tells whether a file, or one that holds it, was added or replaced. */
function isNewContent(path: string): boolean {
  const mark = marks.value.get(path);
  return mark === "added" || mark === "edited" || (path.includes("/") && isNewContent(parentOf(path)));
}

/** What `trowel verify` finds. A disc is checked as it was dumped, since its edits get their checksums only when they are saved. */
export function Verify({ route }: { route: Route }): JSX.Element {
  const isNew = isNewContent(route.path);
  const url = apiURL("verify", isNew ? route : { ...route, edits: "" });
  const { value, error } = useLoad(url, (signal) => verify(url, signal));
  if (error)
    return (
      <Empty icon="failed" title="This cannot be checked">
        {error}
      </Empty>
    );
  if (!value)
    return (
      <div class="view">
        <Spinner />
        <p class="waiting">Reading all of it…</p>
      </div>
    );
  return (
    <div class="rows verify" tabIndex={0}>
      {value.map((result) => (
        <Result {...result} />
      ))}
      {!isNew && marks.value.has(route.path) && <small>This is the original, without your pending edits.</small>}
    </div>
  );
}
