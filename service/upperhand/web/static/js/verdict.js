// The top of an experiment's page: where it stands in a sentence, its warnings, and its totals.

import { h } from "./dom.js";
import { certainty, count, lift, NONE, plural, share, unitsOf } from "./format.js";
import { button, quoted } from "./widgets.js";

function standing({ verdict, control, pulls }) {
  const { winner, leader } = verdict;
  if (winner !== null) {
    const gain = verdict.lifts.find(({ arm }) => arm === winner).lift;
    if (winner === control) return ["The control, ", quoted(winner), ", wins: no other arm does as well."];
    const margin = gain > 0 && `, about ${share(Number(gain.toPrecision(2)))} better than the control`;
    return [quoted(winner), " wins", margin, "."];
  }
  if (pulls === 0) return "Waiting for the first visitor.";
  return leader === null ? "It is too early to tell." : [quoted(leader), " is ahead, but it is too early to call."];
}

/** The headline, its tone, and the step that it invites. */
function situation(report, actions) {
  const { winner } = report.verdict;
  if (report.status === "paused") {
    const shown = report.arms.find((arm) => arm.share === 1);
    return { tone: "warn", headline: ["Paused: everyone gets ", quoted(shown.name), "."] };
  }
  if (report.winner !== null) {
    return {
      tone: "accent",
      headline: ["Concluded: everyone gets ", quoted(report.winner), "."],
      step: button("Unpin winner", actions.unpin),
    };
  }
  return {
    tone: winner === null ? "" : "good",
    headline: standing(report),
    step: winner !== null && button("Pin the winner", () => actions.pin(winner), { class: "primary" }),
  };
}

export function verdict(report, actions) {
  const { tone, headline, step } = situation(report, actions);
  const isOverridden = report.status === "paused" || report.winner !== null;
  return h("section", { class: `card verdict ${tone}`, "aria-label": "Verdict" },
    h("div", null,
      h("h2", { "aria-live": "polite" }, headline),
      h("p", null, isOverridden && "What the data says: ", report.verdict.explanation)),
    step);
}

export const warnings = (report) =>
  report.warnings.map(({ message }) => h("p", { class: "notice" }, h("strong", null, "Warning. "), message));

const figure = (label, value, note) =>
  h("div", { class: "card" }, h("dt", null, label), h("dd", { class: "big" }, value), h("dd", null, note));

function holdoutFigure({ verdict: { holdout_gain: gain }, holdout, holdout_tally: held }) {
  const label = "Gain over the holdout";
  if (gain?.lift != null) {
    const { tone, range } = certainty(gain);
    return figure(label, h("span", { class: tone }, lift(gain.lift)), range);
  }
  if (!holdout && !held.pulls) return figure(label, NONE, "set a holdout to measure it");
  return figure(label, NONE, `${plural(held.pulls, "decision")} held out; no result yet`);
}

export function figures(report) {
  const units = unitsOf(report.reward);
  const { pulls, reward_sum: total, holdout_tally: held } = report;
  const gain = report.verdict.gain_over_even_split;
  const signed = gain === null ? NONE : `${gain > 0 ? "+" : ""}${units.total(gain)}`;
  return h("dl", { class: "figures" },
    figure("Decisions", count(pulls),
      held.pulls ? `and ${count(held.pulls)} in the holdout` : `among ${plural(report.arms.length, "arm")}`),
    figure(units.meanLabel, units.mean(pulls ? total / pulls : null), `${units.total(total)} ${units.totalLabel}`),
    figure("Gain over an even split", signed, `${units.totalLabel}, estimated`),
    holdoutFigure(report));
}
