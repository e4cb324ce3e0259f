import type { JSX } from "preact";
import type { Place } from "../lib/api";
import { useListing } from "../lib/listing";
import { linkTo, routeTo } from "../lib/route";
import type { Entry } from "../lib/types";
import { byteSize, nameOf } from "../lib/words";
import { Empty, Name } from "../shell/controls";
import { Icon, iconOf } from "../shell/Icon";
import { Rows } from "../shell/Rows";

/** What a file holds if it is read in a way that is only being tried. `onOpen` is to keep that way. */
export function Members({ place, onOpen }: { place: Place; onOpen: () => void }): JSX.Element {
  const { entries, error } = useListing(place);
  if (error)
    return (
      <Empty icon="failed" title="It cannot be read this way">
        {error}
      </Empty>
    );
  const draw = (entry: Entry): JSX.Element => (
    <a class="row" {...linkTo(routeTo(entry.path), onOpen)}>
      <Icon name={iconOf(entry)} />
      <Name class="grow" text={nameOf(entry.path)} />
      <small>{entry.part ? entry.kind : `${entry.format} · ${byteSize(entry.size)}`}</small>
    </a>
  );
  return (
    <Rows class="members" count={entries.length} height={28}>
      {(first, end) => entries.slice(first, end).map(draw)}
    </Rows>
  );
}
