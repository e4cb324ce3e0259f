import type { JSX } from "preact";
import { formatOf } from "../lib/api";
import { go, type Route } from "../lib/route";
import type { NodeInfo } from "../lib/types";
import { counted, nameOf } from "../lib/words";
import { outermost } from "../shell/Download";
import { Menu, MenuItem } from "../shell/Menu";
import { selectIn, selectionIn } from "../shell/state";
import { add, pickFiles, remove, replace } from "./actions";
import { takesFiles } from "./drop";
import { isTypable } from "./TextEditor";

interface Props {
  node: NodeInfo;
  route: Route;
  /** The file, or the part of it that is shown. */
  asset: string;
  inGallery: boolean;
}

/** All that a drop can do, for the keyboard and for a screen without a mouse. */
export function ChangeMenu({ node, route, asset, inGallery }: Props): JSX.Element {
  const items = (): JSX.Element => {
    const ticked = inGallery ? outermost([...selectionIn(node.path).values()].filter((entry) => !entry.part)) : [];
    const takes = formatOf(node.format)?.edits
      ? "By a file from your editor, which is encoded like this one"
      : "By another file of this format";
    return (
      <>
        {isTypable(node) && <MenuItem id="type" name="Edit text" help="Here in the page" onClick={() => go({ ...route, view: "edit" })} />}
        {takesFiles(node) && (
          <MenuItem
            id="add"
            name="Add files…"
            help={`To ${nameOf(node.path)}, as they are`}
            onClick={() => pickFiles((files) => add(node.path, files))}
          />
        )}
        {node.kind !== "folder" && (
          <MenuItem id="replace" name="Replace…" help={takes} onClick={() => pickFiles((files) => replace(asset, files))} />
        )}
        {ticked.length > 0 && (
          <MenuItem
            id="remove"
            name="Remove"
            help={`The ${counted(ticked.length, "ticked file")}`}
            onClick={() => remove(ticked, () => selectIn(node.path))}
          />
        )}
        {ticked.length === 0 && node.path !== "" && !node.part && (
          <MenuItem id="remove" name="Remove" help={`Leave ${nameOf(node.path)} out of the game`} onClick={() => remove([node.path])} />
        )}
        <p>You can also drop files on the page. Your own copy of the game is never changed.</p>
      </>
    );
  };
  return (
    <Menu title="Change" icon="edit">
      {items}
    </Menu>
  );
}
