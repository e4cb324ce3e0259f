import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { about, apiURL, messageOf, wholeGame } from "../lib/api";
import { plain } from "../lib/messages";
import { edits } from "../lib/workplace";
import { Icon } from "../shell/Icon";
import { fetchDownload } from "../shell/jobs";
import { WaysOut } from "./WaysOut";

interface Order {
  form: "" | "patch" | "changed";
  option: string[];
  unsigned?: boolean;
}

interface Progress {
  name?: string;
  done?: number;
  ended?: boolean;
  /** In the library's words. */
  error?: string;
  notes?: string[];
}

const whole: [Order["form"], string][] = about.loose
  ? [
      ["", "Save whole folder"],
      ["changed", "Save changed files"],
    ]
  : [["", "Save game"]];
const forms: typeof whole = [["patch", "Save patch"], ...whole];

/** Saves the game or a patch as a download, and tells how it went. */
export function Save({ disabled }: { disabled: boolean }): JSX.Element {
  const [order, setOrder] = useState<Order>();
  const [progress, setProgress] = useState<Progress>({});
  useLayoutEffect(() => setOrder(undefined), [edits.value]);
  useLayoutEffect(() => {
    setProgress({});
    if (!order) return;
    const controller = new AbortController();
    const update = (change: Progress): void => {
      if (!controller.signal.aborted) setProgress((old) => ({ ...old, ...change }));
    };
    const url = apiURL("save", wholeGame(edits.value), { form: order.form, option: order.option, ...(order.unsigned && { unsigned: "" }) });
    fetchDownload(url, { signal: controller.signal }, (line) => update(line.url ? { name: line.name } : { done: line.done })).then(
      ({ error, notes = [], problems = [] }) => update({ ended: true, error: error || problems[0], notes }),
      (error: unknown) => update({ ended: true, error: messageOf(error) }),
    );
    return () => controller.abort();
  }, [order]);

  const { name, done, ended, error, notes = [] } = progress;
  if (order && !ended) {
    return (
      <div class="saving actions">
        <span class="status grow" role="status">
          {name ? `Saving ${name}…` : order.form === "patch" ? "Making the patch…" : "Rebuilding the game…"}
        </span>
        <button class="button" onClick={() => setOrder(undefined)}>
          Cancel
        </button>
        {done === undefined ? <progress aria-label="Progress" /> : <progress aria-label="Progress" value={done} />}
      </div>
    );
  }
  return (
    <div class="saving">
      {order && error && (
        <div class="refused" role="alert">
          <p class="message">{plain(error)}</p>
          <div class="actions">
            <WaysOut message={error} set={order.option} onChoose={(option) => setOrder({ ...order, option })} />
            {error.includes("--unsigned") && (
              <button class="button primary" value="unsigned" onClick={() => setOrder({ ...order, unsigned: true })}>
                Save unsigned
              </button>
            )}
          </div>
        </div>
      )}
      {order && !error && (
        <div class="saved" role="status">
          <strong>
            <Icon name="check" /> Saved {name}
          </strong>
          {notes.length > 0 && (
            <ul class="notes">
              {notes.slice(0, 200).map((note) => (
                <li>{plain(note)}</li>
              ))}
            </ul>
          )}
        </div>
      )}
      <div class="actions">
        {forms.map(([form, title], i) => (
          <button
            class={i === forms.length - 1 && !error ? "button primary" : "button"}
            value={`save ${form}`.trim()}
            disabled={disabled}
            onClick={() => setOrder({ form, option: [] })}
          >
            {title}
          </button>
        ))}
      </div>
    </div>
  );
}
