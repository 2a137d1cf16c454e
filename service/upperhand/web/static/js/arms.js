// The table of arms, with each one's controls.

import { fill, h } from "./dom.js";
import { select } from "./fields.js";
import { certainty, count, interval, lift, NONE, share, unitsOf } from "./format.js";
import { pager } from "./pager.js";
import { armName, badge, button, card, cell, headings } from "./widgets.js";

const PAGE_SIZE = 10;
const PAYLOAD_PREVIEW = 80;

const ORDERS = {
  "Most traffic first": (a, b) => b.pulls - a.pulls,
  "Best rate first": (a, b) => (b.mean ?? -Number.MAX_VALUE) - (a.mean ?? -Number.MAX_VALUE),
  "As added": () => 0,
};

const percentOf = (fraction) => `${(100 * fraction).toFixed(1)}%`;
const drawing = (kind, ...shapes) => h("svg", { class: kind, "aria-hidden": "true" }, shapes);

/** Draws each arm's interval on a scale that all of these share. */
function intervalDrawer(arms) {
  const tried = arms.filter((arm) => arm.mean !== null);
  const lowest = Math.min(...tried.map((arm) => Math.min(arm.low, arm.mean)));
  const highest = Math.max(...tried.map((arm) => Math.max(arm.high, arm.mean)));
  const x = (value) => percentOf((value - lowest) / (highest - lowest || 1));
  return (arm) => drawing("interval",
    h("line", { class: "track", x1: 0, x2: "100%", y1: 6, y2: 6 }),
    h("line", { x1: x(arm.low), x2: x(arm.high), y1: 6, y2: 6 }),
    h("circle", { cx: x(arm.mean), cy: 6, r: 4 }));
}

const shareBar = (fraction) => drawing("bar",
  h("rect", { class: "track", width: "100%", height: 6, rx: 3 }),
  h("rect", { width: percentOf(fraction), height: 6, rx: 3 }));

function badges({ name, paused }, { control, winner, verdict }) {
  return [
    name === control && badge("Control"),
    name === winner && badge("Pinned", "accent"),
    name === verdict.winner ? badge("Winner", "good") : name === verdict.leader && badge("Ahead"),
    paused && badge("Paused", "warn"),
  ];
}

function liftOf(gain, isControl) {
  if (isControl) return h("small", null, "baseline");
  if (gain.lift === null) return NONE;
  const { tone, range } = certainty(gain);
  return [h("b", { class: tone }, lift(gain.lift)), h("small", null, range)];
}

function controls({ name, paused }, isPinned, actions) {
  const control = (label, action, attributes) =>
    button(label, action, { class: "small", "aria-label": `${label}: ${name}`, ...attributes });
  return h("div", { class: "row tight" },
    control("Payload", () => actions.editPayload(name)),
    control(paused ? "Resume" : "Pause", () => actions.setPaused(name, !paused), { disabled: isPinned }),
    isPinned ? control("Unpin", actions.unpin) : control("Pin", () => actions.pin(name), { disabled: paused }));
}

function rows(arms, { report, payloads }, colours, actions) {
  const units = unitsOf(report.reward);
  const lifts = new Map(report.verdict.lifts.map((gain) => [gain.arm, gain]));
  const drawInterval = intervalDrawer(arms);
  return arms.map((arm) => {
    const payload = payloads.get(arm.name);
    return h("tr", { "data-key": arm.name, class: `colour-${colours.get(arm.name) ?? "other"}` },
      h("th", { scope: "row" },
        h("div", { class: "row tight" }, h("span", { class: "swatched" }, armName(arm.name)), badges(arm, report)),
        payload !== "null" && h("code", { class: "payload" }, payload.slice(0, PAYLOAD_PREVIEW))),
      cell("Decisions", count(arm.pulls)),
      cell(units.meanLabel, arm.mean === null ? NONE : h("div", { class: "estimate" },
        h("div", null, h("b", null, units.mean(arm.mean)), h("small", null, interval(arm, units.mean))),
        drawInterval(arm))),
      cell("Lift over control", liftOf(lifts.get(arm.name), arm.name === report.control)),
      cell("Traffic now", h("b", null, share(arm.share)), shareBar(arm.share)),
      h("td", { class: "controls" }, controls(arm, arm.name === report.winner, actions)));
  });
}

export function armsCard(experiment, colours, actions) {
  const head = h("thead");
  const body = h("tbody");
  const pages = pager("arms", PAGE_SIZE, () => draw(true));
  const order = select(Object.keys(ORDERS).map((label) => [label, label]), null,
    { "aria-label": "Order of arms", onchange: pages.restart });
  let names = [];

  function draw(isAsked = false) {
    const { arms, reward } = experiment.report;
    order.hidden = arms.length <= PAGE_SIZE;
    // Rows hold still under the pointer or the focus, or a click could pause the wrong arm.
    if (isAsked || names.length !== arms.length || !body.matches(":hover, :focus-within")) {
      names = (order.hidden ? arms : arms.toSorted(ORDERS[order.value])).map((arm) => arm.name);
    }
    const byName = new Map(arms.map((arm) => [arm.name, arm]));
    const shown = pages.visible(names.map((name) => byName.get(name)).filter(Boolean));
    fill(head, headings([
      "Arm", "Decisions", unitsOf(reward).meanLabel, "Lift over control", "Traffic now",
      h("span", { class: "unseen" }, "Controls"),
    ]));
    fill(body, rows(shown, experiment, colours, actions));
  }

  const node = card("Arms", [pages.filter, order, button("Add an arm", actions.addArm)],
    h("table", { class: "arms" }, head, body),
    pages.footer,
    h("small", { class: "footnote" }, "Ranges are 95% intervals, and a grey lift could be chance. A lift compares "
      + "arms at the same times, once reward windows have closed, so it can differ from the ratio of the rates."));
  node.classList.add("flush");
  return { node, draw };
}
