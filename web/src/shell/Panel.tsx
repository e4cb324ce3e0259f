import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { about, formatOf } from "../lib/api";
import { adjust, go, parentOf, route, routeTo } from "../lib/route";
import type { NodeInfo } from "../lib/types";
import { byteSize, factText, grouped, nameOf, sentence } from "../lib/words";
import { Select } from "./controls";
import { Icon, iconOf } from "./Icon";
import { Options } from "./Options";
import { findings, panelSection } from "./state";

const evidenceHelp: Record<string, string> = {
  verified: "Checked on real files against another program",
  documented: "Written from a description only",
};

interface Summary {
  facts: [string, string][];
  warnings: string[];
  errors: string[];
}

function summarize(node: NodeInfo): Summary {
  const found = findings.value;
  const facts = { ...found?.facts, ...node.facts };
  const first = ["width", "height", "frames", "seconds"].filter((key) => key in facts);
  return {
    facts: [...new Set([...first, ...Object.keys(facts)])].map((key): [string, string] => [key, factText(facts[key])]).filter(([, text]) => text !== ""),
    warnings: [...new Set([...(node.warnings ?? []), ...(found?.warnings ?? [])])],
    errors: [...new Set([node.error ?? "", found?.error ?? ""])].filter(Boolean),
  };
}

function report(node: NodeInfo, { facts, warnings, errors }: Summary): string {
  const { as, set } = route.value;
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
      <ul class={`notes ${tone}`}>{notes.slice(0, 200).map((note) => <li>{note}</li>)}</ul>
    </section>
  );
}

export function Panel({ node }: { node: NodeInfo }): JSX.Element {
  const format = formatOf(node.format);
  const summary = summarize(node);
  const { as, at, set } = route.value;
  const file = node.part ? parentOf(node.path) : node.path;
  const readable = about.formats.filter((f) => f.decodes || f.members).sort((a, b) => a.id.localeCompare(b.id));
  return (
    <>
      <section class="heading">
        <Icon name={iconOf({ ...node, error: undefined })} />
        <h2>{nameOf(node.path)}</h2>
        {node.label && <p>{node.label}</p>}
        <p>{format?.title ?? (node.kind === "folder" ? "Folder" : "Unknown format")}</p>
        {format && (
          <div class="tags">
            <code class="tag">{format.id}</code>
            <span class={`tag ${format.evidence}`} title={evidenceHelp[format.evidence]}>{sentence(format.evidence)}</span>
          </div>
        )}
      </section>
      <Notes title="Errors" tone="error" notes={summary.errors} />
      <Notes title="Warnings" tone="warning" notes={summary.warnings} />
      {node.kind !== "folder" && (
        <section>
          <h3>Facts</h3>
          <dl class="facts">
            {!node.part && <><dt>Size</dt><dd title={`${grouped(node.size)} bytes`}>{byteSize(node.size)}</dd></>}
            {summary.facts.map(([key, value]) => <><dt>{sentence(key)}</dt><dd>{value}</dd></>)}
            {node.modified && <><dt>Modified</dt><dd>{node.modified.slice(0, 10)}</dd></>}
          </dl>
        </section>
      )}
      {format?.options?.[0] && (
        <section>
          <h3>Options {set.length > 0 && !as && <button class="link" onClick={() => adjust({ set: [] })}>Reset</button>}</h3>
          <Options format={format} settings={set} fileSize={node.size} onChange={(to) => adjust({ set: to, at: as || set.length > 0 ? at : file })} />
        </section>
      )}
      {panelSection.value}
      <Notes title="Formats that came close" tone="" notes={Object.entries(node.near_misses ?? {}).map((miss) => miss.join(": "))} />
      {node.kind !== "folder" && !node.part && (!as || at === file) && (
        <section>
          <h3>Open as</h3>
          <Select label="Open as" value={as} choices={[["", "The detected format"], ...readable.map((f) => [f.id, `${f.id} · ${f.title}`] as const)]}
            onChange={(id) => go(routeTo(file, { as: id, at: file, set: [] }))} />
        </section>
      )}
      <CopyInfo text={report(node, summary)} />
    </>
  );
}
