// Keeping a page up to date, and saying so when it is not.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { clock } from "./format.js";

const PAUSE_MS = 1500;
const LONGEST_PAUSE_MS = 15_000;
/** A slow read is repeated less often, so that an open tab takes about a tenth of a worker. */
const REST_FACTOR = 10;

function showOutage(message) {
  document.body.classList.toggle("stale", Boolean(message));
  fill(document.getElementById("outage"), message && h("p", null, message));
}

/** Calls `load` again and again while the tab is visible, until `signal` aborts. */
export function keepLive(load, signal) {
  let timer, loadedAt;
  let loading = false;

  async function tick() {
    clearTimeout(timer);
    if (loading || signal.aborted || (document.hidden && loadedAt)) return;
    const began = performance.now();
    let pause = PAUSE_MS;
    let outage = null;
    loading = true;
    try {
      await load();
      loadedAt = Date.now();
      pause = Math.min(Math.max(pause, (performance.now() - began) * REST_FACTOR), LONGEST_PAUSE_MS);
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      outage = `${error.message} ${loadedAt ? `This page is as of ${clock(loadedAt)}. ` : ""}Trying again…`;
    }
    loading = false;
    if (signal.aborted) return;
    showOutage(outage);
    timer = setTimeout(tick, pause);
  }

  document.addEventListener("visibilitychange", tick, { signal });
  signal.addEventListener("abort", () => showOutage(null));
  tick();
}
