// The list of experiments.

import { linkTo, read } from "./api.js";
import { createExperiment } from "./configure.js";
import { fill, h } from "./dom.js";
import { count, day, plural } from "./format.js";
import { keepLive } from "./live.js";
import { pager } from "./pager.js";
import { attempt, badge, button, cell, headings, statusBadge, title } from "./widgets.js";

const PAGE_SIZE = 25;
const LARGEST_READ = 1000;

const row = (experiment) =>
  h("tr", { "data-key": experiment.name },
    h("th", { scope: "row" }, h("a", { href: linkTo(experiment.name) }, experiment.name)),
    cell("Status", h("div", { class: "row tight" },
      statusBadge(experiment),
      experiment.warnings.length > 0 && badge(plural(experiment.warnings.length, "warning"), "warn"))),
    cell("Arms", count(experiment.arm_count)),
    cell("Decisions", count(experiment.pulls)),
    cell("Policy", experiment.policy.name),
    cell("Created", day(experiment.created_at)));

const table = (experiments) =>
  h("table", { class: "experiments" },
    h("thead", null, headings(["Experiment", "Status", "Arms", "Decisions", "Policy", "Created"])),
    h("tbody", null, experiments.map(row)));

const empty = () =>
  h("div", { class: "empty" },
    h("h2", null, "No experiments yet"),
    h("p", null, "An experiment tries several versions of something, called arms, and moves traffic to the one "
      + "that does best. Press New experiment to start one."));

export function listPage(signal) {
  let experiments = null;
  const content = h("div", null, h("p", { class: "empty" }, "Loading…"));
  const pages = pager("experiments", PAGE_SIZE, draw);

  function draw() {
    const shown = pages.visible(experiments);
    fill(content, experiments.length ? table(shown) : empty());
  }

  async function load() {
    // On opening, one page is read and drawn first, however many there are.
    const opening = experiments === null;
    const found = [];
    let cursor = "";
    while (cursor !== null && !signal.aborted) {
      const limit = opening && !cursor ? PAGE_SIZE : LARGEST_READ;
      const page = await read(`experiments?${new URLSearchParams({ cursor, limit })}`);
      found.push(...page.experiments);
      cursor = page.next_cursor;
      if (opening || cursor === null) {
        experiments = found;
        draw();
      }
    }
  }

  keepLive(load, signal);
  return h("div", { class: "stack" },
    h("header", { class: "heading" },
      title("Experiments"),
      h("div", { class: "row" },
        pages.filter, button("New experiment", attempt(createExperiment), { class: "primary" }))),
    h("div", { class: "card flush" }, content, pages.footer));
}
