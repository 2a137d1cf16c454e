// A modal form. It lies outside the page, so live updates never touch what is being typed.

import { fill, h } from "./dom.js";
import { button } from "./widgets.js";

/** Closes once `submit` succeeds. If it throws, the form stays as typed and shows why. */
export function ask({ heading, content, verb, danger = false, submit }) {
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: danger ? "primary danger" : "primary" }, verb);

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled === "true") return;
    confirm.ariaDisabled = "true";
    fill(problem);
    try {
      await submit();
      dialog.close();
    } catch (error) {
      fill(problem, error.message);
      problem.scrollIntoView({ block: "nearest" });
    }
    confirm.ariaDisabled = "false";
  }

  const form = h("form", { class: "stack", onsubmit },
    h("h2", { id: "dialog-heading" }, heading),
    content,
    problem,
    h("footer", { class: "row" }, button("Cancel", () => dialog.close()), confirm));
  // The browser cannot point at an invalid field that is folded away.
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  const dialog = h("dialog", { "aria-labelledby": "dialog-heading", onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
