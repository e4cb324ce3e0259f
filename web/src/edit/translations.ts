// Translated strings. Those of one file are one step, as each step writes its file anew.
import { about } from "../lib/api";
import type { GameString, Step } from "../lib/types";
import { jotting } from "../lib/workplace";
import { readingsFor, revise, stepAt } from "./steps";

/** Returns the character set of the game's font, in which strings are found and written. */
export function charset(): string {
  return about.settings?.charset ?? jotting("charset") ?? "ascii";
}

export const placeOfString = ({ path, offset }: GameString): string => `${offset} ${path}`;

/** Gives a string of a file a translation, or with "" none. Returns the refusal, if there is one. */
export function translate(file: string, string: GameString, translation: string): Promise<string> {
  return revise((list) => {
    const old = stepAt(file, "translate", list);
    const strings = (old?.strings ?? []).filter((other) => placeOfString(other) !== placeOfString(string));
    const { path, offset, text } = string;
    if (translation && translation !== text) strings.push({ path, offset, text, translation });
    // Those that stay may need the set that they were written in.
    const written = !translation || charset() === "ascii" ? (old?.charset ?? charset()) : charset();
    const step: Step = {
      action: "translate",
      path: file,
      read: readingsFor(file),
      charset: written,
      strings: strings.sort((a, b) => a.offset - b.offset),
    };
    return [...list.filter((other) => other !== old), ...(strings.length > 0 ? [step] : [])];
  });
}

const escapes: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\\": "\\" };

/** Returns the line ends that close a text. A translation gets them too, without being asked. */
export const endingOf = (text: string): string => /[\r\n]*$/.exec(text)?.[0] ?? "";

/** Puts a string on one line, as it is typed. */
export function spelled(text: string, original = text): string {
  const body = text.endsWith(endingOf(original)) ? text.slice(0, text.length - endingOf(original).length) : text;
  return body.replaceAll(/[\n\r\t\\]/g, (letter) => `\\${escapes[letter]}`);
}

export function unspelled(typed: string, original: string): string {
  const body = typed.replaceAll(/\\([nrt\\])/g, (_, name: string) => Object.keys(escapes).find((letter) => escapes[letter] === name) ?? "");
  return body && body + endingOf(original);
}

/** Counts bytes while a translation is typed. The library has the last word. */
export function bytesOf(text: string): number {
  if (charset() === "utf-8") return new TextEncoder().encode(text).length;
  const isWide = (letter: string): boolean => /jis|euc|gb|big5/.test(charset()) && /[^\0-\x7F\uFF61-\uFF9F]/.test(letter);
  return Array.from(text.normalize()).reduce((sum, letter) => sum + (isWide(letter) ? 2 : 1), 0);
}
