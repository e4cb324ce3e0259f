// Drives the static page from inside, after helpers.js, and posts how that went.
/* global $, all, count, set, text, until */
/* global addEventListener, fetch, history, DataTransfer, Event, File, HTMLAnchorElement, PopStateEvent, dispatchEvent */

const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));

async function see(get, wanted) {
  const got = await until(async () => get(), String(wanted), 120_000);
  if (got !== String(wanted)) throw new Error(`${get} is ${got}, not ${wanted}. ${text("#status, [role=alert]")}`);
}

async function click(selector) {
  await see(() => $(selector) !== null, true);
  $(selector).click();
}

function visit(query) {
  history.pushState(null, "", query);
  dispatchEvent(new PopStateEvent("popstate"));
}

async function drive() {
  const chosen = new DataTransfer();
  chosen.items.add(new File([await (await fetch("/demo.iso")).blob()], "demo.iso"));
  $("#files").files = chosen.files;
  $("#files").dispatchEvent(new Event("change"));
  await see(() => text(".heading h2"), "demo.iso");
  await see(() => all(".tile img").filter((img) => img.naturalWidth > 0).length > 2, true);

  visit("?path=Movies/journey.stream");
  await see(() => count("canvas") > 1000, true);
  set("Position", 3.04);
  await see(() => $("canvas").dataset.frame, 36);

  visit("?path=Art/coin.anim");
  await see(() => parseInt(text(".frame")) > 1 && text(".heading h2"), "coin.anim");
  let download;
  HTMLAnchorElement.prototype.click = function () {
    download = this;
  };
  await click("[aria-label=Download]");
  await click(".menu [value=gif]");
  await see(() => download?.download, "coin.anim.gif");
  await fetch("/exported", { method: "POST", body: await (await fetch(download.href)).blob() });
}

await drive().catch((error) => errors.push(String(error)));
await fetch("/outcome", { method: "POST", body: errors.join("\n") || "passed" });
