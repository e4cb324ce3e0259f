import type { JSX } from "preact";
import { apiURL } from "../lib/api";
import { adjust, type Route } from "../lib/route";
import type { NodeInfo } from "../lib/types";
import { Hex } from "./Hex";

export function Bytes({ node, route }: { node: NodeInfo; route: Route }): JSX.Element {
  const cursor = route.offset && Number(route.offset) < node.size ? Number(route.offset) : -1;
  return <Hex url={apiURL("raw", route)} size={node.size} cursor={cursor} onCursor={(offset) => adjust({ offset: String(offset) })} />;
}
