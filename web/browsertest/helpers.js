// What the tests' expressions may call. It is loaded into each page before the viewer.
/* global addEventListener, console, location, document, Event, MutationObserver */
/* global OffscreenCanvas, AudioBufferSourceNode, requestAnimationFrame, setTimeout */

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

/** Returns the RGBA bytes of a canvas or a picture. */
function pixels(selector) {
  const source = $(selector);
  const [width, height] = [source.naturalWidth ?? source.width, source.naturalHeight ?? source.height];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, width, height);
}

function box(selector) {
  $(selector).scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = $(selector).getBoundingClientRect();
  return [x, y, width, height];
}

Object.assign(globalThis, {
  $,
  all,
  /** The first channel of all sound that has been handed to the speakers. */
  heard: [],
  text: (selector) =>
    all(selector)
      .map((element) => element.textContent.trim())
      .join("|"),
  box,
  /** Tells whether an element has come to rest, with nothing over it. */
  async reachable(selector) {
    const before = box(selector).join();
    await new Promise(requestAnimationFrame);
    const [x, y, width, height] = box(selector);
    return before === box(selector).join() && $(selector).contains(document.elementFromPoint(x + width / 2, y + height / 2));
  },
  /** Returns a set that gathers each value that an expression takes, however briefly. */
  watch(get) {
    const seen = new Set();
    new MutationObserver(() => seen.add(String(get()))).observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
      attributes: true,
    });
    return seen;
  },
  set(label, value) {
    const control = $(`:is(input, select)[aria-label="${label}"]`);
    control.value = value;
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  },
  /** Returns the colour at an offset from the middle. */
  colour(selector, dx = 0, dy = 0) {
    const { data, width, height } = pixels(selector);
    const at = 4 * (Math.floor(height / 2 + dy) * width + Math.floor(width / 2 + dx));
    return [...data.slice(at, at + 4)].join();
  },
  checksum: (selector) => pixels(selector).data.reduce((sum, byte) => (Math.imul(sum, 31) + byte) >>> 0, 0),
  /** Counts the opaque pixels that pass a test of red, green and blue. */
  count(selector, test = () => true) {
    const { data } = pixels(selector);
    let found = 0;
    for (let at = 0; at < data.length; at += 4) if (data[at + 3] > 250 && test(data[at], data[at + 1], data[at + 2])) found++;
    return found;
  },
  async until(get, wanted, patience) {
    for (const start = Date.now(); ;) {
      const got = await get().then(String, String);
      const waited = Date.now() - start;
      if (got === wanted || waited > patience) return got;
      // Asking ever more seldom leaves a busy machine to the page.
      await new Promise((resolve) => setTimeout(resolve, 5 + waited / 10));
    }
  },
});

const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...times) {
  for (const sample of this.buffer.getChannelData(0)) globalThis.heard.push(Math.round(sample * 32768));
  start.apply(this, times);
};

addEventListener("load", () => {
  if ($("#start")?.dataset.state === "") console.debug(`waiting for a game at ${location.origin}${location.pathname}`);
});
