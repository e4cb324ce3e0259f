import type { JSX } from "preact";
import { plain } from "../lib/messages";
import type { Outcome } from "../lib/types";

interface Props {
  outcome?: Outcome;
  /** Leaves out how it was written. */
  brief?: boolean;
  /** Tells of a new size in pixels. */
  resizing?: string;
}

/** What an edit has lost, what the game may not accept, and how it was written. */
export function Report({ outcome, brief, resizing }: Props): JSX.Element | null {
  const changes = outcome?.changes ?? [];
  const lines = [
    ...(outcome?.error ? [["error", "Refused", outcome.error]] : []),
    ...changes.flatMap((change) => change.losses.map((text) => ["loss", "Lost", text])),
    ...(resizing ? [["warning", "Resized", resizing]] : []),
    ...changes.flatMap((change) => change.warnings.map((text) => ["warning", "Warning", text])),
    ...changes.flatMap((change) => (brief ? [] : change.notes.map((text) => ["", "Note", text]))),
  ];
  return lines.length === 0 ? null : (
    <ul class="notes outcome">
      {lines.slice(0, 200).map(([tone, title, text = ""]) => (
        <li class={tone}>
          <b>{title}</b> {plain(text)}
        </li>
      ))}
    </ul>
  );
}
