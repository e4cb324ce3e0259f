import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { about, formatOf, readingOf } from "../lib/api";
import { sentence } from "../lib/messages";
import { isWithin, parentOf } from "../lib/paths";
import { placeOf, route } from "../lib/route";
import type { NodeInfo } from "../lib/types";
import { byteSize, factText, grouped, nameOf } from "../lib/words";
import { remember } from "../lib/workplace";
import { Icon, iconOf } from "./Icon";
import { OpenAs } from "./OpenAs";
import { Options, readingOptions } from "./Options";
import { fromDecoding, panelSection } from "./state";

const evidenceHelp: Record<string, string> = {
  verified: "Trowel's reading of this format was checked on real files against another program",
  documented: "Trowel's reading of this format was written from a description only",
};

const plainTitles: Record<string, string | undefined> = { folder: "Folder", empty: "Empty file", section: "A plain piece of its file" };

interface Summary {
  facts: [string, string][];
  warnings: string[];
  errors: string[];
}

function summarize(node: NodeInfo): Summary {
  const found = fromDecoding.value;
  const facts = { ...node.facts, ...found?.facts };
  const first = ["width", "height", "frames", "seconds", "rate", "channels"].filter((key) => key in facts);
  return {
    facts: [...new Set([...first, ...Object.keys(facts)])]
      .map((key): [string, string] => [key, factText(facts[key])])
      .filter(([, text]) => text !== ""),
    warnings: [...new Set([...(node.warnings ?? []), ...(found?.warnings ?? [])])],
    errors: [...new Set([node.error ?? "", found?.error ?? ""])].filter(Boolean),
  };
}

function report(node: NodeInfo, { facts, warnings, errors }: Summary): string {
  const above = route.value.readings.filter(({ at }) => isWithin(node.path, at));
  const set = above.flatMap((reading) => reading.set ?? []);
  const as = above.some((reading) => reading.at === node.path && (reading.as ?? reading.using));
  const lines = [
    `trowel ${about.version} (${about.system})`,
    `path: ${[about.name, node.path].filter(Boolean).join("/")}`,
    `size: ${node.size}`,
    `format: ${node.format}${as ? " (chosen by hand)" : ""}`,
    ...[...Object.entries(about.settings ?? {}).map((pair) => pair.join("=")), ...set].map((setting) => `set: ${setting}`),
    ...facts.map((fact) => fact.join(": ")),
    ...Object.entries(node.near_misses ?? {}).map(([id, reason]) => `not ${id}: ${reason}`),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...errors.map((error) => `error: ${error}`),
  ];
  return `${lines.join("\n")}\n`;
}

function CopyInfo({ text }: { text: string }): JSX.Element {
  const [outcome, setOutcome] = useState<{ text: string; copied: boolean }>();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome({ text, copied: true });
    } catch {
      setOutcome({ text, copied: false }); // browsers keep the clipboard from a page on another machine
    }
  };
  const copied = outcome?.text === text ? outcome.copied : undefined;
  return (
    <section>
      <button class="button wide" value="copy" onClick={() => void copy()}>
        <Icon name={copied ? "check" : "copy"} />
        {copied ? "Copied" : "Copy Info"}
      </button>
      {copied === false && <pre class="report">{text}</pre>}
    </section>
  );
}

function Notes({ title, notes, tone }: { title: string; notes: string[]; tone: string }): JSX.Element | null {
  return notes.length === 0 ? null : (
    <section>
      <h3>{title}</h3>
      <ul class={`notes ${tone}`}>
        {notes.slice(0, 200).map((note) => (
          <li>{note}</li>
        ))}
      </ul>
    </section>
  );
}

export function Panel({ node }: { node: NodeInfo }): JSX.Element {
  const format = formatOf(node.format);
  const summary = summarize(node);
  const file = node.part ? parentOf(node.path) : node.path;
  const reading = readingOf(placeOf(file));
  const set = reading?.set ?? [];
  const change = (to: string[]): void => remember(file, { ...reading, set: to });
  return (
    <>
      <section class="heading">
        <Icon name={iconOf({ ...node, error: undefined })} />
        <h2>{nameOf(node.path)}</h2>
        {node.label && <p>{node.label}</p>}
        <p>{format?.title ?? plainTitles[node.format] ?? "Unknown format"}</p>
        {format && (
          <div class="tags">
            <code class="tag">{format.id}</code>
            <span class={`tag ${format.evidence}`} title={evidenceHelp[format.evidence]}>
              Format {format.evidence}
            </span>
          </div>
        )}
      </section>
      <Notes title="Errors" tone="error" notes={summary.errors} />
      <Notes title="Warnings" tone="warning" notes={summary.warnings} />
      {node.kind !== "folder" && (
        <section>
          <h3>Facts</h3>
          <dl class="facts">
            {!node.part && (
              <>
                <dt>Size</dt>
                <dd title={`${grouped(node.size)} bytes`}>{byteSize(node.size)}</dd>
              </>
            )}
            {summary.facts.map(([key, value]) => (
              <>
                <dt>{sentence(key)}</dt>
                <dd>{value}</dd>
              </>
            ))}
            {node.modified && (
              <>
                <dt>Modified</dt>
                <dd>{node.modified.slice(0, 10)}</dd>
              </>
            )}
          </dl>
        </section>
      )}
      {format && readingOptions(format).length > 0 && (
        <section>
          <h3>
            Options{" "}
            {set.length > 0 && !reading?.as && (
              <button class="link" onClick={() => change([])}>
                Reset
              </button>
            )}
          </h3>
          <Options format={format} settings={set} fileSize={node.size} onChange={change} />
        </section>
      )}
      {panelSection.value}
      <Notes title="Formats that came close" tone="" notes={Object.entries(node.near_misses ?? {}).map((miss) => miss.join(": "))} />
      {node.kind !== "folder" && !node.part && <OpenAs node={node} />}
      <CopyInfo text={report(node, summary)} />
    </>
  );
}
