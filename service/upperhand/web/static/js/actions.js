// What the buttons on an experiment's page do.

import { request } from "./api.js";
import { editSettings } from "./configure.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { group, payloadField, textField } from "./fields.js";
import { plural } from "./format.js";
import { attempt, quoted, toast } from "./widgets.js";

const say = (...words) => h("p", null, words);

export function actionsFor(experiment) {
  const update = attempt((body) => experiment.beginEdit().update(body));

  /** A form whose `submit` is given the writes that were begun when it opened. */
  function form(options) {
    const edit = experiment.beginEdit();
    ask({ ...options, submit: () => options.submit(edit) });
  }

  function destroy(verb, consequence, submit) {
    const typed = textField(`Type ${experiment.name} to confirm`);
    form({
      heading: `${verb} ${experiment.name}?`,
      content: [say(consequence, " This cannot be undone."), typed.node],
      verb,
      danger: true,
      submit(edit) {
        if (typed.read().trim() !== experiment.name) throw new Error("That is not the experiment’s name.");
        return submit(edit);
      },
    });
  }

  const decisions = () => plural(experiment.report.pulls + experiment.report.holdout_tally.pulls, "decision");

  return {
    settings: attempt(() => editSettings(experiment)),
    resume: () => update({ status: "running" }),
    unpin: () => update({ winner: null }),
    setPaused: (name, paused) => update(experiment.withArm({ name, paused })),

    pause: () => form({
      heading: "Pause the experiment?",
      content: say("Everyone gets the control until you resume. Rewards for earlier decisions still count."),
      verb: "Pause",
      submit: (edit) => edit.update({ status: "paused" }),
    }),

    pin: (name) => form({
      heading: ["Pin ", quoted(name), " as the winner?"],
      content: [
        say("Everyone gets this arm, and new decisions are not counted. The data is kept, and you can unpin it."),
        experiment.report.verdict.winner !== name
          && h("p", { class: "notice" }, "This arm is not proven to be the best."),
      ],
      verb: "Pin winner",
      submit: (edit) => edit.update({ winner: name }),
    }),

    addArm() {
      const fields = group({ name: textField("Name"), payload: payloadField("null") });
      form({
        heading: "Add an arm",
        content: [say("It starts getting traffic at once. An arm can be paused later, but not removed."), fields.node],
        verb: "Add",
        submit(edit) {
          const arm = fields.read();
          if (experiment.payloads.has(arm.name)) throw new Error("There is already an arm with this name.");
          return edit.update(experiment.withArm(arm));
        },
      });
    },

    editPayload(name) {
      const payload = payloadField(experiment.payloads.get(name));
      form({
        heading: ["Payload of ", quoted(name)],
        content: [say("The arm keeps its data. If this makes it a different thing, add an arm instead."), payload.node],
        verb: "Save",
        submit: (edit) => edit.update(experiment.withArm({ name, payload: payload.read() })),
      });
    },

    erase() {
      const user = textField("User id");
      ask({
        heading: "Forget a user",
        content: [say("Their link to an arm is removed. Their decision and reward stay in the totals."), user.node],
        verb: "Forget",
        async submit() {
          const reply = await request(`${experiment.path}/erase`, { method: "POST", body: { user: user.read() } });
          if (!JSON.parse(reply.text).erased) throw new Error("This experiment does not know that user.");
          toast("The user is forgotten.");
        },
      });
    },

    reset: () => destroy("Reset", `Its ${decisions()} will be discarded. The arms, settings and history stay.`,
      (edit) => edit.reset()),

    remove: () => destroy("Delete",
      `Its ${decisions()} and its settings will be lost, and apps that ask for it get an error.`,
      async (edit) => {
        await edit.remove();
        location.hash = "";
        toast(`Deleted ${experiment.name}.`);
      }),
  };
}
