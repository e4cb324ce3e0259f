// What the parts of the page tell each other, and the address does not hold.
import { signal } from "@preact/signals";
import { useContext, useLayoutEffect } from "preact/hooks";
import type { ComponentChildren } from "preact";
import { Aside } from "../lib/hooks";
import type { Route } from "../lib/route";
import type { Entry, Facts } from "../lib/types";

/** The gallery that was last shown: Previous and Next step through it, and Escape goes back to it. */
export const lastGallery = signal<{ route: Route; entries: Entry[] } | undefined>(undefined);

/** The path of the asset that was last open, where a gallery puts its cursor. */
export const lastOpened = signal("");

/** What only decoding tells of the open asset. */
export const fromDecoding = signal<{ facts: Facts; warnings: string[]; error: string } | undefined>(undefined);

/** A view's own section of the side panel. */
export const panelSection = signal<ComponentChildren>(null);

export function usePanelSection(section: ComponentChildren): void {
  const aside = useContext(Aside);
  useLayoutEffect(() => {
    if (aside) return;
    panelSection.value = section;
    return () => (panelSection.value = null);
  }, [section]);
}

export type Selection = ReadonlyMap<string, Entry>;

const selections = signal<ReadonlyMap<string, Selection>>(new Map());
const none: Selection = new Map();

/** Returns what is ticked in the gallery of a path. Ticks outlast filters, and visits to other files. */
export function selectionIn(path: string): Selection {
  return selections.value.get(path) ?? none;
}

export function selectIn(path: string, selection: Selection = none): void {
  selections.value = new Map(selections.value).set(path, selection);
}
