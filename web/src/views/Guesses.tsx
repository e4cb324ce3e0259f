import type { JSX } from "preact";
import { startDescription } from "../edit/Describe";
import { apiURL, formatOf, getJSON, readAs, readingOf, type Place } from "../lib/api";
import { useKeys, useLoad } from "../lib/hooks";
import { adjust, linkTo, placeOf, routeTo, type Route } from "../lib/route";
import type { Findings, Guess, NodeInfo } from "../lib/types";
import { jot, jotting, remember } from "../lib/workplace";
import { Empty, Spinner } from "../shell/controls";
import { DownloadMenu } from "../shell/Download";
import { Icon, type IconName } from "../shell/Icon";
import { Options } from "../shell/Options";
import { Thumbnail } from "../shell/Thumbnail";
import { Members } from "./Members";
import { Preview } from "./Preview";

const icons: Record<string, IconName | undefined> = {
  table: "archive",
  embedded: "archive",
  cels: "archive",
  pixels: "image",
  palette: "image",
  sound: "sound",
};

const settingsOf = (guess: Guess): string[] => Object.entries(guess.set ?? {}).map((pair) => pair.join("="));

/** Names the jotting that holds how the user has tuned a guess. */
const tuningOf = (path: string, guess: Guess): string => `guess ${JSON.stringify([path, guess.format, settingsOf(guess)])}`;

function placeOfGuess(path: string, guess: Guess): Place {
  const tuned = jotting(tuningOf(path, guess));
  return readAs(placeOf(path), { as: guess.format, set: tuned ? (JSON.parse(tuned) as string[]) : settingsOf(guess) });
}

const accept = (place: Place) => (): void => remember(place.path, readingOf(place));

function Entropy({ findings: { entropy, verdict, sampled } }: { findings: Findings }): JSX.Element {
  const outline = entropy.map((bits, i) => `L${i} ${8 - bits}H${i + 1}`).join("");
  return (
    <section class="entropy">
      <h3>
        Entropy <small>0 to 8 bits a byte</small>
      </h3>
      <svg viewBox={`0 0 ${Math.max(entropy.length, 1)} 8`} preserveAspectRatio="none" role="img" aria-label="Entropy along the file">
        <path d={`M0 8${outline}V8z`} />
      </svg>
      {[verdict, ...(sampled ?? [])].map((note) => (
        <small>{note}</small>
      ))}
    </section>
  );
}

function Trial({ node, guess }: { node: NodeInfo; guess: Guess }): JSX.Element {
  const place = placeOfGuess(node.path, guess);
  const tune = (set: string[]): void => jot(tuningOf(node.path, guess), JSON.stringify(set));
  const format = formatOf(guess.format);
  return (
    <div class="view trial">
      <div class="evidence">
        <ul class="notes grow">
          {guess.evidence.map((line) => (
            <li>{line}</li>
          ))}
        </ul>
        <div class="uses">
          <a class="button" {...linkTo(routeTo(node.path), accept(place))}>
            Open this way
          </a>
          {guess.description && (
            <button class="button" value="describe" onClick={() => startDescription(node.path, guess, readingOf(place)?.set ?? [])}>
              Edit as description
            </button>
          )}
          {format && (
            <DownloadMenu
              title="Download guess"
              place={place}
              entries={[{ ...node, format: format.id, kind: format.kind, container: format.members }]}
            />
          )}
        </div>
      </div>
      {guess.layout && <pre class="layout">{guess.layout}</pre>}
      {format?.decodes && (
        <div class="knobs">
          <Options format={format} settings={readingOf(place)?.set ?? []} fileSize={node.size} onChange={tune} />
        </div>
      )}
      {format?.decodes ? <Preview place={place} bare /> : <Members place={place} onOpen={accept(place)} />}
    </div>
  );
}

export function Guesses({ node, route }: { node: NodeInfo; route: Route }): JSX.Element {
  const url = apiURL("guesses", readAs(route));
  const { value: findings, error } = useLoad(url, (signal) => getJSON<Findings>(url, signal));
  const at = Number(route.guess || 1) - 1;
  const choose = (index: number): void => findings?.guesses[index] && adjust({ guess: String(index + 1) });
  useKeys({ ArrowDown: () => choose(at + 1), ArrowUp: () => choose(at - 1) });
  if (!findings)
    return error ? (
      <Empty icon="failed" title="The file cannot be probed">
        {error}
      </Empty>
    ) : (
      <Spinner />
    );
  const chosen = findings.guesses[at];
  const draw = (guess: Guess, index: number): JSX.Element => {
    const icon = icons[guess.kind] ?? "other";
    return (
      <button class="guess" value={guess.kind} aria-current={index === at} onClick={() => choose(index)}>
        <span class="thumb">
          {formatOf(guess.format)?.decodes ? (
            <Thumbnail place={placeOfGuess(node.path, guess)} icon={icon} width={56} height={56} />
          ) : (
            <Icon name={icon} />
          )}
        </span>
        <span class="grow">
          <small>
            Guess {index + 1} · {Math.round(guess.confidence * 100)}%
          </small>
          <b>{guess.title}</b>
          <progress value={guess.confidence} aria-label="Confidence" />
        </span>
      </button>
    );
  };
  return (
    <div class="split">
      <div class="list">
        <div class="rows guesses">{findings.guesses.map(draw)}</div>
        <Entropy findings={findings} />
      </div>
      {chosen ? (
        <Trial key={at} node={node} guess={chosen} />
      ) : (
        <Empty icon="unknown" title="Nothing found">
          No table, pixels or sound stand out in this file. “Open as”, in the side panel, can still read it as raw pixels or sound.
          <a {...linkTo({ ...route, view: "hex" })}>Look at its bytes</a>
        </Empty>
      )}
    </div>
  );
}
