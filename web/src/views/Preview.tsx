import type { JSX } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import { apiURL, getJSON, type Place } from "../lib/api";
import { Aside, useLoad } from "../lib/hooks";
import { host } from "../lib/host";
import type { Kind, Media } from "../lib/types";
import { Damage, Empty, Spinner } from "../shell/controls";
import { fromDecoding } from "../shell/state";
import { factsOf } from "./facts";
import { ModelView } from "./Model";
import { MovieView } from "./Movie";
import { PictureView } from "./Picture";
import { SoundView } from "./Sound";
import { TableView } from "./Table";
import { TextView } from "./Text";

/** Leaves a file of today that Trowel does not decode to the browser. */
function AsIs({ place, kind }: { place: Place; kind: Kind }): JSX.Element {
  const [refused, setRefused] = useState(false);
  const url = apiURL("raw", place);
  const { value: src, error } = useLoad(url, (signal) => host.source(url, signal));
  const source = { src, onError: () => setRefused(true) };
  if (kind === "model") return <ModelView url={url} />;
  if (refused || error)
    return (
      <Empty icon={kind} title="This browser cannot show the file">
        Download it, and open it in another program.
      </Empty>
    );
  return (
    <div class="stage as-is">
      {kind === "image" ? <img {...source} alt="" /> : kind === "sound" ? <audio {...source} controls /> : <video {...source} controls />}
    </div>
  );
}

function Decoded({ place: wanted, bare }: { place: Place; bare?: boolean }): JSX.Element {
  const url = apiURL("media", wanted);
  const { value, error } = useLoad(url, async (signal) => ({ url, place: wanted, media: await getJSON<Media>(url, signal) }));
  const [playing, setPlaying] = useState<{ url?: string; error?: string }>({});
  const damage = value?.media.error || (playing.url === url ? playing.error : "") || "";
  const isAside = useContext(Aside);
  useLayoutEffect(() => {
    if (isAside) return; // the panel tells of the edit, and not of the original beside it
    fromDecoding.value = value && { facts: factsOf(value.media), warnings: value.media.warnings, error: damage };
    return () => (fromDecoding.value = undefined);
  }, [value, damage, isAside]);
  if (!value)
    return error ? (
      <Empty icon="failed" title="This cannot be shown">
        {error}
      </Empty>
    ) : (
      <Spinner />
    );

  const { place, media } = value;
  if (media.kind === "other")
    return (
      <Empty icon={damage ? "failed" : "other"} title="There is nothing to show">
        {damage}
      </Empty>
    );
  const onDamage = (problem: string): void => setPlaying((old) => (old.url === value.url ? old : { url: value.url, error: problem }));
  return (
    <>
      <Damage error={damage} />
      {media.kind === "image" && <PictureView place={place} picture={media} />}
      {media.kind === "sound" && <SoundView key={value.url} place={place} sound={media} bare={bare} onDamage={onDamage} />}
      {media.kind === "movie" && <MovieView key={value.url} place={place} movie={media} bare={bare} onDamage={onDamage} />}
      {media.kind === "model" && <ModelView url={apiURL("model", place)} />}
      {media.kind === "text" && <TextView text={media.text} source={media.source} truncated={media.truncated} />}
      {media.kind === "table" && <TableView table={media} />}
    </>
  );
}

/** A bare preview is of a guess or one of a pair: it waits for Play, and lists no neighbours. */
export function Preview({ place, asIs, bare }: { place: Place; asIs?: Kind; bare?: boolean }): JSX.Element {
  return <div class="view">{asIs ? <AsIs place={place} kind={asIs} /> : <Decoded place={place} bare={bare} />}</div>;
}
