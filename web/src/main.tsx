import { render, type JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { Notice, RefusalDialog } from "./edit/Feedback";
import { apiURL, getJSON, messageOf, nearestReading, offline } from "./lib/api";
import { useLoad } from "./lib/hooks";
import { linkTo, route, routeTo } from "./lib/route";
import type { NodeInfo } from "./lib/types";
import { nameOf } from "./lib/words";
import { keepingProblem, remember } from "./lib/workplace";
import { Damage, Empty, Spinner } from "./shell/controls";
import { Header } from "./shell/Header";
import { Downloads } from "./shell/jobs";
import { closeDrawer, drawer, isShown } from "./shell/layout";
import { Main, viewOf } from "./shell/Main";
import { Panel } from "./shell/Panel";
import { Tree } from "./shell/Tree";
import "./style/base.css";
import "./style/shell.css";
import "./style/gallery.css";
import "./style/views.css";
import "./style/look.css";
import "./style/edit.css";

const noAnswer = "Trowel does not answer. The page goes on as soon as it runs again, and your work is kept.";

function Failure({ message }: { message: string }): JSX.Element {
  const nearest = nearestReading(route.value);
  return (
    <Empty icon="failed" title="This cannot be opened">
      {message}
      {nearest && <a {...linkTo(routeTo(nearest.at), () => remember(nearest.at))}>Read {nameOf(nearest.at)} the usual way</a>}
      <a {...linkTo(routeTo(""))}>Go to the top</a>
    </Empty>
  );
}

function App(): JSX.Element {
  // Only the hex view is worth writing an edited disc for, to learn its new size.
  const url = apiURL("node", route.value, route.value.view === "hex" && route.value.edits ? { written: "" } : {});
  const { value: node, error, stale } = useLoad(url, (signal) => getJSON<NodeInfo>(url, signal));
  // Until the next node is here, the last one stays with the route that it belongs to.
  const shown = useRef(route.value);
  if (!stale) shown.current = route.value;

  const [crash, recover] = useErrorBoundary() as [unknown, () => void];
  useLayoutEffect(() => {
    if (crash) recover();
  }, [url]);
  useLayoutEffect(() => {
    if (drawer.value === "tree") document.querySelector<HTMLElement>(".left .tree")?.focus();
  }, [drawer.value]);
  const failure = crash ? messageOf(crash) : error;
  return (
    <>
      <Header inGallery={node !== undefined && viewOf(node, shown.current) === "gallery"} />
      <Damage error={offline.value ? noAnswer : keepingProblem.value} />
      <div class="columns">
        {isShown("tree") && (
          <aside class="left" aria-label="Tree">
            <Tree onChoose={closeDrawer} />
          </aside>
        )}
        <main aria-busy={stale}>
          {failure ? <Failure message={failure} /> : node && <Main node={node} route={shown.current} />}
          {stale && <Spinner />}
        </main>
        {isShown("panel") && (
          <aside class="panel" aria-label="Details">
            {node && !crash && <Panel node={node} />}
          </aside>
        )}
        {drawer.value && <div class="backdrop shade" onClick={closeDrawer} />}
      </div>
      <Notice />
      <RefusalDialog />
      <div class="downloads" aria-live="polite">
        <Downloads />
      </div>
    </>
  );
}

render(<App />, document.body);
