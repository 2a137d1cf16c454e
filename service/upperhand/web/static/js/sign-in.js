// The page that asks for the admin key.

import { signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { labelled } from "./fields.js";
import { title } from "./widgets.js";

export const whyRefused = (error) => (error.isAboutKey ? "That is not the admin key." : error.message);

export function signInPage(complaint, done) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("p", { class: "problem", role: "alert" }, complaint);

  async function onsubmit(event) {
    event.preventDefault();
    fill(problem);
    try {
      await signIn(key.value);
    } catch (error) {
      fill(problem, whyRefused(error));
      return key.select();
    }
    done();
  }

  return h("form", { class: "card stack sign-in", onsubmit },
    title("Sign in"),
    labelled("Admin key", key, [
      "It is in ", h("code", null, "admin.key"), " in the service’s data folder, unless ",
      h("code", null, "UPPERHAND_ADMIN_KEY"), " is set. It is kept until you close this tab.",
    ]),
    problem,
    h("button", { class: "primary" }, "Sign in"));
}
