import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useKeys } from "../lib/hooks";
import { plain } from "../lib/messages";
import { parentOf } from "../lib/paths";
import { linkTo, placeOf, routeTo } from "../lib/route";
import type { GameString, Outcome, Step } from "../lib/types";
import { counted, grouped, nameOf } from "../lib/words";
import { jottingsOf, steps } from "../lib/workplace";
import { Empty, IconButton, Name } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Icon } from "../shell/Icon";
import { Thumbnail } from "../shell/Thumbnail";
import { notice, tell, undo } from "./actions";
import { Notice } from "./Feedback";
import { Report } from "./Report";
import { Save } from "./Save";
import { countOf, isOverridden, outcomes, subjectOf } from "./steps";
import { spelled, translate } from "./translations";

function summaryOf(step: Step): string {
  if (isOverridden(step, steps.value)) return "A later edit takes its place";
  if (step.action === "translate") return `${counted(step.strings?.length ?? 0, "string")} translated`;
  if (step.action !== "replace") return step.action === "add" ? "Added" : "Removed";
  return step.typed ? "Edited in the page" : `Replaced by ${step.files?.map(({ name }) => name).join(", ")}`;
}

/** Past this many, a file's strings are undone where they are translated. */
const mostStrings = 50;

async function undoString(step: Step, string: GameString): Promise<void> {
  const refusal = await translate(step.path, string, "");
  if (refusal) return tell(plain(refusal));
  const redo = async (): Promise<void> => {
    const refused = await translate(step.path, string, string.translation);
    tell(plain(refused) || "The translation is back");
  };
  tell("Undid the translation", ["Redo", redo]);
}

const icons = { replace: "text", add: "text", remove: "minus", translate: "code" } as const;

function Edit({ step, outcome, onLeave }: { step: Step; outcome?: Outcome; onLeave: () => void }): JSX.Element {
  const path = subjectOf(step);
  const target =
    step.action === "remove" ? routeTo(parentOf(path)) : routeTo(path, { view: step.action === "translate" ? "strings" : "compare" });
  const isInGame = outcome && !outcome.error && !isOverridden(step, steps.value);
  const pictured = isInGame && step.files && !step.typed;
  const strings = step.strings ?? [];
  return (
    <li class="edit" data-action={step.action}>
      <span class="thumb">
        {pictured ? <Thumbnail place={placeOf(path)} icon="other" width={44} height={44} /> : <Icon name={icons[step.action]} />}
      </span>
      <a {...linkTo(target, onLeave)}>
        <Name text={path || nameOf(path)} />
        <small>{summaryOf(step)}</small>
      </a>
      <IconButton icon="undo" label={`Undo ${nameOf(path)}`} onClick={() => void undo(step)} />
      <Report outcome={outcome} brief />
      {strings.slice(0, mostStrings).map((string) => (
        <div class="translated">
          <code>
            <del>{spelled(string.text)}</del> <ins>{spelled(string.translation, string.text)}</ins>
          </code>
          <IconButton icon="undo" label={`Undo ${spelled(string.text)}`} onClick={() => void undoString(step, string)} />
        </div>
      ))}
      {strings.length > mostStrings && (
        <a class="translated link" {...linkTo(target, onLeave)}>
          and {grouped(strings.length - mostStrings)} more
        </a>
      )}
    </li>
  );
}

/** Names the files with typing that is in no edit, and that saving would therefore lack. */
function Unapplied({ onLeave }: { onLeave: () => void }): JSX.Element | null {
  const withStrings = new Set(jottingsOf("string").map((name) => (JSON.parse(name) as string[])[0] ?? ""));
  const routes = [
    ...jottingsOf("text").map((path) => routeTo(path, { view: "edit" })),
    ...[...withStrings].map((path) => routeTo(path, { view: "strings" })),
  ];
  return routes.length === 0 ? null : (
    <p class="unapplied">
      Typed, but not in the game yet:
      {routes.slice(0, 20).map((to) => (
        <a class="link" {...linkTo(to, onLeave)}>
          {nameOf(to.path)}
        </a>
      ))}
    </p>
  );
}

/** The header's count of pending edits, which opens the list of them and the ways to save. */
export function Pending(): JSX.Element {
  const [open, setOpen] = useState(false);
  const count = countOf(steps.value);
  const refused = outcomes.value.some((outcome) => outcome.error);
  const close = (): void => setOpen(false);
  useKeys({ e: () => setOpen(true) });
  useLayoutEffect(() => {
    if (!notice.peek()?.busy) notice.value = undefined;
  }, [open]);
  return (
    <>
      {count > 0 && (
        <button
          class="button pending"
          data-refused={refused || undefined}
          title="Review and save (E)"
          aria-haspopup="dialog"
          onClick={() => setOpen(true)}
        >
          <Icon name={refused ? "failed" : "edit"} />
          <span>
            {counted(count, "edit")}
            <span class="wordy"> · Save</span>
          </span>
        </button>
      )}
      {open && (
        <Dialog class="edits" title={count > 0 ? counted(count, "pending edit") : "Pending edits"} onClose={close}>
          {count === 0 ? (
            <Empty icon="edit" title="Nothing is edited">
              Drop a file on an asset, or use “Change” on its page.
            </Empty>
          ) : (
            <ul>
              {steps.value.map((step, i) => (
                <Edit step={step} outcome={outcomes.value[i]} onLeave={close} />
              ))}
            </ul>
          )}
          <Unapplied onLeave={close} />
          <Notice />
          <Save disabled={count === 0 || refused} />
        </Dialog>
      )}
    </>
  );
}
