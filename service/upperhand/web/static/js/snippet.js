// Code to paste into an app. It names the serving key's variable, and never holds a key.

import { fill, h } from "./dom.js";
import { select } from "./fields.js";
import { isConversion } from "./format.js";
import { attempt, button, card, toast } from "./widgets.js";

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** A string in Python and in JavaScript. Invisible characters are spelt out, so none can hide code. */
const literal = (text) => JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu,
  (char) => (char.length > 1 ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`));

/** What a reward must carry besides its target. */
const rewardFields = (reward) => ({
  ...(!isConversion(reward) && { reward: (reward.max || reward.min) / 4 }),
  ...(reward.combine === "sum" && { event_id: "order-1" }),
});

function python(url, { name, control, reward }) {
  const extras = Object.entries(rewardFields(reward)).map(([field, value]) => `, ${field}=${JSON.stringify(value)}`);
  return `import os
from upperhand_client import Client

key = os.environ.get("UPPERHAND_API_KEY")
upperhand = Client(${literal(url)}, key)

# Where the arm is shown:
decision = upperhand.choose(
    ${literal(name)}, user="user-1", default=${literal(control)}
)
print(decision.arm, decision.payload)

# When the user converts:
upperhand.reward(decision${extras.join("")})`;
}

function curl(url, { name, reward }) {
  const call = (route, fields) => [
    `curl ${shellWord(`${url}/${route}`)}`,
    '-H "Authorization: Bearer $UPPERHAND_API_KEY"',
    `-d ${shellWord(JSON.stringify({ experiment: name, user: "user-1", ...fields }))}`,
  ].join(" \\\n  ");
  return `${call("choose")}\n\n${call("reward", rewardFields(reward))}`;
}

const LANGUAGES = { Python: python, curl };

async function copy(code) {
  getSelection().selectAllChildren(code);
  // Browsers offer the clipboard API only over HTTPS and on loopback.
  if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
  else if (!document.execCommand("copy")) throw new Error("The code is selected. Copy it with your keyboard.");
  toast("Copied.");
}

export function snippetCard(experiment) {
  const url = new URL(".", location).href.slice(0, -1);
  const code = h("pre", { tabindex: 0 });
  const draw = () => fill(code, LANGUAGES[language.value](url, experiment.report));
  const language = select(Object.keys(LANGUAGES).map((name) => [name, name]), null,
    { "aria-label": "Language", onchange: draw });
  return { node: card("Use it in your app", [language, button("Copy", attempt(() => copy(code)))], code), draw };
}
