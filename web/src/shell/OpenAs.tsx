import type { JSX } from "preact";
import { about, readingOf } from "../lib/api";
import { go, placeOf, routeTo } from "../lib/route";
import type { Format, NodeInfo } from "../lib/types";
import { kindNames, nameOf } from "../lib/words";
import { descriptions, readings, remember } from "../lib/workplace";

const readable = about.formats.filter((format) => format.decodes || format.members).sort((a, b) => a.title.localeCompare(b.title));
const described = "description ";

function Group({ title, formats }: { title: string; formats: Format[] }): JSX.Element | null {
  return formats.length === 0 ? null : (
    <optgroup label={title}>
      {formats.map((format) => (
        <option value={format.id}>{format.title}</option>
      ))}
    </optgroup>
  );
}

/** Offers the formats by what they hold, after the user's own and those that came close. */
export function OpenAs({ node }: { node: NodeInfo }): JSX.Element {
  const reading = readingOf(placeOf(node.path));
  const isClose = (format: Format): boolean => format.id in (node.near_misses ?? {});
  const own = descriptions.value.map(({ id, format }) => {
    const first = readings.value.find(({ using }) => using === id);
    return { ...format, id: described + id, title: first ? `${format.title} (as ${nameOf(first.at)})` : format.title };
  });
  const choose = (value: string): void => {
    remember(node.path, value.startsWith(described) ? { using: value.slice(described.length) } : { as: value });
    go(routeTo(node.path));
  };
  return (
    <section>
      <h3>
        Open as{" "}
        {(reading?.as ?? reading?.using) && (
          <button class="link" onClick={() => choose("")}>
            Reset
          </button>
        )}
      </h3>
      <select
        aria-label="Open as"
        value={reading?.using ? described + reading.using : (reading?.as ?? "")}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        <option value="">The detected format</option>
        <Group title="Your descriptions" formats={own} />
        <Group title="Came close" formats={readable.filter(isClose)} />
        {Object.entries(kindNames).map(([kind, title]) => (
          <Group title={title} formats={readable.filter((format) => format.kind === kind && !isClose(format))} />
        ))}
      </select>
    </section>
  );
}
