// The library words its messages for the command line. These put them in the page's terms.

/** Turns a key into the label of its control. */
export function sentence(key: string): string {
  const words = key.replaceAll(/[_-]/g, " ").replaceAll(/\bcolor/g, "colour"); // keys are spelled as in code, and prose is British
  return words.replaceAll(/\b(fps|id|os|bss|r[ow])\b|\blod(?=s?\b)|^./g, (start) => start.toUpperCase());
}

/** A way out that a refusal names. Without a value, the user has to choose one. */
export interface Offer {
  key: string;
  value?: string;
}

/** Matches KEY=VALUE after --set, and any more of them that "and" or "or" joins to it. */
const setting = /(?:--set |(?<=--set [^;]*(?:and|or) ))([a-z][\w.-]*)=([\w-]*(?:\.\w+)*)/g;
const isPlaceholder = (value: string): boolean => /^[A-Z]*$/.test(value);

export function offersIn(message: string): Offer[] {
  const offers = [...message.matchAll(setting)].map(([, key = "", value = ""]) => (isPlaceholder(value) ? { key } : { key, value }));
  return [...new Map(offers.map((offer) => [JSON.stringify(offer), offer])).values()];
}

const controls: [RegExp, string][] = [
  [/--set changes them/g, "the options change them"],
  [/--set /g, "the option "],
  [/--format ([\w-]+)/g, "“Open as” $1"],
  [/--to (\w+)/g, "a download as $1"],
  [/--unsigned/g, "“Save unsigned”"],
  [/`trowel replace --raw`/g, "“Put in as it is”"],
  [/convert --editable/g, "the download “For editing”"],
  [/as `trowel ls` shows it/g, "as the gallery shows it"],
  [/correct what `trowel probe --describe` writes, and pass it with --using/g, "correct it under “Description”"],
  [/; `trowel formats[^`]*` lists [^;]*/g, ""],
];

let hostPaths: RegExp | undefined;

/** Tells what is served, so that paths in messages start there. */
export function setServed(path: string, name: string): void {
  const above = path.endsWith(name) ? path.slice(0, -name.length) : "";
  const starts = [`${path.replace(/\/$/, "")}/`, above].filter(Boolean).map((start) => start.replaceAll(/[^\w]/g, "\\$&"));
  hostPaths = new RegExp(`(?<=^|[\\s"(])(?:${starts.join("|")})`, "g");
}

function settingInWords(_: string, key: string, value: string): string {
  return isPlaceholder(value) ? `the option “${sentence(key)}”` : `“${sentence(key)}: ${value}”`;
}

/** Names the page's controls in the place of flags, and paths from what is served. */
export function plain(message: string): string {
  let text = hostPaths ? message.replaceAll(hostPaths, "") : message;
  text = text.replaceAll(setting, settingInWords);
  for (const [flag, control] of controls) text = text.replaceAll(flag, control);
  return text;
}

/** Makes a sentence of a refusal whose file is named beside it. */
export function reasonOf(message: string): string {
  const fileAndKind = /^.*?: (?:does not fit|unsupported): (.)/;
  let reason = plain(message);
  if (!message.includes("\n")) reason = reason.replace(fileAndKind, (_, first: string) => first.toUpperCase());
  return /[.?]$/.test(reason) ? reason : `${reason}.`;
}

/** Rewords the messages at the top of an answer. All else in it is data, and stays as it is. */
export function withPlainMessages<T>(answer: T): T {
  const fields = answer as Record<string, unknown>;
  if (typeof fields.error === "string") fields.error = plain(fields.error);
  for (const key of ["warnings", "problems", "notes", "near_misses"]) {
    const texts = (fields[key] ?? {}) as Record<string, string>;
    for (const [at, text] of Object.entries(texts)) texts[at] = plain(text);
  }
  return answer;
}
