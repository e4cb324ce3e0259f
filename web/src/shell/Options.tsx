import type { JSX } from "preact";
import { about } from "../lib/api";
import { plain, sentence } from "../lib/messages";
import { clamp } from "../lib/numbers";
import type { Format, Option } from "../lib/types";
import { Select, Slider } from "./controls";

interface ControlProps {
  option: Option;
  value: string;
  /** A tighter bound than the option's own, for the slider. */
  most?: number;
  /** What no value is called. */
  unset?: string;
  onChange: (value: string) => void;
}

export function Control({ option: { key, choices, min = 0, max }, value, most, unset = "automatic", onChange }: ControlProps): JSX.Element {
  if (choices?.join() === "false,true") {
    return (
      <input
        type="checkbox"
        class="switch"
        aria-label={key}
        checked={value === "true"}
        onChange={(event) => onChange(String(event.currentTarget.checked))}
      />
    );
  }
  if (choices) {
    const all = choices.includes(value) ? choices : [value, ...choices];
    return <Select label={key} value={value} choices={all.map((choice) => [choice, choice || unset])} onChange={onChange} />;
  }
  if (!max)
    return (
      <input
        aria-label={key}
        value={value}
        spellcheck={false}
        placeholder={unset}
        onChange={(event) => onChange(event.currentTarget.value.trim())}
      />
    );

  // A wide range slides by ratio, so that small values are within reach too.
  const top = Math.max(Math.min(max, most ?? max), min);
  const [toSlider, fromSlider] = top - min > 300 ? [Math.log1p, Math.expm1] : [Number, Number];
  const set = (n: number): void => onChange(String(clamp(Math.round(n), min, max)));
  return (
    <>
      <input
        type="number"
        aria-label={key}
        min={min}
        max={max}
        value={value}
        placeholder="auto"
        onChange={({ currentTarget }) => (currentTarget.value === "" ? onChange("") : set(currentTarget.valueAsNumber))}
      />
      {value !== "" && (
        <Slider
          label={`${key} slider`}
          min={toSlider(min)}
          max={toSlider(top)}
          step={toSlider === Number ? 1 : "any"}
          value={toSlider(Number(value))}
          onInput={(n) => set(fromSlider(n))}
        />
      )}
    </>
  );
}

interface Props {
  format: Format;
  settings: string[];
  fileSize: number;
  onChange: (settings: string[]) => void;
}

export function readingOptions(format?: Format): Option[] {
  return format?.options?.filter((option) => !option.for_writing) ?? [];
}

/** A live control for each of a format's options. Settings are of the form KEY=VALUE. */
export function Options({ format, settings, fileSize, onChange }: Props): JSX.Element {
  const draw = (option: Option): JSX.Element => {
    const names = [`${format.id}.${option.key}`, option.key];
    const isOwn = (setting: string): boolean => names.includes(setting.slice(0, setting.indexOf("=")));
    const usual = names.map((name) => about.settings?.[name]).find((value) => value !== undefined) ?? option.default;
    const value = settings.find(isOwn)?.replace(/^[^=]*=/, "") ?? usual;
    const change = (to: string): void => {
      const others = settings.filter((setting) => !isOwn(setting));
      onChange(to === usual || to === "" ? others : [...others, `${names[0]}=${to}`]);
    };
    return (
      <div key={option.key} class="option" title={plain(option.help)}>
        <span>{sentence(option.key)}</span>
        <Control
          option={option}
          value={value}
          most={/offset/.test(option.key + option.help) ? fileSize - 1 : undefined}
          onChange={change}
        />
        <small>{plain(option.help)}</small>
      </div>
    );
  };
  return <>{readingOptions(format).map(draw)}</>;
}
