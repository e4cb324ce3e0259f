// The first screen of the static page. Once a game is open, it hands over to the viewer that the server shows too.
import { dropped, picked } from "./choose";
import { Engine } from "./engine";
import type { Chosen } from "./messages";
import { workerHost } from "./workerHost";
import "./start.css";

function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** What this tab had open. A browser forgets the files on a reload, so the user has to choose them again. */
const lastKey = "open game";
const last = JSON.parse(sessionStorage.getItem(lastKey) ?? "null") as { name: string; isSample: boolean } | null;

const screen = element("start");
const listening = new AbortController();
let engine = new Engine();

function close(): void {
  sessionStorage.removeItem(lastKey);
  location.assign(location.pathname);
}

function say(text: string, state: "" | "busy" | "failed" = ""): void {
  element("status").textContent = text;
  screen.dataset.state = state;
}

/** With no list it opens the sample. */
async function open(choice?: Chosen[] | Promise<Chosen[]>): Promise<void> {
  if (screen.dataset.state === "busy") return;
  say("Opening…", "busy");
  try {
    const files = (await choice) ?? [];
    if (choice && files.length === 0) throw new Error("There is no file in that. Choose a disc, an archive or a folder of a game.");
    if (engine.stopped) engine = new Engine();
    const name = await engine.open(files);
    if (last && last.name !== name) history.replaceState(null, "", location.pathname);
    sessionStorage.setItem(lastKey, JSON.stringify({ name, isSample: !choice }));
    globalThis.trowelHost = workerHost(engine, files, close);
    screen.remove();
    await import(new URL("main.js", location.href).href);
    listening.abort();
  } catch (error) {
    document.body.append(screen);
    say((error as Error).message, "failed");
  }
}

function onDrag(event: DragEvent): void {
  event.preventDefault();
  screen.classList.toggle("over", event.type === "dragover");
  if (event.type === "drop" && event.dataTransfer) void open(dropped(event.dataTransfer));
}

for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, { signal: listening.signal });
for (const id of ["files", "folder"]) {
  const input = element<HTMLInputElement>(id);
  element(`choose-${id}`).onclick = () => input.click();
  input.onchange = () => {
    if (input.files) void open(picked(input.files));
    input.value = "";
  };
}
element("sample").onclick = () => void open();

const theme = localStorage.getItem("theme");
if (theme) document.documentElement.dataset.theme = theme;
if (last?.isSample) void open();
else say(last ? `Open ${last.name} again to go on where you were. Your edits are kept.` : "");
