import { render, type JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { apiURL, getJSON, messageOf } from "./lib/api";
import { useLoad } from "./lib/hooks";
import { linkTo, route, routeTo } from "./lib/route";
import type { NodeInfo } from "./lib/types";
import { Empty, Spinner } from "./shell/controls";
import { Downloads } from "./shell/Download";
import { drawer, Header, isShown } from "./shell/Header";
import { Main, viewOf } from "./shell/Main";
import { Panel } from "./shell/Panel";
import { Tree } from "./shell/Tree";
import "./style/base.css";
import "./style/shell.css";
import "./style/gallery.css";
import "./style/views.css";
import "./style/look.css";

function App(): JSX.Element {
  const url = apiURL("node", route.value);
  const { value: node, error, stale } = useLoad(url, (signal) => getJSON<NodeInfo>(url, signal));
  // Until the next node is here, the last one stays with the route that it belongs to.
  const shown = useRef(route.value);
  if (!stale) shown.current = route.value;

  const [crash, recover] = useErrorBoundary() as [unknown, () => void];
  useLayoutEffect(() => {
    if (crash) recover();
    if (drawer.value === "tree") drawer.value = undefined;
  }, [url]);
  const failure = crash ? messageOf(crash) : error;
  return (
    <>
      <Header inGallery={node !== undefined && viewOf(node, shown.current) === "gallery"} />
      <div class="columns">
        {isShown("tree") && <aside class="left"><Tree /></aside>}
        <main aria-busy={stale}>
          {failure ? (
            <Empty icon="failed" title="This cannot be opened">
              {failure} <a {...linkTo(routeTo("", { as: "", set: [] }))}>Go to the top</a>
            </Empty>
          ) : (
            node && <Main node={node} route={shown.current} />
          )}
          {stale && <Spinner />}
        </main>
        {isShown("panel") && <aside class="panel" aria-label="Details">{node && !crash && <Panel node={node} />}</aside>}
        {drawer.value && <div class="backdrop shade" onClick={() => (drawer.value = undefined)} />}
      </div>
      <Downloads />
    </>
  );
}

render(<App />, document.body);
