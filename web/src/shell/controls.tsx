import type { ComponentChildren, JSX } from "preact";
import { Icon, type IconName } from "./Icon";

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  pressed?: boolean;
  disabled?: boolean;
}

export function IconButton({ icon, label, onClick, pressed, disabled }: IconButtonProps): JSX.Element {
  return (
    <button class="icon-button" title={label} aria-label={label} aria-pressed={pressed} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function PlayButton({ playing, onClick }: { playing: boolean; onClick: () => void }): JSX.Element {
  return (
    <button class="play" title="Play or pause (Space)" aria-label={playing ? "Pause" : "Play"} onClick={onClick}>
      <Icon name={playing ? "pause" : "play"} />
    </button>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  choices: (readonly [value: T, title: string])[];
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, value, choices, onChange }: ChoiceProps<T>): JSX.Element {
  return (
    <div class="segments" role="group" aria-label={label}>
      {choices.map(([choice, title]) => (
        <button key={choice} value={choice} aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {title}
        </button>
      ))}
    </div>
  );
}

export function Select<T extends string>({ label, value, choices, onChange }: ChoiceProps<T>): JSX.Element {
  return (
    <select aria-label={label} title={label} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
      {choices.map(([choice, title]) => (
        <option key={choice} value={choice}>
          {title}
        </option>
      ))}
    </select>
  );
}

interface SliderProps {
  label: string;
  value: number;
  min?: number;
  max: number;
  step?: number | "any";
  onInput: (value: number) => void;
}

export function Slider({ label, value, min = 0, max, step = "any", onInput }: SliderProps): JSX.Element {
  return (
    <input
      type="range"
      aria-label={label}
      min={min}
      max={max}
      step={step}
      value={value}
      style={{ "--done": `${max > min ? ((value - min) / (max - min)) * 100 : 0}%` }}
      onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
    />
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty" role={icon === "failed" ? "alert" : undefined}>
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Says what was lost, above what could be saved. */
export function Damage({ error, children }: { error?: string; children?: ComponentChildren }): JSX.Element | null {
  return error ? (
    <div class="damage" role="alert">
      <Icon name="failed" />
      <span class="grow">{error}</span>
      {children}
    </div>
  ) : null;
}

/** Appears only if the wait is long enough to notice. */
export function Spinner(): JSX.Element {
  return <div class="spinner" role="progressbar" aria-label="Loading" />;
}

/** A name that is cut in its middle if it must be, since the end tells most: a number, an ending, a last word. */
export function Name({ text, class: kind = "" }: { text: string; class?: string }): JSX.Element {
  const letters = Array.from(text);
  const slash = letters.lastIndexOf("/");
  const cut = slash > 0 && letters.length - slash < 16 ? slash : Math.max(letters.length - 8, Math.ceil(letters.length / 2));
  return (
    <span class={`clipped ${kind}`} data-whole={text}>
      <span aria-hidden="true">{letters.slice(0, cut).join("")}</span>
      <span aria-hidden="true">{letters.slice(cut).join("")}</span>
    </span>
  );
}
