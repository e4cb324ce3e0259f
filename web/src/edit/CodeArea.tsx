import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

interface Props {
  label: string;
  text: string;
  /** Long lines of prose wrap. Those of code do not, and have numbers for messages to name. */
  wraps?: boolean;
  onInput: (text: string) => void;
  onApply: () => void;
}

export function CodeArea({ label, text, wraps, onInput, onApply }: Props): JSX.Element {
  const [area, numbers] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLPreElement>(null)];
  const count = wraps ? 0 : text.split("\n").length;
  const gutter = useMemo(() => Array.from({ length: count }, (_, i) => i + 1).join("\n"), [count]);
  useLayoutEffect(() => {
    area.current?.setSelectionRange(0, 0);
    area.current?.focus();
  }, []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") area.current?.blur();
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    onApply();
  };
  return (
    <div class="code-area">
      {!wraps && (
        <pre ref={numbers} aria-hidden="true">
          {gutter}
        </pre>
      )}
      <textarea
        ref={area}
        aria-label={label}
        value={text}
        wrap={wraps ? "soft" : "off"}
        spellcheck={false}
        autocapitalize="off"
        onKeyDown={onKeyDown}
        onInput={(event) => onInput(event.currentTarget.value)}
        onScroll={(event) => numbers.current?.scrollTo(0, event.currentTarget.scrollTop)}
      />
    </div>
  );
}
