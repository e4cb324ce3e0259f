import type { JSX } from "preact";
import { plain } from "../lib/messages";
import type { Outcome } from "../lib/types";

/** What an edit has lost, what the game may not accept, and unless it is `brief` how it was written. */
export function Report({ outcome, brief }: { outcome?: Outcome; brief?: boolean }): JSX.Element | null {
  const changes = outcome?.changes ?? [];
  const lines = [
    ...(outcome?.error ? [["error", "Refused", outcome.error]] : []),
    ...changes.flatMap((change) => change.losses.map((text) => ["loss", "Lost", text])),
    ...changes.flatMap((change) => change.warnings.map((text) => ["warning", "Warning", text])),
    ...changes.flatMap((change) => (brief ? [] : change.notes.map((text) => ["", "Note", text]))),
  ];
  return lines.length === 0 ? null : (
    <ul class="notes outcome">{lines.slice(0, 200).map(([tone, title, text = ""]) => <li class={tone}><b>{title}</b> {plain(text)}</li>)}</ul>
  );
}
