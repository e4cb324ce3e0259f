import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { about, formatOf } from "../lib/api";
import { offersIn, plain, sentence } from "../lib/messages";
import type { Option } from "../lib/types";
import { Control } from "../shell/Options";

/** Finds an option by its key, in the given format before any other. */
export function optionOf(key: string, format = ""): Option | undefined {
  const all = [...(formatOf(format)?.options ?? []), ...about.import_options, ...about.formats.flatMap((other) => other.options ?? [])];
  return all.find((option) => option.key === key);
}

export function withSetting(set: string[], key: string, value: string): string[] {
  return [...set.filter((setting) => !setting.startsWith(`${key}=`)), ...(value === "" ? [] : [`${key}=${value}`])];
}

interface OptionProps {
  option: Option;
  set: string[];
  /** Even its usual value has to be chosen. */
  required?: boolean;
  onChange: (set: string[]) => void;
}

export function WritingOption({ option, set, required, onChange }: OptionProps): JSX.Element {
  const usual = required ? "" : option.default;
  const value = set.find((setting) => setting.startsWith(`${option.key}=`))?.slice(option.key.length + 1) ?? usual;
  return (
    <div class="option">
      <span>{sentence(option.key)}</span>
      <Control
        option={option}
        value={value}
        unset={required ? "Choose…" : undefined}
        onChange={(to) => onChange(withSetting(set, option.key, to === usual ? "" : to))}
      />
      <small>{plain(option.help)}</small>
    </div>
  );
}

interface Props {
  /** A refusal, in the library's words. */
  message: string;
  format?: string;
  set: string[];
  onChoose: (set: string[]) => void;
}

/** A control for each option that a refusal names: a button where it gives the value too. */
export function WaysOut({ message, format, set, onChoose }: Props): JSX.Element {
  const [chosen, setChosen] = useState(set);
  const offers = offersIn(message);
  const open = offers.flatMap(({ key, value }) => (value === undefined ? (optionOf(key, format) ?? []) : []));
  return (
    <>
      {open.length > 0 && (
        <div class="ways">
          {open.map((option) => (
            <WritingOption option={option} set={chosen} required onChange={setChosen} />
          ))}
        </div>
      )}
      {open.length > 0 && (
        <button class="button primary" value="retry" disabled={chosen.join() === set.join()} onClick={() => onChoose(chosen)}>
          Try again
        </button>
      )}
      {offers.map(
        ({ key, value }) =>
          value !== undefined && (
            <button
              class="button primary"
              value={`${key}=${value}`}
              title={optionOf(key, format)?.help}
              onClick={() => onChoose(withSetting(chosen, key, value))}
            >
              {sentence(key)}: {value}
            </button>
          ),
      )}
    </>
  );
}
