// The forms that create an experiment and change its settings.

import { linkTo, NAME_PATTERN, pathOf, request } from "./api.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { areaField, choiceField, durationField, group, numberField, percentField, textField } from "./fields.js";
import { policyField } from "./policy-field.js";

const DAY = 86400;
const DEFAULTS = {
  policy: { name: "live-ucb" },
  reward: { min: 0, max: 1, combine: "first" },
  window_seconds: 7 * DAY,
  holdout: 0,
  user_retention_seconds: 90 * DAY,
  log_size: 100_000,
};
const COMBINES = [["first", "Only the first counts"], ["sum", "Add them up"]];

/** `read` gives only the settings that the user has changed, so a save overwrites nothing else. */
async function settingsForm(config) {
  const exists = "arms" in config;
  const reward = {
    max: numberField("Largest reward", config.reward.max, { min: 0 },
      "1 for conversions. For revenue, the most that one decision should count, in your own units."),
    min: numberField("Smallest reward", config.reward.min, { max: 0 }, "0, or less if there can be losses."),
    ...(!exists && { combine: choiceField("Several rewards for a decision", COMBINES, config.reward.combine) }),
  };
  const fields = {
    reward: group(reward),
    window_seconds: durationField("Reward window", config.window_seconds,
      "How long after a decision its reward counts. The verdict waits for it, so keep it short."),
    holdout: percentField("Holdout (%)", config.holdout,
      "Traffic that always gets the control, to measure what the experiment gains."),
    policy: await policyField(config.policy),
    user_retention_seconds: durationField("Remember users for", config.user_retention_seconds),
    log_size: numberField("Events kept in the decision log", config.log_size, { min: 0, step: 1 }),
    ...(exists && { control: choiceField("Control", config.arms.map(({ name }) => [name, name]), config.control) }),
  };
  const all = group(fields);
  const before = all.read();
  return {
    node: [
      h("div", { class: "columns" }, reward.max.node, fields.window_seconds.node),
      fields.holdout.node,
      fields.policy.node,
      h("details", null,
        h("summary", null, "More settings"),
        h("div", { class: "columns" },
          [reward.min, reward.combine ?? fields.control, fields.user_retention_seconds, fields.log_size]
            .map((field) => field.node))),
    ],
    read: () => Object.fromEntries(
      Object.entries(all.read()).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]))),
  };
}

export async function createExperiment() {
  const name = textField("Name", { pattern: NAME_PATTERN, placeholder: "checkout-button" },
    "Letters, digits, dots, dashes and underscores. Your code will use it.");
  const arms = areaField("Arms", "", { required: true, rows: 3, placeholder: "control\ngreen" },
    "The versions to try, one on each line. The first is the control.");
  const settings = await settingsForm(DEFAULTS);
  ask({
    heading: "New experiment",
    content: [name.node, arms.node, settings.node],
    verb: "Create",
    async submit() {
      const path = pathOf(name.read());
      const body = { arms: arms.read().split("\n").map((line) => line.trim()).filter(Boolean), ...settings.read() };
      if (body.arms.length < 2) throw new Error("Give at least two arms, one on each line.");
      await request(path, { method: "PUT", body, onlyNew: true });
      location.hash = linkTo(name.read());
    },
  });
}

export async function editSettings(experiment) {
  const edit = experiment.beginEdit();
  const settings = await settingsForm(experiment.report);
  ask({
    heading: "Settings",
    content: [h("p", null, "All data is kept. A new window or holdout applies to later decisions."), settings.node],
    verb: "Save",
    submit: () => edit.update(settings.read()),
  });
}
