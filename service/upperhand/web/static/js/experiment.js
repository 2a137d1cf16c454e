// An experiment's page: its parts, and when they are redrawn.

import { actionsFor } from "./actions.js";
import { armsCard } from "./arms.js";
import { charts } from "./charts.js";
import { fill, h } from "./dom.js";
import { day, duration, isConversion, moment, share } from "./format.js";
import { keepLive } from "./live.js";
import { downloadLog } from "./log.js";
import { Experiment } from "./model.js";
import { assignColours } from "./series.js";
import { snippetCard } from "./snippet.js";
import { figures, verdict, warnings } from "./verdict.js";
import { attempt, button, card, statusBadge, title } from "./widgets.js";

const facts = ({ policy, reward, holdout, window_seconds: window, created_at: created }) => [
  `Created ${day(created)}`,
  `Policy ${policy.name}`,
  `Reward window ${duration(window)}`,
  !isConversion(reward) && `Rewards from ${reward.min} to ${reward.max}`,
  holdout > 0 && `Holdout ${share(holdout)}`,
].filter(Boolean).join(" · ");

const historyItems = (history) => history.toReversed().map(({ time, changes }) =>
  h("li", null, h("time", { datetime: time }, moment(time)), changes.map((change) => h("p", null, change))));

function dataCard(experiment, actions) {
  const download = attempt((format) => downloadLog(experiment, format));
  const line = (words, ...buttons) =>
    h("div", { class: "offer" }, h("p", null, words), h("div", { class: "row" }, buttons));
  return card("Data", null,
    line("Download the log of every decision and reward, with its time and probability.",
      button("Download CSV", () => download("csv")),
      button("Download JSON Lines", () => download("jsonl"))),
    line("Remove one user, start again with no data, or delete the experiment.",
      button("Forget a user", actions.erase),
      button("Reset", actions.reset, { class: "danger" }),
      button("Delete", actions.remove, { class: "danger" })));
}

export function experimentPage(name, signal) {
  const experiment = new Experiment(name, draw);
  const actions = actionsFor(experiment);
  const colours = new Map();
  const [arms, plots, snippet] = [
    armsCard(experiment, colours, actions), charts(experiment, colours, signal), snippetCard(experiment),
  ];
  const status = h("span");
  const subtitle = h("small");
  const tools = h("div", { class: "row" });
  const summary = h("div", { class: "stack" });
  const history = h("ol", { class: "history", tabindex: 0, "aria-label": "Changes, newest first" });
  const absence = h("p", { class: "card empty" }, "Loading…");
  const content = h("div", { class: "stack", hidden: true },
    summary, plots.node, arms.node,
    h("div", { class: "halves" }, snippet.node, card("History", null, history)),
    dataCard(experiment, actions));
  let drawnHistory;

  function setPresent(isPresent) {
    absence.hidden = isPresent;
    for (const part of [content, tools, status, subtitle]) part.hidden = !isPresent;
  }

  function draw() {
    if (signal.aborted) return;
    const { report } = experiment;
    setPresent(true);
    assignColours(colours, report);
    fill(status, statusBadge(report));
    fill(subtitle, facts(report));
    fill(tools,
      button("Settings", actions.settings),
      report.status === "paused" ? button("Resume experiment", actions.resume, { class: "primary" })
        : button("Pause experiment", actions.pause));
    fill(summary, verdict(report, actions), warnings(report), figures(report));
    if (drawnHistory !== experiment.history) fill(history, historyItems(drawnHistory = experiment.history));
    for (const part of [arms, plots, snippet]) part.draw();
  }

  async function load() {
    try {
      await experiment.refresh();
    } catch (error) {
      if (error.status !== 404) throw error;
      setPresent(false);
      fill(absence, "There is no experiment with this name. It may have been deleted.");
    }
  }

  keepLive(load, signal);
  return h("div", { class: "stack" },
    h("header", { class: "heading" },
      h("div", null,
        h("a", { class: "back", href: "#" }, "All experiments"),
        h("div", { class: "row" }, title(name), status),
        subtitle),
      tools),
    absence, content);
}
