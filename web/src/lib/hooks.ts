import { effect, signal, type Signal } from "@preact/signals";
import { createContext, type RefObject } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "./api";

export interface Loaded<T> {
  value?: T;
  error?: string;
  /** What is here belongs to an earlier key, and stays so that the page does not flash. */
  stale: boolean;
}

/** Calls load whenever the key changes, and drops the request that is under way. */
export function useLoad<T>(key: string, load: (signal: AbortSignal) => Promise<T>): Loaded<T> {
  const [state, setState] = useState<{ key?: string; value?: T; error?: string }>({});
  useLayoutEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: { value?: T; error?: string }): void => {
      if (!controller.signal.aborted) setState({ key, ...outcome });
    };
    load(controller.signal).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ error: messageOf(error) }),
    );
    return () => controller.abort();
  }, [key]);
  return { ...state, stale: state.key !== key };
}

export interface Size {
  width: number;
  height: number;
}

export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const watched = element.current;
    if (!watched) return;
    const measure = (): void => {
      const { clientWidth: width, clientHeight: height } = watched;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(watched);
    measure();
    return () => observer.disconnect();
  }, []);
  return size;
}

export type Keys = Record<string, ((event: KeyboardEvent) => void) | undefined>;

/** Runs the handler of a key, unless the browser or a control has a use for it. */
export function dispatchKey(event: KeyboardEvent, keys: Keys): void {
  const handle = keys[event.key];
  if (!handle || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = event.target as Element;
  const typing = target.matches("input:not([type=range], [type=checkbox]), select, textarea, dialog *");
  const pressing = target.matches("button:focus-visible, input[type=checkbox], summary") && [" ", "Enter"].includes(event.key);
  const following = target.matches("a[href]") && event.key === "Enter";
  const sliding = target.matches("input[type=range]") && /^(Arrow|Home|End|Page)/.test(event.key);
  if (typing || pressing || following || sliding) return;
  event.preventDefault();
  handle(event);
}

/** True around a view that is only there to compare with. It leaves the keys and the side panel to the other. */
export const Aside = createContext(false);

/** Handles keys anywhere in the page, unless a menu, a drawer or a dialog lies over it. Keys for drawers work with one out. */
export function useKeys(keys: Keys, forDrawers = false): void {
  const latest = useRef(keys);
  latest.current = useContext(Aside) ? {} : keys;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      if (!document.querySelector(`dialog[open], .menu${forDrawers ? "" : ", .shade"}`)) dispatchKey(event, latest.current);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}

/** Calls tick before each repaint while active. */
export function useAnimation(active: boolean, tick: (now: number) => void): void {
  const latest = useRef(tick);
  latest.current = tick;
  useLayoutEffect(() => {
    if (!active) return;
    let handle = requestAnimationFrame(function step(now) {
      handle = requestAnimationFrame(step);
      latest.current(now);
    });
    return () => cancelAnimationFrame(handle);
  }, [active]);
}

/** Returns a signal that outlasts the page. */
export function preference(name: string, usual: string): Signal<string> {
  const value = signal(localStorage.getItem(name) ?? usual);
  effect(() => (value.value === usual ? localStorage.removeItem(name) : localStorage.setItem(name, value.value)));
  return value;
}
