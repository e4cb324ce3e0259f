import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../lib/numbers";
import { Icon, type IconName } from "./Icon";

interface ItemProps {
  id: string;
  name: string;
  help: string;
  onClick: () => unknown;
  /** Why it cannot be chosen. */
  missing?: string;
}

export function MenuItem({ id, name, help, onClick, missing }: ItemProps): JSX.Element {
  return (
    <button role="menuitem" value={id} disabled={Boolean(missing)} onClick={onClick}>
      <b>{name}</b>
      <span>{missing ?? help}</span>
    </button>
  );
}

const margin = 8;

/** Puts a menu on the side of its button that has more room, and wholly in the window. */
function placeBeside(menu: HTMLElement, button: HTMLElement): void {
  const { top, bottom, right } = button.getBoundingClientRect();
  const opensUp = top > innerHeight - bottom;
  menu.style.maxHeight = `${(opensUp ? top : innerHeight - bottom) - 2 * margin}px`;
  menu.style.left = `${clamp(right - menu.offsetWidth, margin, innerWidth - menu.offsetWidth - margin)}px`;
  menu.style.top = `${opensUp ? top - menu.offsetHeight - 6 : bottom + 6}px`;
}

interface Props {
  title: string;
  icon: IconName;
  /** Stands beside the title, and stays where that has no room. */
  count?: string;
  primary?: boolean;
  children: () => ComponentChildren;
}

/** A button with a menu, which has the keyboard for as long as it is open. */
export function Menu({ title, icon, count, primary, children }: Props): JSX.Element {
  const [open, setOpen] = useState(false);
  const [button, menu] = [useRef<HTMLButtonElement>(null), useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => {
    if (menu.current && button.current) placeBeside(menu.current, button.current);
  });
  useLayoutEffect(() => {
    if (!open) return;
    const close = (): void => setOpen(false);
    menu.current?.focus();
    addEventListener("resize", close);
    return () => removeEventListener("resize", close);
  }, [open]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const items = [...(menu.current?.querySelectorAll<HTMLElement>("button:enabled") ?? [])];
    const at = items.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
    const closes = event.key === "Escape" || event.key === "Tab";
    if (next === undefined && !closes) return;
    event.preventDefault();
    (next === undefined ? button.current : items.at(next))?.focus();
    setOpen(!closes);
  };
  return (
    <div class="menu-anchor">
      <button
        ref={button}
        class={primary ? "button primary" : "button"}
        aria-label={title}
        aria-description={count}
        data-count={count}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon name={icon} />
        <span>{title}</span>
      </button>
      {open && <div class="backdrop" onClick={() => setOpen(false)} />}
      {open && (
        <div ref={menu} class="menu" role="menu" aria-label={title} tabIndex={-1} onClick={() => setOpen(false)} onKeyDown={onKeyDown}>
          {children()}
        </div>
      )}
    </div>
  );
}
