// The small pieces that every page shares.

import { h } from "./dom.js";

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const badge = (label, tone = "") => h("span", { class: `badge ${tone}` }, label);

/** Isolated, so that right-to-left text cannot reorder its neighbours. */
export const armName = (name) => h("bdi", { class: "name" }, name);

export const quoted = (name) => ["“", armName(name), "”"];

/** A page's title, which takes the focus when the page opens. */
export const title = (text) => h("h1", { tabindex: -1 }, text);

export const card = (heading, tools, ...content) =>
  h("section", { class: "card", "aria-label": heading },
    h("header", null, h("h2", null, heading), tools && h("div", { class: "row" }, tools)),
    content);

export function statusBadge({ status, winner }) {
  if (status === "paused") return badge("Paused", "warn");
  return winner === null ? badge("Running", "good") : badge("Concluded", "accent");
}

/** A cell that names its column where the table is too narrow for a heading row. */
export const cell = (label, ...content) => h("td", { "data-label": label }, content);

export const headings = (labels) => h("tr", null, labels.map((label) => h("th", { scope: "col" }, label)));

const TOAST_SECONDS = { good: 5, bad: 15 };
let toastTimer;

export function toast(message, tone = "good") {
  const region = document.getElementById("toast");
  region.replaceChildren(h("p", { class: tone }, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => region.replaceChildren(), TOAST_SECONDS[tone] * 1000);
}

/** A handler that runs once at a time, and shows its failure as a toast. */
export function attempt(action) {
  let busy = false;
  return async (...given) => {
    if (busy) return;
    busy = true;
    try {
      await action(...given);
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      busy = false;
    }
  };
}
